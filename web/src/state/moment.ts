import type { Moment } from "../api/types";
import { features } from "./features";
import type { State } from "./store";

export function baselineOf(state: State) {
  const { since } = state.view;
  if (!since) return undefined;
  return features.flatMap((feature) => feature.baselines?.(state) ?? []).find((baseline) => baseline.id === since);
}

export function momentOf(state: State): Moment {
  return { revision: state.view.revision, baseline: baselineOf(state)?.params ?? null };
}
