import { create } from "zustand";
import { get, post } from "../../api/daemon";
import type { TaskList, TaskOutcome } from "../../api/types";
import { getState, report } from "../../state/store";

const REST_MS = 400;

export const useBoard = create<TaskList & { problem: string | null }>(() => ({
  tasks: [],
  earlier: 0,
  checks: [],
  problem: null,
}));

let isAsking = false;
let isDue = false;

/** An answer looks at every file, so a burst of edits gets one, and a rest follows. */
export async function reload() {
  isDue = isAsking;
  if (isAsking || getState().connection !== "connected") return;
  isAsking = true;
  await get<TaskList>("/api/ask/tasks").then(
    (board) => useBoard.setState({ ...board, problem: null }),
    (error) => useBoard.setState({ problem: error.message }),
  );
  setTimeout(() => {
    isAsking = false;
    if (isDue) reload();
  }, REST_MS);
}

export function act(action: string, request: object): Promise<TaskOutcome | undefined> {
  return post<TaskOutcome>("/api/act/task", { action, by: { name: "viewer" }, confirmed: true, ...request })
    .catch((error) => void report(error))
    .finally(reload);
}
