// Routes arrows around boxes, wherever those lie.

import type { Arrow } from "../api/types";
import type { Picture, Placed } from "./arrange";
import { type Cubic, flowing, isClear, type Port, pathData, rounded, samples } from "./curves";
import { detour, type Traffic } from "./detour";
import { along, bottom, centre, clamp, distance, groupBy, heading, type Point, type Rect, right } from "./geometry";
import { placeLabels } from "./labels";
import { lineage } from "./levels";
import { headingOf } from "./sizes";

export const HEAD_LENGTH = 9;
const STUB = 11;
const APART = 4;
const MAX_SIBLINGS = 4;
const SLACKS = [
  [1, 1],
  [1, 0.45],
  [0.45, 1],
  [0.6, 0.6],
  [0.6, 0.25],
  [0.3, 0.3],
] as const;
const PORT_SPACING = 16;

export interface Route {
  arrow: Arrow;
  path: string;
  points: Point[];
  tip: Port;
  label: Rect;
}

interface End {
  box: Placed;
  out: Point;
  /** Where the line heads after leaving the box. */
  toward: Point;
  /** Where along its side it would best leave. */
  offset: number;
}

interface Plan {
  arrow: Arrow;
  obstacles: Rect[];
  ends: [End, End];
}

export function route(picture: Picture, arrows: Arrow[]): Route[] {
  const plans = arrows.flatMap((arrow) => plan(picture, arrow) ?? []);
  const ends = plans.flatMap((each) => each.ends);
  for (const side of groupBy(ends, ({ box, out }) => `${out.x} ${out.y} ${box.id}`).values()) spaceOut(side);
  const traffic: Traffic = new Map();
  const length = ({ ends: [from, to] }: Plan) => distance(portOf(from), portOf(to));
  const lines: Omit<Route, "label">[] = [];
  for (const each of plans.sort((a, b) => length(a) - length(b))) {
    const { arrow } = each;
    const siblings = lines.filter((line) => line.arrow.source === arrow.source || line.arrow.target === arrow.target);
    const curves = trace(
      each,
      traffic,
      siblings.slice(-MAX_SIBLINGS).flatMap((line) => line.points),
    );
    lines.push({ arrow, path: pathData(curves), points: samples(curves), tip: portOf(each.ends[1]) });
  }
  return placeLabels(picture, lines);
}

function plan({ boxes, scene }: Picture, arrow: Arrow): Plan | null {
  const [source, target] = [boxes.get(arrow.source), boxes.get(arrow.target)];
  if (!source || !target) return null;
  const frames = new Set([...lineage(boxes, source.parent), ...lineage(boxes, target.parent)]);
  const obstacles = [...boxes.values()]
    .filter((box) => box !== source && box !== target && (box.parent === null || frames.has(box.parent)))
    .map((box) => (frames.has(box.id) ? headingOf(box, box.rect) : box.rect));
  const isLevel = scene.focus.length > 0 && (source.outside || target.outside);
  const direct: [End, End] = [endAt(source, target.rect, isLevel), endAt(target, source.rect, isLevel)];
  const [from, to] = [portOf(direct[0]), portOf(direct[1])];
  if (isClear(flowing(from, [], to, 1), obstacles, 8)) return { arrow, obstacles, ends: direct };
  const via = detour(centre(source.rect), centre(target.rect), obstacles, new Map()) ?? [];
  function facing(box: Placed, point: Point | undefined, straight: End): End {
    if (!point) return straight;
    // Arrows that round the same corner are told apart by where they go next.
    const toward = along(point, heading(point, straight.toward), 40);
    return { ...endAt(box, { ...point, width: 0, height: 0 }, isLevel && box.outside), toward };
  }
  return { arrow, obstacles, ends: [facing(source, via[0], direct[0]), facing(target, via.at(-1), direct[1])] };
}

/** The side of a box that faces another, preferring top and bottom unless the arrow is to run level. */
function endAt(box: Placed, other: Rect, isLevel: boolean): End {
  const { rect } = box;
  const gapX = Math.max(other.x - right(rect), rect.x - right(other));
  const gapY = Math.max(other.y - bottom(rect), rect.y - bottom(other));
  const room = other.width ? 30 : 12;
  const isVertical = isLevel && gapX >= room ? false : gapY >= room || gapY > gapX;
  const [here, toward] = [centre(rect), centre(other)];
  const [axis, size] = isVertical ? (["x", "width"] as const) : (["y", "height"] as const);
  const [low, high] = [Math.max(rect[axis], other[axis]), Math.min(rect[axis] + rect[size], other[axis] + other[size])];
  const isAbreast = high - low > Math.min(rect[size], other[size]) * 0.62;
  const lean = clamp((toward[axis] - here[axis]) * 0.2, -rect[size] * 0.3, rect[size] * 0.3);
  const free = box.open ? toward[axis] - here[axis] : lean;
  const out = isVertical ? { x: 0, y: toward.y > here.y ? 1 : -1 } : { x: toward.x > here.x ? 1 : -1, y: 0 };
  const offset = isAbreast ? (low + high) / 2 - here[axis] : free;
  return { box, out, toward, offset: clamp(offset, -reachOf(box, out), reachOf(box, out)) };
}

/** How far from the middle of a side a port may lie and still touch the shape. */
function reachOf({ rect }: Placed, out: Point): number {
  return out.x ? Math.max(6, rect.height / 2 - 18) : rect.width / 2 - 20;
}

/** Orders the ends on one side so that their lines do not cross, and keeps them apart. */
function spaceOut(side: End[]) {
  const { box, out } = side[0] as End;
  const slant = (end: End) => heading(centre(box.rect), end.toward)[out.x ? "y" : "x"];
  const offsets = side.map((end) => end.offset).sort((a, b) => a - b);
  const reach = reachOf(box, out);
  const spacing = Math.min(PORT_SPACING, (2 * reach) / Math.max(1, side.length - 1));
  let floor = -reach;
  for (const [index, end] of side.sort((a, b) => slant(a) - slant(b)).entries()) {
    end.offset = clamp(offsets[index] ?? 0, floor, reach - spacing * (side.length - 1 - index));
    floor = end.offset + spacing;
  }
}

function portOf({ box, out, offset }: End): Port {
  const middle = centre(box.rect);
  const x = middle.x + (out.x ? (out.x * box.rect.width) / 2 : offset);
  return { x, y: middle.y + (out.y ? (out.y * box.rect.height) / 2 : offset), out };
}

/** The most flowing line that touches no box and, if it can, none of the points `taken` by arrows from the same place. */
function trace({ obstacles, ends }: Plan, traffic: Traffic, taken: Point[]): Cubic[] {
  const [from, tip] = [portOf(ends[0]), portOf(ends[1])];
  const to = { ...along(tip, tip.out, HEAD_LENGTH - 1), out: tip.out };
  const own = ends.map((end) => end.box.rect);
  const fits = (curves: Cubic[], margin: number) => isClear(curves, obstacles, margin) && isClear(curves, own, -1);
  const isApart = (curves: Cubic[]) =>
    !samples(curves).some(({ x, y }) =>
      taken.some((other) => Math.abs(other.x - x) < APART && Math.abs(other.y - y) < APART),
    );
  const best = (via: Point[], margin: number) => {
    const candidates = SLACKS.map(([start, end]) => flowing(from, via, to, start, end));
    return (
      candidates.find((curves) => fits(curves, margin) && isApart(curves)) ??
      candidates.find((curves) => fits(curves, margin))
    );
  };
  const direct = fits(flowing(from, [], to, 1), 7) && best([], 7);
  if (direct) return direct;

  const [start, finish] = [along(from, from.out, STUB), along(tip, tip.out, STUB)];
  const via = detour(start, finish, [...obstacles, ...own], traffic) ?? [];
  for (const { corner = "" } of via) traffic.set(corner, (traffic.get(corner) ?? 0) + 1);
  const way = [from, start, ...via, finish, to];
  return best(via, 3) ?? [rounded(way, 40), rounded(way, 14)].find((curves) => fits(curves, 3)) ?? rounded(way, 4);
}
