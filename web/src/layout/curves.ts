// Smooth lines through waypoints, as chains of cubic Béziers.

import {
  along,
  areaOf,
  clamp,
  cuts,
  distance,
  grown,
  heading,
  overlaps,
  type Point,
  pairs,
  type Rect,
} from "./geometry";

export type Cubic = [Point, Point, Point, Point];

/** A place on a box's outline, and the direction that leads away from it. */
export interface Port extends Point {
  out: Point;
}

const SAMPLE_SPACING = 9;

export function samples(curves: Cubic[]): Point[] {
  return curves.flatMap(([a, b, c, d]) => {
    const steps = clamp(Math.ceil((distance(a, b) + distance(b, c) + distance(c, d)) / SAMPLE_SPACING), 2, 80);
    return Array.from({ length: steps + 1 }, (_, step) => {
      const t = step / steps;
      const u = 1 - t;
      const at = (axis: "x" | "y") =>
        u * u * u * a[axis] + 3 * u * u * t * b[axis] + 3 * u * t * t * c[axis] + t * t * t * d[axis];
      return { x: at("x"), y: at("y") };
    });
  });
}

export function isClear(curves: Cubic[], obstacles: Rect[], margin: number): boolean {
  const area = areaOf(curves.flat());
  const near = obstacles.filter((rect) => overlaps(rect, area, margin + 1));
  const segments = near.length ? pairs(samples(curves)) : [];
  return near.map((rect) => grown(rect, margin)).every((rect) => !segments.some(([a, b]) => cuts(a, b, rect)));
}

/** A curve that leaves and arrives square to the boxes. The slacks, from 0 to 1, say how widely it bends. */
export function flowing(from: Port, via: Point[], to: Port, slack: number, endSlack = slack): Cubic[] {
  const points = [from, ...via, to];
  const handle = (index: number, toward: number): Point => {
    const [point, other] = [points[index] as Point, points[index + toward] as Point];
    const port = index === 0 ? from : index === points.length - 1 ? to : null;
    if (port) {
      const ahead = (other.x - port.x) * port.out.x + (other.y - port.y) * port.out.y;
      return along(
        port,
        port.out,
        Math.max(ahead * 0.42, Math.min(28, distance(port, other) / 2)) * (port === to ? endSlack : slack),
      );
    }
    const behind = points[index - toward] as Point;
    const [arriving, leaving] = [heading(behind, point), heading(point, other)];
    const tangent = heading({ x: -arriving.x, y: -arriving.y }, leaving);
    return along(point, tangent, Math.min(distance(point, other) * 0.36, 90) * slack);
  };
  return pairs(points).map(([a, b], index) => [a, handle(index, 1), handle(index + 1, -1), b]);
}

/** Straight lines with rounded corners, which stay close to a way that is known to be clear. */
export function rounded(points: Point[], radius: number): Cubic[] {
  const curves: Cubic[] = [];
  let pen = points[0] as Point;
  for (const [index, [corner, next]] of pairs(points).slice(1).entries()) {
    const previous = points[index] as Point;
    const start = along(corner, heading(corner, previous), Math.min(radius, distance(corner, previous) / 2));
    const end = along(corner, heading(corner, next), Math.min(radius, distance(corner, next) / 2));
    curves.push([pen, pen, start, start], [start, corner, corner, end]);
    pen = end;
  }
  const last = points.at(-1) as Point;
  return [...curves, [pen, pen, last, last]];
}

export function pathData(curves: Cubic[]): string {
  const text = (point: Point) => `${point.x.toFixed(1)} ${point.y.toFixed(1)}`;
  return curves.map(([a, ...rest], index) => `${index ? "" : `M${text(a)}`}C${rest.map(text).join(" ")}`).join("");
}
