// Turns a scene and the remembered positions into rectangles, innermost level first.

import type { Arrangement, Box, Scene, Spot } from "../api/types";
import { bounds, overlaps, type Point, type Rect, shifted } from "./geometry";
import { type Level, levelsOf, lineage } from "./levels";
import { MARGIN, type Upheaval } from "./newcomers";
import { flank, spread } from "./opening";
import type { Positions } from "./positions";
import { type Extents, type Spots, settle } from "./settle";
import { closedSize, FRAME, headingOf } from "./sizes";

export interface Placed extends Box {
  rect: Rect;
  /** The point that the stored positions of the boxes inside are relative to. */
  anchor: Point;
  pinned: boolean;
}

export interface Picture {
  scene: Scene;
  /** The name of the outermost level. */
  stage: string;
  /** The boxes by id, each after its parent. */
  boxes: Map<string, Placed>;
}

const ORIGIN = { x: 0, y: 0 };
/** Fewer moves win. Between equals, a wall that moves out is less of a jolt than a box pushed aside. */
const PUSH_WEIGHT = 1.2;

/** Gives every box of the scene a rectangle. While one is `held` by the pointer, nothing makes way for it. */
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
    const weigh = previous && frame?.open && upheavalIn(previous, frame, levels);
    const upheaval = weigh ? (rect: Rect) => weigh(shifted(rect, frame.anchor)) : undefined;
    const home = settle(level, closed, before.home, signature ? undefined : upheaval);
    if (!signature) return { ...before, home };
    const own: Extents = new Map(level.boxes.map((box) => [box.id, extents.get(box.id) as Rect]));
    const focus = id === stage ? scene.focus.at(-1)?.id : undefined;
    const heightOf = (box: string) => lineage(byId, box).reduce((y, each) => y + (spots[each]?.y ?? 0), 0);
    const opening = () =>
      focus ? flank(focus, level, own, heightOf, before.opened?.spots) : spread(home, closed, own);
    // A pin may have arrived before its box, which would otherwise be placed as a newcomer.
    const hasEveryPin = level.boxes.every((box) => !home[box.id]?.pinned || before.opened?.spots[box.id]);
    const start = before.opened?.signature === signature && hasEveryPin ? before.opened.spots : opening();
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

/** Tries out what would move if an open box had to hold one more rectangle: its corner, and all that it pushes. */
function upheavalIn(picture: Picture, frame: Placed, levels: Map<string, Level>): Upheaval {
  const boxes = [...picture.boxes.values()];
  const peers = boxes.filter((box) => box.parent === frame.parent);
  const population = (box: Placed) =>
    box.open ? boxes.filter(({ id }) => lineage(picture.boxes, id).includes(box.id)).length : 1;
  const unmoved = Object.fromEntries(peers.map(({ id, pinned }) => [id, { ...ORIGIN, pinned }]));
  const former = bounds(peers.map(({ rect }) => rect));
  const level = levels.get(frame.parent ?? picture.stage);
  const outer = picture.boxes.get(frame.parent ?? "");
  const further = outer && upheavalIn(picture, outer, levels);

  function weigh(rect: Rect): number {
    const extents: Extents = new Map(peers.map((box) => [box.id, box === frame ? rect : box.rect]));
    const isPushing = peers.some((box) => box !== frame && overlaps(rect, box.rect, MARGIN));
    const shifts: Spots = level && isPushing ? settle(level, extents, unmoved) : unmoved;
    const pushed = peers.filter(({ id }) => shifts[id]?.x || shifts[id]?.y);
    const whole = bounds([...extents].map(([id, extent]) => shifted(extent, shifts[id] ?? ORIGIN)));
    const isShifted = rect.x < frame.rect.x || rect.y < frame.rect.y;
    const own = pushed.reduce((sum, box) => sum + PUSH_WEIGHT * population(box), Number(isShifted));
    const drawsWallIn = outer !== undefined && (whole.x > former.x || whole.y > former.y);
    return own + Number(drawsWallIn) + (further?.(whole) ?? 0);
  }

  const weighed = new Map<string, number>();
  return (held) => {
    const rect = bounds([frame.rect, padded(held)]);
    const key = JSON.stringify(rect);
    if (!weighed.has(key)) weighed.set(key, weigh(rect));
    return weighed.get(key) as number;
  };
}

function padded({ x, y, width, height }: Rect): Rect {
  const { side, top, bottom } = FRAME;
  return { x: x - side, y: y - top, width: width + 2 * side, height: height + top + bottom };
}

function frameAround(box: Box, contents: Rect): Rect {
  const rect = padded(contents);
  return { ...rect, width: Math.max(rect.width, headingOf(box, contents).width + 56) };
}
