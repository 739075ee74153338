import { create } from "zustand";
import { get } from "../../api/daemon";
import type { History, RevisionRecord } from "../../api/types";
import { persistently } from "../../state/failures";
import { getState, setView, watch } from "../../state/store";

const STEP_MS = 700;
/** A long history is fetched less often. */
const HISTORY_DELAY_MS = 200;

export const useReplay = create(() => ({ oldest: 0, revisions: [] as RevisionRecord[], isPlaying: false }));

/** Revision 0 is the empty graph. */
export const firstRevision = () => Math.min(Math.max(1, useReplay.getState().oldest), getState().liveRevision);

export function goTo(revision: number | null) {
  useReplay.setState({ isPlaying: false });
  setView({ revision });
}

export function stepBy(count: number) {
  const { view, liveRevision } = getState();
  goTo(Math.max(firstRevision(), Math.min(liveRevision, (view.revision ?? liveRevision) + count)));
}

/** Live pauses where it is; paused plays on; playing pauses. */
export function playOrPause() {
  const { view, liveRevision } = getState();
  if (view.revision === null) goTo(liveRevision);
  else if (view.revision >= liveRevision) goTo(null);
  else useReplay.setState(({ isPlaying }) => ({ isPlaying: !isPlaying }));
}

function advance() {
  const { view, liveRevision, isSettled } = getState();
  if (!isSettled) return;
  if (view.revision === null || view.revision >= liveRevision) goTo(null);
  else setView({ revision: view.revision + 1 });
}

export function startReplay() {
  let ticking = 0;
  useReplay.subscribe(({ isPlaying }, before) => {
    if (isPlaying === before.isPlaying) return;
    clearInterval(ticking);
    if (isPlaying) ticking = setInterval(advance, STEP_MS);
  });

  let isDue = false;
  const loadHistory = persistently("show the history", async () => {
    const { oldest, revisions } = await get<History>("/api/ask/history");
    useReplay.setState({ oldest, revisions });
  });
  function loadWhenDue() {
    isDue = false;
    loadHistory();
  }
  watch(
    (state) => [state.liveRevision, state.epoch],
    () => {
      if (!isDue) setTimeout(loadWhenDue, HISTORY_DELAY_MS + useReplay.getState().revisions.length / 10);
      isDue = true;
    },
  );
}
