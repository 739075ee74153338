// The kinds that are never parsed, only recorded.

import {
  ArrowRightLeft,
  CircleUser,
  Diamond,
  Eye,
  Hourglass,
  Plug,
  Route,
  ShieldCheck,
  Sparkles,
  SquareDashed,
  StickyNote,
  TriangleAlert,
  Zap,
} from "lucide-react";

export const RECORDED_ICONS = {
  boundary: SquareDashed,
  capability: Sparkles,
  actor: CircleUser,
  entity: Diamond,
  transition: ArrowRightLeft,
  dependency: Plug,
  side_effect: Zap,
  async_process: Hourglass,
  invariant: ShieldCheck,
  failure_point: TriangleAlert,
  note: StickyNote,
  flow: Route,
  perspective: Eye,
};

export type RecordedKind = keyof typeof RECORDED_ICONS;

export const forRecordedKinds = <T>(make: (kind: RecordedKind) => T) =>
  Object.fromEntries(Object.keys(RECORDED_ICONS).map((kind) => [kind, make(kind as RecordedKind)])) as Record<
    RecordedKind,
    T
  >;
