// Where boxes go when another one opens.

import { bottom, centre, type Rect, right, shifted } from "./geometry";
import type { Level } from "./levels";
import type { Extents, Spots } from "./settle";

/** The space left below an open box, so that it can take two more rows before anything has to move. */
const ROOM_TO_GROW = 76;
const FLANK = { distance: 150, spacing: 26 };

/** Makes room for a box that opens in place: those beside it step aside, those below step down, in the same order. */
export function spread(home: Spots, closed: Extents, extents: Extents): Spots {
  const rects = new Map([...closed].map(([id, extent]) => [id, shifted(extent, home[id] ?? { x: 0, y: 0 })]));
  for (const [id, extent] of extents) {
    const was = rects.get(id);
    if (!was || (was.width === extent.width && was.height === extent.height)) continue;
    const now = { ...extent, x: centre(was).x - extent.width / 2, y: was.y };
    const row = [...rects.values()].filter((other) => other.y < bottom(was) && bottom(other) > was.y);
    const down = Math.max(0, bottom(now) + ROOM_TO_GROW - Math.max(...row.map(bottom)));
    for (const [otherId, other] of rects) {
      const aside = ((extent.width - was.width) / 2) * Math.sign(centre(other).x - centre(was).x);
      if (other.y >= bottom(was)) rects.set(otherId, shifted(other, { x: 0, y: down }));
      else if (row.includes(other)) rects.set(otherId, shifted(other, { x: aside, y: 0 }));
    }
    rects.set(id, now);
  }
  const spots: Spots = {};
  for (const [id, rect] of rects) {
    const extent = extents.get(id) ?? rect;
    spots[id] = { x: rect.x - extent.x, y: rect.y - extent.y, pinned: home[id]?.pinned };
  }
  return spots;
}

/** Places the neighbours of a box that is drilled into: its users to the left, and what it uses to the right. */
export function flank(
  focus: string,
  { ties }: Level,
  extents: Extents,
  heightOf: (id: string) => number,
  before: Spots = {},
): Spots {
  const frame = extents.get(focus) as Rect;
  const pull = (id: string) =>
    ties.reduce((sum, tie) => sum + tie.weight * (Number(tie.target === id) - Number(tie.source === id)), 0);
  const aim = (id: string) => {
    const inner = ties.flatMap(({ source, target, ends }) =>
      source === id ? [ends[1]] : target === id ? [ends[0]] : [],
    );
    return inner.reduce((sum, end) => sum + heightOf(end), 0) / inner.length;
  };
  const neighbours = [...extents].filter(([id]) => id !== focus).sort(([a], [b]) => aim(a) - aim(b));
  const spots: Spots = { [focus]: { x: 0, y: 0 } };
  for (const isUsed of [false, true]) {
    const column = neighbours.filter(([id]) => pull(id) > 0 === isUsed);
    const height = column.reduce((sum, [, extent]) => sum + extent.height + FLANK.spacing, -FLANK.spacing);
    let y = centre(frame).y - height / 2;
    for (const [id, extent] of column) {
      const x = isUsed ? right(frame) + FLANK.distance : frame.x - FLANK.distance - extent.width;
      spots[id] = before[id]?.pinned ? before[id] : { x, y };
      y += extent.height + FLANK.spacing;
    }
  }
  return spots;
}
