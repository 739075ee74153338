// All that the viewer knows. Components read it; only the functions in this folder and in features write it.

import { create } from "zustand";
import { Refusal } from "../api/daemon";
import { embedded } from "../api/embedded";
import type { Activity, DaemonStatus, ListedWorktree, ViewFilter } from "../api/types";
import type { Picture } from "../layout/arrange";

/** What the user chose to look at. A deep link holds exactly this. */
export interface View {
  lens: ViewFilter;
  focus: string[];
  expanded: string[] | null;
  /** A box or an arrow. */
  selected: string | null;
  /** Null while live. */
  revision: number | null;
  /** The id of the baseline that changes are shown against. */
  since: string | null;
}

/** How a feature makes a box or an arrow stand out. */
export interface Mark {
  tone?: "danger" | "warning" | "accent";
  badge?: string;
  /** Becomes `data-*` attributes. */
  data?: Record<string, string | undefined>;
}

/** `gone` means that the project's folder has been moved or deleted. */
export type Connection = "connecting" | "connected" | "lost" | "signed-out" | "gone";

export interface State {
  view: View;
  picture: Picture | null;
  /** False from a change of view until its picture is drawn. */
  isSettled: boolean;
  isDragging: boolean;
  showsAllArrows: boolean;
  /** What the camera should bring into sight once the picture is settled: a box, or everything. */
  aim: { box: string | null } | null;
  /** By feature, then by box or arrow. */
  marks: Record<string, Record<string, Mark>>;
  panel: string | null;
  notice: string | null;
  /** What the page keeps trying to do, and why it cannot. */
  failures: Record<string, { purpose: string; cause: string }>;
  connection: Connection;
  /** Rises with each connection, after which everything is asked for again. */
  epoch: number;
  status: DaemonStatus | null;
  liveRevision: number;
  activity: Activity;
  /** Empty unless the repository has another worktree. */
  worktrees: ListedWorktree[];
}

export const HOME: View = {
  lens: {
    files: false,
    tests: true,
    packages: false,
    tentative: true,
    development: false,
    hidden_relations: [],
    perspective: "",
  },
  focus: [],
  expanded: null,
  selected: null,
  revision: null,
  since: null,
};

export const useStore = create<State>(() => ({
  view: HOME,
  picture: null,
  isSettled: false,
  isDragging: false,
  showsAllArrows: false,
  aim: { box: null },
  marks: {},
  panel: null,
  notice: null,
  failures: {},
  connection: embedded ? "connected" : "connecting",
  epoch: 0,
  status: null,
  liveRevision: 0,
  activity: { agents: [], turns: [], calls: [], unknown_events: 0, dropped_events: 0, trimmed_calls: 0 },
  worktrees: [],
}));

export const { getState, setState } = useStore;

export function setView(change: Partial<View>, rest: Partial<State> = {}) {
  setState((state) => ({ ...rest, view: { ...state.view, ...change } }));
}

export function setMarks(feature: string, marks: Record<string, Mark>) {
  if (JSON.stringify(getState().marks[feature] ?? {}) === JSON.stringify(marks)) return;
  setState((state) => ({ marks: { ...state.marks, [feature]: marks } }));
}

/** Calls `react` whenever one of the picked values is replaced. */
export function watch(pick: (state: State) => unknown[], react: () => void) {
  let last = pick(getState());
  useStore.subscribe(() => {
    const next = pick(getState());
    if (next.every((value, index) => Object.is(value, last[index]))) return;
    last = next;
    react();
  });
}

export function showsSource({ status }: State): boolean {
  return !status || (status.policy.read_source && status.policy.display_evidence);
}

/** What to say of an error. A lost connection and a folder that has gone have banners of their own, and get null. */
export function causeOf(error: unknown): string | null {
  if (error instanceof Refusal && error.status === 410) return null;
  if (error instanceof TypeError && /fetch|load failed/i.test(error.message))
    return getState().connection === "connected" ? "The daemon did not answer" : null;
  return error instanceof Error ? error.message : String(error);
}

/** Shows why something that the user asked for has failed, until they dismiss it. */
export function report(error: unknown) {
  const notice = causeOf(error);
  if (notice) setState({ notice });
}
