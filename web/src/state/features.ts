// How features plug in. A feature is a folder in `features/` whose index.tsx exports a `Feature`.

import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Arrow, Box } from "../api/types";
import type { Picture } from "../layout/arrange";
import type { State } from "./store";

export interface Baseline {
  id: string;
  /** Completes "Changes since …". */
  label: string;
  /** Sent to the daemon, where `workspace/viewing.py` turns it into a graph. */
  params: Record<string, string | number>;
  /** Shown beside the label while this is the baseline, to choose among others of its sort. */
  Field?: ComponentType;
}

export interface Shortcut {
  keys: string[];
  does: string;
  run(key: string): void;
}

export interface Feature {
  /** Lower comes first wherever several features share a place. */
  order: number;
  /** Whether it also works in an exported page, which has no daemon. */
  offline?: boolean;
  start?(): void;
  /** In the top bar. */
  Tool?: ComponentType;
  /** Over the top of the map. */
  Banner?: ComponentType;
  /** Drawn on the map, in its coordinates, and left out of saved pictures. */
  Layer?: ComponentType<{ picture: Picture }>;
  /** In the bar below the map. */
  Control?: ComponentType;
  /** Below that bar. */
  Dock?: ComponentType;
  /** At the side, opened by `togglePanel(id)`. With an icon it gets a button in the top bar. */
  panel?: { id: string; title: string; icon?: LucideIcon; Body: ComponentType };
  /** In the inspector, for the selected box or arrow. */
  Section?: ComponentType<{ box?: Box; arrow?: Arrow }>;
  baselines?(state: State): Baseline[];
  /** Goes to a node that has no box. False if the node is not its concern. */
  reveals?(node: string): boolean;
  shortcuts?: Shortcut[];
}

/** The features in use. `main.tsx` fills it at start-up, so that no lower floor imports a feature. */
export const features: (Feature & { name: string })[] = [];
