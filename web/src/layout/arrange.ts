// Turns a scene and the remembered positions into rectangles, innermost level first.

import type { Arrangement, Box, Scene, Spot } from "../api/types";
import { bounds, overlaps, type Point, type Rect, shifted } from "./geometry";
import { type Level, levelsOf, lineage } from "./levels";
import { MARGIN } from "./newcomers";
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
    const disturbs =
      previous && frame ? (rect: Rect) => collides(previous, frame, shifted(rect, frame.anchor)) : undefined;
    const home = settle(level, closed, before.home, signature ? undefined : disturbs);
    if (!signature) return { ...before, home };
    const own: Extents = new Map(level.boxes.map((box) => [box.id, extents.get(box.id) as Rect]));
    const focus = id === stage ? scene.focus.at(-1)?.id : undefined;
    const heightOf = (box: string) => lineage(byId, box).reduce((y, each) => y + (spots[each]?.y ?? 0), 0);
    const opening = () =>
      focus ? flank(focus, level, own, heightOf, before.opened?.spots) : spread(home, closed, own);
    const start = before.opened?.signature === signature ? before.opened.spots : opening();
    return { home, opened: { signature, spots: settle(level, own, start, disturbs) } };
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

/** Whether an open box, or one around it, would meet a sibling if it had to hold this rectangle too. */
function collides(picture: Picture, frame: Placed, held: Rect): boolean {
  const rect = bounds([frame.rect, frameAround(frame, held)]);
  const siblings = [...picture.boxes.values()].filter((box) => box !== frame && box.parent === frame.parent);
  const outer = picture.boxes.get(frame.parent ?? "");
  return (
    siblings.some((box) => overlaps(rect, box.rect, MARGIN)) || (outer !== undefined && collides(picture, outer, rect))
  );
}

function frameAround(box: Box, contents: Rect): Rect {
  const width = Math.max(contents.width + 2 * FRAME.side, headingOf(box, contents).width + 56);
  const height = contents.height + FRAME.top + FRAME.bottom;
  return { x: contents.x - FRAME.side, y: contents.y - FRAME.top, width, height };
}
