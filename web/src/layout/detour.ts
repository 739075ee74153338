// The shortest way around boxes: A* over their corners.

import { areaOf, bottom, contains, cuts, distance, grown, overlaps, type Point, type Rect, right } from "./geometry";

const CLEARANCE = 5;
const BERTH = 17;
const LANE = 10;
const BEND_COST = 24;
const SEARCH_MARGIN = 220;

export interface Waypoint extends Point {
  corner?: string;
}

/** How many arrows already round each corner. The next takes a wider lane. */
export type Traffic = Map<string, number>;

/** The waypoints between two points: none if the way is straight, null if there is no way. */
export function detour(from: Point, to: Point, obstacles: Rect[], traffic: Traffic): Waypoint[] | null {
  const solid = obstacles.map((rect) => grown(rect, CLEARANCE)).filter((r) => !contains(r, from) && !contains(r, to));
  const isClear = (a: Point, b: Point) => !solid.some((rect) => cuts(a, b, rect));
  if (isClear(from, to)) return [];
  const span = grown(areaOf([from, to]), SEARCH_MARGIN);
  const near = obstacles.filter((rect) => overlaps(rect, span));
  const search = (among: Rect[]) => shortest(from, to, corners(among, solid, traffic), isClear, traffic);
  return search(near) ?? search(obstacles);
}

function corners(obstacles: Rect[], solid: Rect[], traffic: Traffic): Waypoint[] {
  return obstacles.flatMap((rect) =>
    [-1, 1].flatMap((sx) =>
      [-1, 1].flatMap((sy) => {
        const [x, y] = [sx < 0 ? rect.x : right(rect), sy < 0 ? rect.y : bottom(rect)];
        const corner = `${x},${y}`;
        const lanes = [BERTH + LANE * (traffic.get(corner) ?? 0), BERTH, 12, CLEARANCE + 2];
        const options = lanes.map((berth) => ({ x: x + sx * berth, y: y + sy * Math.min(berth, BERTH), corner }));
        return options.find((point) => !solid.some((other) => contains(grown(other, 1), point))) ?? [];
      }),
    ),
  );
}

interface Step {
  point: Waypoint;
  cost: number;
  remaining: number;
  previous?: Step;
}

function shortest(from: Point, to: Point, via: Waypoint[], isClear: (a: Point, b: Point) => boolean, traffic: Traffic) {
  const stepTo = (point: Waypoint): Step => ({ point, cost: Infinity, remaining: distance(point, to) });
  const goal = stepTo(to);
  const open = new Set([goal, ...via.map(stepTo)]);
  let current: Step | undefined = { ...stepTo(from), cost: 0 };
  while (current && current !== goal) {
    open.delete(current);
    let best: Step | undefined;
    for (const step of open) {
      const toll = BEND_COST + LANE * (traffic.get(step.point.corner ?? "") ?? 0);
      const cost: number = current.cost + distance(current.point, step.point) + toll;
      if (cost < step.cost && cost + step.remaining < goal.cost && isClear(current.point, step.point)) {
        Object.assign(step, { cost, previous: current });
      }
      if (step.cost + step.remaining < (best ? best.cost + best.remaining : Infinity)) best = step;
    }
    current = best;
  }
  if (!current) return null;
  const way: Waypoint[] = [];
  for (let step = goal.previous; step?.previous; step = step.previous) way.unshift(step.point);
  return way;
}
