// How much room each box and label takes. The map draws with the same figures.

import type { Arrow, Box, Kind } from "../api/types";
import { caveatsOf } from "../notation/caveats";
import { forRecordedKinds } from "../notation/recorded";
import { technologyOf } from "../notation/technology";
import type { Rect, Size } from "./geometry";
import { abridged, type Font, textWidth } from "./text";

const PART_KINDS: Kind[] = ["service", "client", "datastore", "queue", "external"];
export const isPart = (box: Box) => PART_KINDS.includes(box.kind);

export const FRAME = { side: 26, top: 56, bottom: 26, header: 38 };
export const FRAME_TYPE: Font = { fontSize: 15, fontWeight: 620 };
export const SUBTITLE_TYPE: Font = { fontSize: 12, fontWeight: 450 };
export const LABEL_TYPE: Font = { fontSize: 12, fontWeight: 500 };

interface Metrics {
  type: Font;
  minWidth: number;
  height: number;
  icon: number;
  /** The padding on each side of the icon and text. */
  inset: number;
  /** How far the shape pushes its contents down. */
  drop: number;
}

const PART: Metrics = {
  type: { fontSize: 16, fontWeight: 600 },
  minWidth: 168,
  height: 72,
  icon: 26,
  inset: 16,
  drop: 0,
};
const CODE: Metrics = {
  type: { fontSize: 14, fontWeight: 520 },
  minWidth: 96,
  height: 40,
  icon: 16,
  inset: 12,
  drop: 0,
};
const ENTRY_POINT = { ...CODE, height: 36, inset: 16 };
const METRICS: Partial<Record<Kind, Metrics>> = {
  ...forRecordedKinds(() => ({ ...CODE, minWidth: 168, height: 58, icon: 20, inset: 14, drop: 2 })),
  service: PART,
  client: { ...PART, height: 82, drop: 8 },
  datastore: { ...PART, height: 92, drop: 8 },
  queue: { ...PART, inset: 28 },
  external: { ...PART, type: { fontSize: 15, fontWeight: 560 }, inset: 24, height: 64, icon: 22 },
  folder: { ...CODE, type: { fontSize: 15, fontWeight: 600 }, minWidth: 128, height: 62, icon: 0, inset: 14, drop: 4 },
  function: { ...CODE, height: 36, inset: 14 },
  constant: { ...CODE, height: 36, inset: 14 },
  route: ENTRY_POINT,
  page: ENTRY_POINT,
  job: ENTRY_POINT,
  command: ENTRY_POINT,
  topic: { ...CODE, inset: 18 },
  table: { ...CODE, height: 46, drop: 4 },
};

export const metricsOf = (box: Box) => METRICS[box.kind] ?? CODE;
export const titleOf = (box: Box) => abridged(box.details.vendor ?? box.name);

export function subtitleOf(box: Box): string {
  if (!isPart(box)) return box.summary;
  const remark = [...(box.details.role === "development" ? ["development"] : []), ...caveatsOf(box)].join(", ");
  return [abridged(technologyOf(box).name, 22), remark || box.summary].filter(Boolean).join(" · ");
}

/** The width of a box's icon and text together. */
export function contentWidth(box: Box): number {
  const { type, icon } = metricsOf(box);
  return (icon && icon * 1.4) + Math.max(textWidth(titleOf(box), type), textWidth(subtitleOf(box), SUBTITLE_TYPE));
}

export function closedSize(box: Box): Size {
  const { minWidth, height, inset } = metricsOf(box);
  return { width: Math.max(minWidth, Math.ceil((contentWidth(box) + 2 * inset) / 8) * 8), height };
}

/** The rectangle that the icon and title of an open box take. */
export function headingOf(box: Box, rect: Rect): Rect {
  return { x: rect.x + 8, y: rect.y + 6, width: textWidth(titleOf(box), FRAME_TYPE) + 38, height: FRAME.header - 10 };
}

// Made at load, since the first use of a locale takes tens of milliseconds.
const NUMBER = new Intl.NumberFormat("en");

export const countOf = (arrow: Arrow) => (arrow.count > 1 ? `×${NUMBER.format(arrow.count)}` : "");

export function labelSize(arrow: Arrow): Size {
  const text = `${abridged(arrow.label, 32)} ${countOf(arrow)}`.trim();
  return { width: textWidth(text, LABEL_TYPE) + 12, height: 19 };
}
