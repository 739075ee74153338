import { create } from "zustand";
import { get, post } from "../../api/daemon";
import type { TaskList, TaskOutcome } from "../../api/types";
import { persistently } from "../../state/failures";
import { report } from "../../state/store";

/** An answer looks at every file, so a burst of edits gets one, and a rest follows. */
const REST_MS = 400;
/** Some browsers give up on a request after a minute. */
const WAIT_FOR_CHECKS_S = 25;

export const SHOW_TASKS = "show the tasks";

export const useBoard = create<TaskList>(() => ({ tasks: [], earlier: 0, checks: [] }));

export const reload = persistently(
  SHOW_TASKS,
  async () => useBoard.setState(await get<TaskList>("/api/ask/tasks")),
  REST_MS,
);

export async function act(action: string, request: object): Promise<TaskOutcome | undefined> {
  const body = { action, by: { name: "viewer" }, confirmed: true, wait_s: WAIT_FOR_CHECKS_S, ...request };
  const outcome = await post<TaskOutcome>("/api/act/task", body).catch((error) => void report(error));
  reload();
  return outcome?.pending ? act(action, request) : outcome;
}
