// Fits the boxes of one level around those that already have a place, moving as few as it can.

import type { Spot } from "../api/types";
import {
  around,
  bottom,
  bounds,
  centre,
  distance,
  least,
  overlaps,
  type Point,
  type Rect,
  right,
  shifted,
} from "./geometry";
import type { Level } from "./levels";

/** The least room left between boxes, enough for an arrow to pass. */
const MARGIN = 16;
const MAX_REMEMBERED_ABSENT = 200;
const GROWTH_COST = { across: 6, along: 3 };

export type Spots = Record<string, Spot>;
/** Each box's rectangle, relative to its spot. An open box may reach out on any side. */
export type Extents = Map<string, Rect>;

export function settle(level: Level, extents: Extents, before: Spots): Spots {
  const rects = new Map<string, Rect>();
  const collides = (rect: Rect) => [...rects.values()].some((other) => overlaps(rect, other, MARGIN));
  const rank = ([id, extent]: [string, Rect]) => (before[id]?.pinned ? -1e12 : 0) - extent.width * extent.height;
  const waiting: [string, Rect][] = [];
  for (const [id, extent] of [...extents].sort((a, b) => rank(a) - rank(b))) {
    const spot = before[id];
    if (spot && !spot.away) rects.set(id, pushedClear(shifted(extent, spot), [...rects.values()], level));
    else waiting.push([id, extent]);
  }
  for (const [id, extent] of waiting.sort(([a], [b]) => Number(b in before) - Number(a in before))) {
    const former = before[id] && shifted(extent, before[id]);
    rects.set(id, former && !collides(former) ? former : freePlace(id, extent, rects, level, collides));
  }

  const absent = Object.entries(before).filter(([id]) => !extents.has(id));
  const remembered = absent.filter(([, spot], index) => spot.pinned || index >= absent.length - MAX_REMEMBERED_ABSENT);
  const spots: Spots = Object.fromEntries(remembered.map(([id, spot]) => [id, { ...spot, away: true }]));
  for (const [id, extent] of extents) {
    const rect = rects.get(id) ?? extent;
    spots[id] = { x: Math.round(rect.x - extent.x), y: Math.round(rect.y - extent.y), pinned: before[id]?.pinned };
  }
  return spots;
}

/** Slides a box the shortest way out from under others, with room to spare so that it need not move again soon. */
function pushedClear(rect: Rect, others: Rect[], { gap }: Level): Rect {
  const slide = (step: (moving: Rect, other: Rect) => Partial<Point>) => {
    let moved = rect;
    for (;;) {
      const blocker = others.find((other) => overlaps(moved, other, MARGIN));
      if (!blocker) return moved;
      moved = { ...moved, ...step(moved, blocker) };
    }
  };
  const ways = [
    slide((_, other) => ({ y: bottom(other) + gap.along })),
    slide((_, other) => ({ x: right(other) + gap.across })),
    slide((moving, other) => ({ x: other.x - moving.width - gap.across })),
    slide((moving, other) => ({ y: other.y - moving.height - gap.along })),
  ];
  return least(ways, (way) => distance(way, rect)) ?? rect;
}

/** The free place nearest to a new box's neighbours that makes the level grow least. */
function freePlace(
  id: string,
  extent: Rect,
  rects: Map<string, Rect>,
  level: Level,
  collides: (rect: Rect) => boolean,
) {
  const { gap, ties } = level;
  const whole = bounds([...rects.values()]);
  const pulls = ties.flatMap(({ source, target }) => {
    const other = rects.get(source === id ? target : target === id ? source : "");
    if (!other) return [];
    const reach = (other.height + extent.height) / 2 + gap.along;
    return [{ x: centre(other).x, y: centre(other).y + (source === id ? -reach : reach) }];
  });
  const goals = pulls.length ? pulls : [{ x: centre(whole).x, y: bottom(whole) }];
  const candidates = [...rects.values()].flatMap((other) => {
    const { x, y } = around(centre(other), extent);
    const beside = (space: number) => [
      { x: right(other) + space, y },
      { x: other.x - space - extent.width, y },
      { x, y: bottom(other) + space },
      { x, y: other.y - space - extent.height },
    ];
    return [...beside(gap.along), ...(pulls.length ? beside(gap.across).slice(0, 2) : beside(gap.across))];
  });
  const tied = ties.flatMap((tie) => (tie.source === id ? [tie.target] : tie.target === id ? [tie.source] : []));
  const leavesRoomForArrows = (rect: Rect) =>
    tied.every((other) => !overlaps(rect, rects.get(other) ?? { ...rect, x: Infinity }, gap.along - 1));
  const free = candidates.map((point) => ({ ...extent, ...point })).filter((rect) => !collides(rect));
  const cost = (rect: Rect) => {
    const widened = bounds([whole, rect]);
    const growth =
      (widened.width - whole.width) * GROWTH_COST.across + (widened.height - whole.height) * GROWTH_COST.along;
    const reach = goals.reduce((sum, goal) => sum + distance(goal, centre(rect)), 0) / goals.length;
    return reach + growth + (leavesRoomForArrows(rect) ? 0 : 200);
  };
  return least(free, cost) ?? extent;
}
