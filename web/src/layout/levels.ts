// A level is the set of boxes that share a parent. Each is laid out alone, with the arrows lifted to it.

import type { Box, Scene } from "../api/types";
import { groupBy } from "./geometry";
import { isPart } from "./sizes";

const ROOMY_UP_TO = 9;

/** An arrow, lifted to the two boxes of one level that hold its ends. */
export interface LevelArrow {
  source: string;
  target: string;
  weight: number;
  strong: boolean;
  /** The boxes that the arrow really joins, which may lie inside these two. */
  ends: [string, string];
}

export interface Level {
  boxes: Box[];
  ties: LevelArrow[];
  /** The space between neighbours in a row, and between rows. */
  gap: { across: number; along: number };
}

/** The box, then each that holds it. */
export function lineage(boxes: Map<string, Box>, id: string | null): string[] {
  return id === null ? [] : [id, ...lineage(boxes, boxes.get(id)?.parent ?? null)];
}

/** Splits a scene into levels, keyed by the parent box's id, or by the stage's name for the outermost. */
export function levelsOf(scene: Scene, stage: string): Map<string, Level> {
  const boxes = new Map(scene.boxes.map((box) => [box.id, box]));
  const levels = new Map<string, Level>();
  for (const [id, members] of groupBy(scene.boxes, (box) => box.parent ?? stage)) {
    const roomy = members.length <= ROOMY_UP_TO ? 24 : 0;
    const gap = members.some(isPart) ? { across: 36 + roomy * 2, along: 76 } : { across: 28 + roomy, along: 60 };
    levels.set(id, { boxes: members, ties: [], gap });
  }
  for (const arrow of scene.arrows) {
    const [from, to] = [lineage(boxes, arrow.source), lineage(boxes, arrow.target)];
    const source = from.findLast((id) => !to.includes(id));
    const target = to.findLast((id) => !from.includes(id));
    if (!source || !target) continue;
    const tie: LevelArrow = {
      source,
      target,
      weight: arrow.count,
      strong: arrow.strong,
      ends: [arrow.source, arrow.target],
    };
    levels.get(boxes.get(source)?.parent ?? stage)?.ties.push(tie);
  }
  return levels;
}
