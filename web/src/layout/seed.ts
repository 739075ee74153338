// First positions for a level that has none: rows from top to bottom, shaped to fit a screen.

import type { Arrangement, Box, Scene } from "../api/types";
import { anneal } from "./anneal";
import type { Room, Slot, Spring } from "./board";
import { bottom, bounds, centre, clamp, cuts, groupBy, grown, overlaps, type Rect, right, type Size } from "./geometry";
import { type Level, levelsOf } from "./levels";
import type { Positions } from "./positions";
import { closedSize, isPart } from "./sizes";

const SCREEN: Size = { width: 1420, height: 680 };
const MIN_NEWCOMERS_TO_START_OVER = 4;
/** How full the rows may be on average, for the boxes to have somewhere to go. */
const FILL = 0.66;
const MOVES = 8_000;
const MOVES_PER_BOX = 700;
/** The system is laid out once and looked at most. */
const SYSTEM_MOVES = 44_000;
const MAX_TUCKED = 3;
const FOOT_STEP = 8;
const MAX_EXTRA_GAP = 70;

type Sized = Size & { id: string };

/** Lays out each level that has no positions yet, and returns whether there was one. */
export function seed(scene: Scene, stage: string, positions: Positions, { afresh = false } = {}): boolean {
  const levels = [...levelsOf(scene, stage)].filter(([id, level]) => afresh || isMostlyNew(level, positions.get(id)));
  for (const [id, level] of levels) {
    const home = [...layOut(level)].map(([box, { x, y }]) => [box, { x: Math.round(x), y: Math.round(y) }]);
    positions.replace(id, Object.fromEntries(home));
  }
  return levels.length > 0;
}

function isMostlyNew({ boxes }: Level, { home }: Arrangement): boolean {
  const known = boxes.flatMap((box) => home[box.id] ?? []);
  const newcomers = boxes.length - known.length;
  if (known.some((spot) => spot.pinned)) return false;
  return !known.length || (newcomers > known.length && newcomers >= MIN_NEWCOMERS_TO_START_OVER);
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const sized = (box: Box): Sized => ({ id: box.id, ...closedSize(box) });

function layOut(level: Level): Map<string, Rect> {
  const strong = [
    ...groupBy(
      level.ties.filter((tie) => tie.strong),
      (tie) => `${tie.source}\n${tie.target}`,
    ).values(),
  ];
  const ends = new Set(strong.flat().flatMap((tie) => [tie.source, tie.target]));
  const tied = level.boxes.filter((box) => ends.has(box.id)).map(sized);
  const loose = level.boxes.filter((box) => !ends.has(box.id)).map(sized);
  const index = (id: string | undefined) => tied.findIndex((box) => box.id === id);
  const springs = strong.map((same) => ({
    source: index(same[0]?.source),
    target: index(same[0]?.target),
    weight: 1 + Math.log10(sum(same.map((tie) => tie.weight))) / 4,
  }));
  const bodies = tied.map(({ id, width }) => ({ width, depth: depthOf(id, level) }));
  const slots = tied.length
    ? anneal(
        bodies,
        springs,
        roomFor(tied, level),
        level.boxes.some(isPart) ? SYSTEM_MOVES : Math.min(MOVES, MOVES_PER_BOX * tied.length),
      )
    : [];
  const rects = inRows(tied, slots, springs, level, loose.length > MAX_TUCKED);
  if (loose.length <= MAX_TUCKED)
    return withLoose(
      rects,
      loose.filter((box) => !tuck(box, rects, level)),
      level,
    );
  // One more row would shrink a picture that is already too tall, so they join the last if all of them fit.
  const packed = new Map(rects);
  const isTall = bounds([...rects.values()]).height > SCREEN.height;
  return isTall && loose.every((box) => tuck(box, packed, level, alongFoot)) ? packed : withLoose(rects, loose, level);
}

/** Weak arrows count too, so that what everything uses lies at the bottom. */
function depthOf(id: string, { ties }: Level): number {
  const pull = (end: "source" | "target") => sum(ties.map((tie) => (tie[end] === id ? Math.sqrt(tie.weight) : 0)));
  return pull("target") / (pull("target") + pull("source"));
}

function roomFor(boxes: Sized[], { gap }: Level): Room {
  const pitch = sum(boxes.map((box) => box.height)) / boxes.length + gap.along;
  const length = sum(boxes.map((box) => box.width + gap.across));
  const rowsOnScreen = (SCREEN.height + gap.along) / pitch;
  const excess = Math.max(1, Math.sqrt(length / (FILL * SCREEN.width * rowsOnScreen)));
  const rows = Math.min(boxes.length, Math.ceil(1.6 * Math.sqrt(boxes.length)), Math.round(rowsOnScreen * excess));
  return { width: SCREEN.width * excess, rows, gap: gap.across };
}

/** Empty rows close up, and rows that long arrows run between move apart as far as the screen allows. */
function inRows(boxes: Sized[], slots: Slot[], springs: Spring[], { gap }: Level, hasLoose: boolean) {
  const seated = boxes.map((box, index) => ({ ...box, ...(slots[index] as Slot) }));
  const rows = [...groupBy(seated, (box) => box.row)].sort(([a], [b]) => a - b);
  const heights = rows.map(([, row]) => Math.max(...row.map((box) => box.height)));
  const wishes = rows.slice(0, -1).map(([row]) => {
    const runs = springs.map(({ source, target }) => {
      const [from, to] = [slots[source] as Slot, slots[target] as Slot];
      return from.row <= row === to.row <= row ? 0 : Math.abs(from.x - to.x) / Math.abs(from.row - to.row);
    });
    return Math.min(MAX_EXTRA_GAP, Math.max(...runs) * 0.06 + sum(runs) * 0.012);
  });
  const spare = SCREEN.height - sum(heights) - gap.along * (wishes.length + (hasLoose ? 2 : 0));
  const granted = clamp(spare / (sum(wishes) || 1), 0.3, 1);
  const rects = new Map<string, Rect>();
  let y = 0;
  for (const [index, [, row]] of rows.entries()) {
    const rowHeight = heights[index] ?? 0;
    let free = -Infinity;
    for (const { id, x, width, height } of row.sort((a, b) => a.x - b.x)) {
      const left = Math.max(free, x - width / 2);
      rects.set(id, { x: left, y: y + (rowHeight - height) / 2, width, height });
      free = left + width + gap.across - 4;
    }
    y += rowHeight + gap.along + (wishes[index] ?? 0) * granted;
  }
  return rects;
}

function inCorners(size: Size, whole: Rect): Rect[] {
  return [bottom(whole) - size.height, whole.y].flatMap((y) =>
    [right(whole) - size.width, whole.x].map((x) => ({ x, y, ...size })),
  );
}

/** From the middle outwards, as far as a screen that shows the whole height reaches. */
function alongFoot(size: Size, whole: Rect): Rect[] {
  const width = Math.max(whole.width, (whole.height * SCREEN.width) / SCREEN.height);
  const steps = Array.from({ length: (width - size.width) / 2 / FOOT_STEP }, (_, index) => index * FOOT_STEP);
  const [x, y] = [centre(whole).x - size.width / 2, bottom(whole) - size.height];
  return steps.flatMap((by) => [x + by, x - by].map((x) => ({ x, y, ...size })));
}

/** Puts a box that no arrow ties in an empty place, if there is one, and so saves a row. */
function tuck({ id, ...size }: Sized, rects: Map<string, Rect>, { gap, ties }: Level, places = inCorners): boolean {
  const lines = ties.flatMap(({ source, target, strong }) => {
    const [from, to] = [rects.get(source), rects.get(target)];
    return strong && from && to ? [[centre(from), centre(to)] as const] : [];
  });
  const isFree = (rect: Rect) =>
    ![...rects.values()].some((other) => overlaps(rect, other, gap.across)) &&
    !lines.some(([from, to]) => cuts(from, to, grown(rect, gap.across)));
  const place = lines.length ? places(size, bounds([...rects.values()])).find(isFree) : undefined;
  if (place) rects.set(id, place);
  return place !== undefined;
}

/** Adds the boxes that no arrow ties, in rows below the others. */
function withLoose(rects: Map<string, Rect>, loose: Sized[], { gap }: Level): Map<string, Rect> {
  const isAlone = rects.size === 0;
  const above = bounds([...rects.values()]);
  const area = sum(loose.map(({ width, height }) => (width + gap.across) * (height + gap.across)));
  const limit = Math.max(above.width, Math.sqrt(area * (isAlone ? 3 : 7)));
  let y = isAlone ? 0 : bottom(above) + gap.along * 0.6;
  while (loose.length) {
    const row = loose.splice(0, 1);
    const width = () => sum(row.map((box) => box.width + gap.across)) - gap.across;
    while (loose[0] && width() + gap.across + loose[0].width <= limit) row.push(...loose.splice(0, 1));
    const height = Math.max(...row.map((box) => box.height));
    let x = isAlone ? 0 : above.x + (above.width - width()) / 2;
    for (const { id, ...size } of row) {
      rects.set(id, { x, y: y + (height - size.height) / 2, ...size });
      x += size.width + gap.across;
    }
    y += height + gap.across;
  }
  return rects;
}
