// The recorded facts, kept in step with the live graph.

import { create } from "zustand";
import { get } from "../../api/daemon";
import type { ListedFact } from "../../api/types";
import { persistently } from "../../state/failures";
import { getState, watch } from "../../state/store";

export const SHOW_FACTS = "show the recorded facts";

export const useFacts = create(() => ({ all: [] as ListedFact[] }));

export const reloadFacts = persistently(SHOW_FACTS, async () => {
  if (getState().status?.policy.read_source === false) return useFacts.setState({ all: [] });
  const all = await get<ListedFact[]>("/api/ask/facts");
  if (JSON.stringify(all) !== JSON.stringify(useFacts.getState().all)) useFacts.setState({ all });
});

export function followFacts() {
  watch((state) => [state.liveRevision, state.epoch, state.connection, state.status?.policy.read_source], reloadFacts);
}
