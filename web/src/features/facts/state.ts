// The recorded facts, kept in step with the live graph.

import { create } from "zustand";
import { get } from "../../api/daemon";
import type { Evidence } from "../../api/types";
import type { RecordedKind } from "../../notation/recorded";
import { getState, report, watch } from "../../state/store";

export interface Step {
  node: string;
  name: string;
  label: string;
  is_gone: boolean;
}

/** Mirrors `Standing` in graphlin/core/recorded/standing.py. */
export interface Fact {
  id: string;
  kind: RecordedKind | "relationship";
  title: string;
  description: string;
  confidence: string;
  provenance: "agent" | "person";
  recorded_by: string;
  stale: string | null;
  evidence: Evidence[];
  about: string[];
  steps: Step[];
}

export const useFacts = create(() => ({ all: [] as Fact[], problem: null as string | null }));

let isAsking = false;
let isDue = false;

async function ask() {
  isDue = isAsking;
  if (isAsking || getState().connection !== "connected") return;
  isAsking = true;
  await get<Fact[]>("/api/ask/facts").then(
    (all) => {
      const isSame = JSON.stringify(all) === JSON.stringify(useFacts.getState().all);
      useFacts.setState(isSame ? { problem: null } : { all, problem: null });
    },
    (error) => (error.status === 400 ? useFacts.setState({ all: [], problem: error.message }) : report(error)),
  );
  isAsking = false;
  if (isDue) ask();
}

export function followFacts() {
  watch((state) => [state.liveRevision, state.epoch, state.connection], ask);
}
