// An outline and an icon for each kind, so that a kind can be told without its colour.

import {
  AppWindow,
  Box,
  Clock,
  Database,
  Ellipsis,
  Equal,
  FileCode,
  Folder,
  Globe,
  Layers,
  type LucideIcon,
  Package,
  PanelTop,
  Radio,
  Server,
  Signpost,
  SquareFunction,
  Table2,
  Terminal,
} from "lucide-react";
import type { Kind } from "../api/types";
import { forRecordedKinds, RECORDED_ICONS } from "./recorded";

interface Shape {
  icon: LucideIcon;
  outline(w: number, h: number): string;
  /** Lines drawn over the body. */
  trim?(w: number, h: number): string;
}

function box(w: number, h: number, r: number, x = 0, y = 0): string {
  const corner = (dx: number, dy: number) => `a${r} ${r} 0 0 1 ${dx * r} ${dy * r}`;
  const [across, down] = [w - 2 * r, h - 2 * r];
  return `M${x + r} ${y}h${across}${corner(1, 1)}v${down}${corner(-1, 1)}h${-across}${corner(-1, -1)}v${-down}${corner(1, -1)}z`;
}

const entryPoint = (w: number, h: number) => `M0 4q0-4 4-4H${w - 12}l12 ${h / 2}l-12 ${h / 2}H4q-4 0-4-4z`;

export const frameOutline = (w: number, h: number) => box(w, h, 14);

export const SHAPES: Record<Kind, Shape> = {
  ...forRecordedKinds<Shape>((kind) => ({
    icon: RECORDED_ICONS[kind],
    outline: (w, h) => `M0 14q0-14 14-14H${w}V${h - 14}q0 14-14 14H0z`,
  })),
  service: { icon: Server, outline: (w, h) => box(w, h, 10) },
  client: {
    icon: AppWindow,
    outline: (w, h) => box(w, h, 8),
    trim: (w) => `M0 17h${w}${[10, 19, 28].map((x) => `M${x} 8.5a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0`).join("")}`,
  },
  datastore: {
    icon: Database,
    outline: (w, h) => `M0 11a${w / 2} 11 0 0 1 ${w} 0v${h - 22}a${w / 2} 11 0 0 1 ${-w} 0z`,
    trim: (w) => `M0 11a${w / 2} 11 0 0 0 ${w} 0`,
  },
  queue: {
    icon: Layers,
    outline: (w, h) => `M11 0h${w - 22}a11 ${h / 2} 0 0 1 0 ${h}h${22 - w}a11 ${h / 2} 0 0 1 0 ${-h}z`,
    trim: (w, h) => `M${w - 11} 0a11 ${h / 2} 0 0 0 0 ${h}`,
  },
  external: { icon: Globe, outline: (w, h) => `M16 0h${w - 32}l16 ${h / 2}l-16 ${h / 2}H16L0 ${h / 2}z` },
  folder: {
    icon: Folder,
    outline: (w, h) => `M0 5q0-5 5-5h34q3 0 5 2l4 4H${w - 7}q7 0 7 7V${h - 7}q0 7-7 7H7q-7 0-7-7z`,
  },
  module: {
    icon: FileCode,
    outline: (w, h) => `M0 4q0-4 4-4H${w - 11}l11 11V${h - 4}q0 4-4 4H4q-4 0-4-4z`,
    trim: (w) => `M${w - 11} 0v11h11`,
  },
  class: { icon: Box, outline: (w, h) => box(w, h, 2), trim: (_, h) => `M4 0v${h}` },
  function: { icon: SquareFunction, outline: (w, h) => box(w, h, h / 2) },
  constant: { icon: Equal, outline: (w, h) => box(w, h, 6) },
  package: { icon: Package, outline: (w, h) => `M7 0H${w - 7}l7 7V${h - 7}l-7 7H7l-7-7V7z` },
  route: { icon: Signpost, outline: entryPoint },
  page: { icon: PanelTop, outline: entryPoint },
  job: { icon: Clock, outline: entryPoint },
  command: { icon: Terminal, outline: entryPoint },
  table: { icon: Table2, outline: (w, h) => box(w, h, 3), trim: (w) => `M0 9h${w}M${w / 3} 0v9M${(2 * w) / 3} 0v9` },
  topic: { icon: Radio, outline: (w, h) => `M10 0H${w}l-10 ${h}H0z` },
  more: { icon: Ellipsis, outline: (w, h) => box(w, h - 5, 6, 0, 0), trim: (w, h) => `M8 ${h - 1}H${w - 8}` },
};
