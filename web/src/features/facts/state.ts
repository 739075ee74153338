// The recorded facts, kept in step with the live graph.

import { create } from "zustand";
import { get } from "../../api/daemon";
import type { ListedFact } from "../../api/types";
import { getState, report, watch } from "../../state/store";

export const useFacts = create(() => ({ all: [] as ListedFact[], problem: null as string | null }));

let isAsking = false;
let isDue = false;

export async function reloadFacts() {
  isDue = isAsking;
  if (isAsking || getState().connection !== "connected") return;
  isAsking = true;
  await get<ListedFact[]>("/api/ask/facts").then(
    (all) => {
      const isSame = JSON.stringify(all) === JSON.stringify(useFacts.getState().all);
      useFacts.setState(isSame ? { problem: null } : { all, problem: null });
    },
    (error) => (error.status === 400 ? useFacts.setState({ all: [], problem: error.message }) : report(error)),
  );
  isAsking = false;
  if (isDue) reloadFacts();
}

export function followFacts() {
  watch((state) => [state.liveRevision, state.epoch, state.connection], reloadFacts);
}
