// Fits the boxes of one level around those that already have a place, moving as few as it can.

import type { Spot } from "../api/types";
import { bottom, bounds, distance, growth, least, overlaps, type Point, type Rect, right, shifted } from "./geometry";
import type { Level } from "./levels";
import { freePlace, freePlaces, MARGIN, type Upheaval } from "./newcomers";

const MAX_REMEMBERED_ABSENT = 200;
const COST = { growth: 2, corner: 1000 };

export type Spots = Record<string, Spot>;
/** Each box's rectangle, relative to its spot. An open box may reach out on any side. */
export type Extents = Map<string, Rect>;

export function settle(level: Level, extents: Extents, before: Spots, upheaval?: Upheaval): Spots {
  const rects = new Map<string, Rect>();
  const collides = (rect: Rect) => [...rects.values()].some((other) => overlaps(rect, other, MARGIN));
  const rank = ([id, extent]: [string, Rect]) => (before[id]?.pinned ? -1e12 : 0) - extent.width * extent.height;
  const displaced: [string, Rect][] = [];
  const waiting: [string, Rect][] = [];
  for (const [id, extent] of [...extents].sort((a, b) => rank(a) - rank(b))) {
    const spot = before[id];
    if (!spot || spot.away) waiting.push([id, extent]);
    else if (collides(shifted(extent, spot))) displaced.push([id, shifted(extent, spot)]);
    else rects.set(id, shifted(extent, spot));
  }
  // Only now, so that a box that must give way displaces no other in its turn.
  for (const [id, rect] of displaced) rects.set(id, pushedClear(rect, [...rects.values()], level));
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

/** Takes a box out from under others: a short way, and if it can so that the walls around them stay. */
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
  const whole = bounds([rect, ...others]);
  function cost(way: Rect): number {
    const shiftsCorner = distance(bounds([...others, way]), whole) > 0;
    return distance(way, rect) + COST.growth * growth(whole, way) + COST.corner * Number(shiftsCorner);
  }
  return least([...ways, ...freePlaces(rect, others, gap)], cost) ?? rect;
}
