// Turns a scene and the remembered positions into rectangles, innermost level first.

import type { Arrangement, Box, Scene, Spot } from "../api/types";
import { bounds, overlaps, type Point, type Rect, shifted } from "./geometry";
import { type Level, levelsOf, lineage } from "./levels";
import { MARGIN, type Upheaval } from "./newcomers";
import { flank, spread } from "./opening";
import type { Positions } from "./positions";
import { type Extents, settle } from "./settle";
import { closedSize, FRAME, headingOf } from "./sizes";

export interface Placed extends Box {
  rect: Rect;
  /** What the spots of the boxes inside are relative to. */
  anchor: Point;
  pinned: boolean;
}

export interface Picture {
  scene: Scene;
  /** The name of the outermost level. */
  stage: string;
  /** Each after its parent. */
  boxes: Map<string, Placed>;
}

const ORIGIN = { x: 0, y: 0 };
/** A box pushed aside is more of a jolt than a wall that moves out, but less than two. */
const PUSH_WEIGHT = 1.5;

/** While a box is `held` by the pointer, nothing makes way for it. */
export function arrange(
  scene: Scene,
  stage: string,
  positions: Positions,
  previous: Picture | null,
  held?: string,
): Picture {
  const levels = levelsOf(scene, stage);
  const byId = new Map(scene.boxes.map((box) => [box.id, box]));
  const extents: Extents = new Map();
  const spots: Record<string, Spot> = {};

  function arrangeLevel(id: string, level: Level): Rect {
    for (const box of level.boxes) {
      const inner = levels.get(box.id);
      extents.set(box.id, inner ? frameAround(box, arrangeLevel(box.id, inner)) : { ...ORIGIN, ...closedSize(box) });
    }
    const open = scene.boxes.filter((box) => box.open && (id === stage || lineage(byId, box.parent).includes(id)));
    const signature = open.map((box) => box.id).join("\n");
    if (!held) positions.set(id, rearranged(id, level, signature));
    const { home, opened } = positions.get(id);
    for (const box of level.boxes) spots[box.id] = (signature ? opened?.spots : home)?.[box.id] ?? ORIGIN;
    return bounds(level.boxes.map((box) => shifted(extents.get(box.id) as Rect, spots[box.id] as Spot)));
  }

  function rearranged(id: string, level: Level, signature: string): Arrangement {
    const before = positions.get(id);
    const closed: Extents = new Map(level.boxes.map((box) => [box.id, { ...ORIGIN, ...closedSize(box) }]));
    const frame = previous?.boxes.get(id);
    const weigh = previous && frame?.open && upheavalIn(previous, frame);
    const upheaval = weigh ? (rect: Rect) => weigh(shifted(rect, frame.anchor)) : undefined;
    const home = settle(level, closed, before.home, signature ? undefined : upheaval);
    if (!signature) return { ...before, home };
    const own: Extents = new Map(level.boxes.map((box) => [box.id, extents.get(box.id) as Rect]));
    const focus = id === stage ? scene.focus.at(-1)?.id : undefined;
    const heightOf = (box: string) => lineage(byId, box).reduce((y, each) => y + (spots[each]?.y ?? 0), 0);
    const opening = () =>
      focus ? flank(focus, level, own, heightOf, before.opened?.spots) : spread(home, closed, own);
    const start = before.opened?.signature === signature ? before.opened.spots : opening();
    return { home, opened: { signature, spots: settle(level, own, start, upheaval) } };
  }

  const outermost = levels.get(stage);
  if (outermost) arrangeLevel(stage, outermost);

  const anchors = new Map<string | null, Point>();
  const boxes = new Map<string, Placed>();
  for (const box of scene.boxes) {
    const spot = spots[box.id] as Spot;
    const base = anchors.get(box.parent) ?? ORIGIN;
    const anchor = { x: base.x + spot.x, y: base.y + spot.y };
    anchors.set(box.id, anchor);
    const rect = shifted(extents.get(box.id) as Rect, anchor);
    boxes.set(box.id, { ...box, open: levels.has(box.id), rect, anchor, pinned: spot.pinned ?? false });
  }
  return { scene, stage, boxes };
}

/** Weighs the boxes that would move if an open box had to hold one more rectangle: its corner, and all that it pushes. */
function upheavalIn(picture: Picture, frame: Placed): Upheaval {
  const boxes = [...picture.boxes.values()];
  const siblings = boxes.filter((box) => box !== frame && box.parent === frame.parent);
  const population = (box: Placed) =>
    box.open ? boxes.filter(({ id }) => lineage(picture.boxes, id).includes(box.id)).length : 1;
  const own = population(frame);
  // Of two boxes that meet, the smaller gives way, unless it is pinned.
  const yielding = siblings.map((box) => (box.pinned ? own : Math.min(own, population(box))));
  const outer = picture.boxes.get(frame.parent ?? "");
  const further = outer && upheavalIn(picture, outer);
  return (held) => {
    const rect = bounds([frame.rect, frameAround(frame, held)]);
    const pushed = yielding.filter((_, index) => overlaps(rect, (siblings[index] as Placed).rect, MARGIN));
    const isShifted = rect.x < frame.rect.x || rect.y < frame.rect.y;
    return Number(isShifted) + PUSH_WEIGHT * pushed.reduce((a, b) => a + b, 0) + (further?.(rect) ?? 0);
  };
}

function frameAround(box: Box, contents: Rect): Rect {
  const width = Math.max(contents.width + 2 * FRAME.side, headingOf(box, contents).width + 56);
  const height = contents.height + FRAME.top + FRAME.bottom;
  return { x: contents.x - FRAME.side, y: contents.y - FRAME.top, width, height };
}
