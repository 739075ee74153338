// Puts each label on its own line, where it hides least.

import type { Picture } from "./arrange";
import { areaOf, around, contains, grown, overlaps, type Rect } from "./geometry";
import type { Route } from "./route";
import { headingOf, labelSize } from "./sizes";

const COST = { box: 1000, label: 400, tip: 120, line: 14, offCentre: 24, offLine: 30 };
const MAX_PLACES = 28;

type Line = Omit<Route, "label">;

export function placeLabels(picture: Picture, lines: Line[]): Route[] {
  const solid = [...picture.boxes.values()].map((box) => (box.open ? headingOf(box, box.rect) : box.rect));
  const labels: Rect[] = [];
  const all = lines.map((line) => ({ line, area: areaOf(line.points) }));

  return lines.map((line) => {
    const size = labelSize(line.arrow);
    const area = grown(areaOf(line.points), size.width);
    const boxes = solid.filter((rect) => overlaps(rect, area));
    const others = all.filter((other) => other.line !== line && overlaps(other.area, area));
    const tips = [line.tip, ...others.map((other) => other.line.tip)];
    const stride = Math.ceil(line.points.length / MAX_PLACES);
    const places = line.points.flatMap((point, index) => {
      if (index % stride) return [];
      const offCentre = Math.abs(index / (line.points.length - 1) - 0.5) * 2 * COST.offCentre;
      const [dx, dy] = [size.width / 2 - 2, size.height / 2 + 1];
      const beside = [
        [dx, 0],
        [-dx, 0],
        [0, dy],
        [0, -dy],
      ].map(([x = 0, y = 0]) => ({ x: point.x + x, y: point.y + y }));
      return [
        { rect: around(point, size), cost: offCentre },
        ...beside.map((moved) => ({ rect: around(moved, size), cost: offCentre + COST.offLine })),
      ];
    });
    const harm = (rect: Rect) => {
      const [near, wide] = [grown(rect, 2), grown(rect, 10)];
      const crossing = others.filter(
        ({ area, line }) => overlaps(near, area) && line.points.some((point) => contains(near, point)),
      );
      return (
        COST.box * boxes.filter((box) => overlaps(rect, box, 3)).length +
        COST.label * labels.filter((label) => overlaps(near, label)).length +
        COST.tip * tips.filter((tip) => contains(wide, tip)).length +
        COST.line * crossing.length
      );
    };
    let [label, lowest] = [around(line.tip, size), Infinity];
    for (const { rect, cost } of places.sort((a, b) => a.cost - b.cost)) {
      if (cost >= lowest) break;
      const total = cost + harm(rect);
      if (total < lowest) [label, lowest] = [rect, total];
    }
    labels.push(label);
    return { ...line, label };
  });
}
