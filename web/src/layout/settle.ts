// Fits the boxes of one level around those that already have a place, moving as few as it can.

import type { Spot } from "../api/types";
import { bottom, distance, least, overlaps, type Point, type Rect, right, shifted } from "./geometry";
import type { Level } from "./levels";
import { freePlace, MARGIN, type Upheaval } from "./newcomers";

const MAX_REMEMBERED_ABSENT = 200;

export type Spots = Record<string, Spot>;
/** Each box's rectangle, relative to its spot. An open box may reach out on any side. */
export type Extents = Map<string, Rect>;

export function settle(level: Level, extents: Extents, before: Spots, upheaval?: Upheaval): Spots {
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
    rects.set(id, former && !collides(former) ? former : freePlace(id, extent, rects, level, upheaval));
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
