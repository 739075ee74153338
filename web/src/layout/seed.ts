// First positions for a level that has none, from ELK's layered algorithm in a worker.

import ELK, { type LayoutOptions } from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import { embedded } from "../api/embedded";
import type { Arrangement, Box, Scene } from "../api/types";
import { bottom, bounds, groupBy, least, type Rect, type Size } from "./geometry";
import { type Level, levelsOf, type Tie } from "./levels";
import type { Positions } from "./positions";
import { closedSize } from "./sizes";

const SCREEN: Size = { width: 1340, height: 720 };
const READABLE_SCALE = 0.9;
const MIN_NEWCOMERS_TO_START_OVER = 4;

const elk = new ELK({
  algorithms: ["layered"],
  workerUrl: embedded
    ? URL.createObjectURL(new Blob([embedded.layout_worker], { type: "text/javascript" }))
    : workerUrl,
});

interface Draft {
  flow: Arrangement["flow"];
  rects: Map<string, Rect>;
}

/** Returns whether any level was laid out. */
export async function seed(scene: Scene, stage: string, positions: Positions, { afresh = false } = {}) {
  const levels = [...levelsOf(scene, stage)].filter(([id, level]) => afresh || isMostlyNew(level, positions.get(id)));
  for (const [id, level] of levels) {
    const { flow, rects } = await layOut(level);
    const home = [...rects].map(([box, { x, y }]) => [box, { x: Math.round(x), y: Math.round(y) }]);
    positions.set(id, { flow, home: Object.fromEntries(home) });
  }
  return levels.length > 0;
}

function isMostlyNew({ boxes }: Level, { home }: Arrangement): boolean {
  const known = boxes.flatMap((box) => home[box.id] ?? []);
  const newcomers = boxes.length - known.length;
  if (known.some((spot) => spot.pinned)) return false;
  return !known.length || (newcomers > known.length && newcomers >= MIN_NEWCOMERS_TO_START_OVER);
}

function scaleOf({ rects }: Draft): number {
  const { width, height } = bounds([...rects.values()]);
  return Math.min(1, SCREEN.width / width, SCREEN.height / height);
}

/** Top to bottom reads best; other shapes are tried only if that would not fit a screen. */
async function layOut(level: Level): Promise<Draft> {
  const strong = level.ties.filter((tie) => tie.strong);
  const ties = [...groupBy(strong, (tie) => `${tie.source}\n${tie.target}`).values()].map((same) => ({
    ...(same[0] as Tie),
    weight: same.reduce((sum, tie) => sum + tie.weight, 0),
  }));
  const tied = new Set(ties.flatMap((tie) => [tie.source, tie.target]));
  const loose = level.boxes.filter((box) => !tied.has(box.id));
  const connected = { ...level, boxes: level.boxes.filter((box) => tied.has(box.id)), ties };
  if (!ties.length) return withRows({ flow: "down", rects: new Map() }, loose, level);

  const attempt = async (flow: Draft["flow"], options: LayoutOptions = {}) =>
    withRows({ flow, rects: await layered(connected, flow, options) }, loose, level);
  const plain = await attempt("down");
  if (scaleOf(plain) >= READABLE_SCALE) return plain;
  const compact = { "elk.layered.nodePlacement.strategy": "SIMPLE" };
  const bounded = (bound: number) => ({
    ...compact,
    "elk.layered.layering.strategy": "COFFMAN_GRAHAM",
    "elk.layered.layering.coffmanGraham.layerBound": String(bound),
  });
  const others = await Promise.all([attempt("down", compact), attempt("down", bounded(7)), attempt("right")]);
  return least([plain, ...others], (draft) => -scaleOf(draft) * (draft === plain ? 1.1 : 1)) ?? plain;
}

async function layered({ boxes, ties, gap }: Level, flow: Draft["flow"], options: LayoutOptions) {
  const graph = await elk.layout({
    id: "level",
    layoutOptions: {
      "elk.algorithm": "layered",
      "elk.direction": flow.toUpperCase(),
      "elk.edgeRouting": "POLYLINE",
      "elk.aspectRatio": String(SCREEN.width / SCREEN.height),
      "elk.spacing.nodeNode": String(gap.across),
      "elk.spacing.edgeNode": "22",
      "elk.spacing.edgeEdge": "12",
      "elk.spacing.componentComponent": String(gap.along),
      "elk.layered.spacing.nodeNodeBetweenLayers": String(flow === "down" ? gap.along : gap.along + 44),
      "elk.layered.spacing.edgeNodeBetweenLayers": "0",
      "elk.layered.spacing.edgeEdgeBetweenLayers": "0",
      "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
      ...options,
    },
    children: boxes.map((box) => ({ id: box.id, ...closedSize(box), layoutOptions: { "elk.alignment": "CENTER" } })),
    edges: ties.map((tie, index) => ({
      id: `tie ${index}`,
      sources: [tie.source],
      targets: [tie.target],
      layoutOptions: { "elk.layered.priority.direction": String(tie.weight) },
    })),
  });
  const placed = graph.children ?? [];
  return new Map(placed.map(({ id, x = 0, y = 0, width = 0, height = 0 }) => [id, { x, y, width, height }]));
}

/** Adds the boxes that no arrow ties, in rows below the others. */
function withRows(draft: Draft, loose: Box[], { gap }: Level): Draft {
  const above = bounds([...draft.rects.values()]);
  const sized = loose.map((box) => ({ id: box.id, ...closedSize(box) }));
  const area = sized.reduce((sum, { width, height }) => sum + (width + gap.across) * (height + gap.across), 0);
  const limit = Math.max(above.width, Math.sqrt(area * 3));
  const rects = new Map(draft.rects);
  let y = draft.rects.size ? bottom(above) + gap.along * 0.7 : 0;
  while (sized.length) {
    const row = sized.splice(0, 1);
    const width = () => row.reduce((sum, box) => sum + box.width + gap.across, -gap.across);
    while (sized[0] && width() + gap.across + sized[0].width <= limit) row.push(...sized.splice(0, 1));
    const height = Math.max(...row.map((box) => box.height));
    let x = draft.rects.size ? above.x + (above.width - width()) / 2 : 0;
    for (const { id, ...size } of row) {
      rects.set(id, { x, y: y + (height - size.height) / 2, ...size });
      x += size.width + gap.across;
    }
    y += height + gap.across;
  }
  return { ...draft, rects };
}
