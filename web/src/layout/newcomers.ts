// Where a new box goes: near its neighbours, and where nothing else has to move for it.

import { around, bottom, bounds, centre, distance, least, overlaps, type Rect, right } from "./geometry";
import type { Level } from "./levels";

/** The least room left between boxes, enough for an arrow to pass. */
export const MARGIN = 16;
const COST = { growth: 2, shiftedCorner: 700, cramped: 300, disturbance: 3000 };

/** `disturbs` tells whether the open boxes around this level would run into others, were a box put there. */
export function freePlace(
  id: string,
  extent: Rect,
  rects: Map<string, Rect>,
  { gap, ties }: Level,
  disturbs?: (rect: Rect) => boolean,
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

  const candidates = others.flatMap((other) => {
    const { x, y } = around(centre(other), extent);
    return [gap.along + 30, gap.along, gap.across, MARGIN + 2].flatMap((space) => [
      { x: right(other) + space, y },
      { x: other.x - space - extent.width, y },
      { x, y: bottom(other) + space },
      { x: other.x, y: bottom(other) + space },
      { x, y: other.y - space - extent.height },
    ]);
  });
  const free = candidates
    .map((point) => ({ ...extent, ...point }))
    .filter((rect) => !others.some((other) => overlaps(rect, other, MARGIN)));

  function cost(rect: Rect): number {
    const widened = bounds([whole, rect]);
    const isCramped =
      neighbours.some((neighbour) => overlaps(rect, neighbour.rect, gap.along - 1)) ||
      others.some((other) => overlaps(rect, other, gap.across - 1));
    return (
      goals.reduce((sum, goal) => sum + distance(goal, centre(rect)), 0) / goals.length +
      COST.growth * (widened.width - whole.width + widened.height - whole.height) +
      COST.cramped * Number(isCramped) +
      COST.shiftedCorner * Number(disturbs !== undefined && (widened.x < whole.x || widened.y < whole.y)) +
      COST.disturbance * Number(disturbs?.(rect) ?? false)
    );
  }
  return least(free, cost) ?? extent;
}
