// Requests that the page makes by itself. One that fails shows its cause, and is made again until it succeeds.

import { causeOf, getState, type State, setState } from "./store";

export const RETRY_MS = 2000;
export const DRAW_MAP = "draw the map";

/** Whether the picture has stopped following the files, though the daemon answers. */
export function isStalled({ status, failures }: State): boolean {
  return Boolean(status?.problem || failures[DRAW_MAP]);
}

/** Shows that the page cannot do something, such as "show the tasks", until `clearFailure` is given the same key. */
export function setFailure(purpose: string, error: unknown, key = purpose) {
  const cause = causeOf(error);
  if (cause && getState().failures[key]?.cause !== cause)
    setState(({ failures }) => ({ failures: { ...failures, [key]: { purpose, cause } } }));
}

export function clearFailure(key: string) {
  const { [key]: cleared, ...failures } = getState().failures;
  if (cleared) setState({ failures });
}

/** Gives a function that does `work` while the daemon is connected. Calls during the work or its rest become one. */
export function persistently(purpose: string, work: () => Promise<unknown>, restMs = 0): () => Promise<void> {
  let isBusy = false;
  let isDue = false;
  let retry = 0;
  return async function run() {
    isDue = isBusy;
    if (isBusy || getState().connection !== "connected") return;
    isBusy = true;
    clearTimeout(retry);
    try {
      await work();
      clearFailure(purpose);
    } catch (error) {
      setFailure(purpose, error);
      retry = setTimeout(run, RETRY_MS);
    }
    if (restMs) await new Promise((resolve) => setTimeout(resolve, restMs));
    isBusy = false;
    if (isDue) run();
  };
}
