// Where a new box goes: near its neighbours, and where nothing else has to move for it.

import { around, bottom, bounds, centre, distance, growth, least, overlaps, type Rect, right } from "./geometry";
import type { Level } from "./levels";

/** The least room left between boxes, enough for an arrow to pass. */
export const MARGIN = 16;
/** What an open box needs to its right, or below it, to take one more box. */
const GROWTH = { width: 150, height: 120 };
const COST = { growth: 2, cramped: 300, hemming: 600, upheaval: 3000 };

/** About how many boxes would move, were a new one put there. */
export type Upheaval = (rect: Rect) => number;

export function freePlace(
  id: string,
  extent: Rect,
  rects: Map<string, Rect>,
  { boxes, gap, ties }: Level,
  upheaval?: Upheaval,
): Rect {
  const others = [...rects.values()];
  const whole = bounds(others);
  const neighbours = ties.flatMap(({ source, target }) => {
    const rect = rects.get(source === id ? target : target === id ? source : "");
    if (!rect) return [];
    const reach = ((rect.height + extent.height) / 2 + gap.along) * (source === id ? -1 : 1);
    return [{ rect, goal: { x: centre(rect).x, y: centre(rect).y + reach } }];
  });
  const goals = neighbours.length ? neighbours.map(({ goal }) => goal) : [{ x: centre(whole).x, y: bottom(whole) }];

  const reserved = boxes
    .flatMap((box) => (box.open && rects.get(box.id)) || [])
    .map((rect) => ({ ...rect, width: rect.width + GROWTH.width, height: rect.height + GROWTH.height }));

  function cost(rect: Rect): number {
    // Inside an open box, room is too scarce to spend on gaps that no arrow needs.
    const isCramped =
      neighbours.some((neighbour) => overlaps(rect, neighbour.rect, gap.along - 1)) ||
      (!upheaval && others.some((other) => overlaps(rect, other, gap.across - 1)));
    return (
      goals.reduce((sum, goal) => sum + distance(goal, centre(rect)), 0) / goals.length +
      COST.growth * growth(whole, rect) +
      COST.cramped * Number(isCramped) +
      COST.hemming * Number(reserved.some((room) => overlaps(rect, room))) +
      COST.upheaval * (upheaval?.(rect) ?? 0)
    );
  }
  return least(freePlaces(extent, others, gap), cost) ?? extent;
}

/** The places beside other boxes where one of this size fits. */
export function freePlaces(extent: Rect, others: Rect[], gap: Level["gap"]): Rect[] {
  const whole = bounds(others);
  const candidates = others.flatMap((other) => {
    const { x, y } = around(centre(other), extent);
    const columns = [x, other.x, right(other) - extent.width, whole.x, right(whole) - extent.width];
    const rows = new Set([y, other.y, bottom(other) - extent.height]);
    return [gap.along + 30, gap.along, gap.across, MARGIN + 2].flatMap((space) => [
      ...[...rows].flatMap((y) => [right(other) + space, other.x - space - extent.width].map((x) => ({ x, y }))),
      ...columns.flatMap((x) => [bottom(other) + space, other.y - space - extent.height].map((y) => ({ x, y }))),
    ]);
  });
  return candidates
    .map((point) => ({ ...extent, ...point }))
    .filter((rect) => !others.some((other) => overlaps(rect, other, MARGIN)));
}
