export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

export const right = (rect: Rect) => rect.x + rect.width;
export const bottom = (rect: Rect) => rect.y + rect.height;
export const centre = (rect: Rect): Point => ({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 });
export const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));
export const shifted = (rect: Rect, by: Point): Rect => ({ ...rect, x: rect.x + by.x, y: rect.y + by.y });

export function along(from: Point, direction: Point, length: number): Point {
  return { x: from.x + direction.x * length, y: from.y + direction.y * length };
}

export function heading(from: Point, to: Point): Point {
  const length = distance(from, to) || 1;
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

export function around(point: Point, { width, height }: Size): Rect {
  return { x: point.x - width / 2, y: point.y - height / 2, width, height };
}

export function grown(rect: Rect, by: number): Rect {
  return { x: rect.x - by, y: rect.y - by, width: rect.width + 2 * by, height: rect.height + 2 * by };
}

export function contains(rect: Rect, point: Point): boolean {
  return point.x > rect.x && point.x < right(rect) && point.y > rect.y && point.y < bottom(rect);
}

export function overlaps(a: Rect, b: Rect, margin = 0): boolean {
  return a.x < right(b) + margin && b.x < right(a) + margin && a.y < bottom(b) + margin && b.y < bottom(a) + margin;
}

export function bounds(rects: Rect[]): Rect {
  if (!rects.length) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...rects.map((rect) => rect.x));
  const y = Math.min(...rects.map((rect) => rect.y));
  return { x, y, width: Math.max(...rects.map(right)) - x, height: Math.max(...rects.map(bottom)) - y };
}

/** How much wider and taller, in all, the whole must become to hold the rectangle. */
export function growth(whole: Rect, rect: Rect): number {
  const widened = bounds([whole, rect]);
  return widened.width - whole.width + widened.height - whole.height;
}

export const areaOf = (points: Point[]) => bounds(points.map(({ x, y }) => ({ x, y, width: 0, height: 0 })));

/** Whether the segment from a to b passes through the rectangle's inside. */
export function cuts(a: Point, b: Point, rect: Rect): boolean {
  const dx = b.x - a.x || 1e-9;
  const dy = b.y - a.y || 1e-9;
  const x0 = (rect.x - a.x) / dx;
  const x1 = (right(rect) - a.x) / dx;
  const y0 = (rect.y - a.y) / dy;
  const y1 = (bottom(rect) - a.y) / dy;
  return Math.max(0, Math.min(x0, x1), Math.min(y0, y1)) < Math.min(1, Math.max(x0, x1), Math.max(y0, y1));
}

export function pairs<T>(items: T[]): [T, T][] {
  return items.slice(1).map((item, index) => [items[index] as T, item]);
}

export function least<T>(items: T[], cost: (item: T) => number): T | undefined {
  let best: T | undefined;
  let lowest = Infinity;
  for (const item of items) {
    const value = cost(item);
    if (value < lowest) [best, lowest] = [item, value];
  }
  return best;
}

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(key(item));
    if (group) group.push(item);
    else groups.set(key(item), [item]);
  }
  return groups;
}
