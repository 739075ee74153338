import { create } from "zustand";
import { get, post } from "../../api/daemon";
import { getState, report } from "../../state/store";

export interface Task {
  id: string;
  title: string;
  stage: string;
  open: boolean;
  roadmap_item: string | null;
  agents: string[];
  files: string[];
  /** How each check stands, by name. */
  checks: Record<string, string>;
  clashes: string[];
  moves: string[];
  receipts: { id: string; at: number; files: { path: string; before: string | null; after: string | null }[] }[];
  journal: { at: number; move: string; by: { name: string }; note: string }[];
}

export interface Check {
  name: string;
  command: string;
  is_redacted: boolean;
  digest: string;
  allowed: boolean;
}

export interface Ran {
  check: string;
  changed: string[];
  output: string[];
}

interface Board {
  tasks: Task[];
  earlier: number;
  checks: Check[];
  problem: string | null;
}

const REST_MS = 400;

export const useBoard = create<Board>(() => ({ tasks: [], earlier: 0, checks: [], problem: null }));

let isAsking = false;
let isDue = false;

/** An answer looks at every file, so a burst of edits gets one, and a rest follows. */
export async function reload() {
  isDue = isAsking;
  if (isAsking || getState().connection !== "connected") return;
  isAsking = true;
  await get<Board>("/api/ask/tasks").then(
    (board) => useBoard.setState({ ...board, problem: null }),
    (error) => useBoard.setState({ problem: error.message }),
  );
  setTimeout(() => {
    isAsking = false;
    if (isDue) reload();
  }, REST_MS);
}

export function act(action: string, request: object): Promise<{ ran?: Ran[] } | undefined> {
  return post<{ ran?: Ran[] }>("/api/act/task", { action, by: { name: "viewer" }, confirmed: true, ...request })
    .catch((error) => void report(error))
    .finally(reload);
}
