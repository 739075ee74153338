// The daemon's JSON. Each type mirrors a class in graphlin/model or graphlin/core/views.

import type { RecordedKind } from "../map/recorded";

export type Kind =
  | RecordedKind
  | "service"
  | "datastore"
  | "queue"
  | "client"
  | "external"
  | "folder"
  | "module"
  | "class"
  | "function"
  | "package"
  | "route"
  | "table"
  | "topic"
  | "more";
export type Basis = "parsed" | "configured" | "person" | "classified" | "agent";
export type Change = "added" | "removed" | "modified";
export const RELATIONS = ["calls", "reads", "writes", "publishes", "consumes", "depends_on", "extends"] as const;

export interface Lens {
  files: boolean;
  tests: boolean;
  packages: boolean;
  tentative: boolean;
  hidden_relations: string[];
  perspective: string;
}

export interface Viewpoint {
  lens: Lens;
  focus: string[];
  expanded: string[] | null;
}

/** Which graph to look at, and which to compare it with. A null revision is the live one. */
export interface Moment {
  revision: number | null;
  baseline: Record<string, string | number> | null;
}

export interface Provenance {
  basis: Basis;
  stale: boolean;
  tentative: boolean;
}

export interface Box extends Provenance {
  id: string;
  node: string | null;
  kind: Kind;
  name: string;
  summary: string;
  parent: string | null;
  path: string | null;
  details: Record<string, string>;
  expandable: boolean;
  open: boolean;
  outside: boolean;
  change: Change | null;
  changes_inside: Partial<Record<Change, number>>;
}

export interface Arrow extends Provenance {
  id: string;
  source: string;
  target: string;
  label: string;
  count: number;
  relations: Record<string, number>;
  edges: string[];
  strong: boolean;
  is_sum: boolean;
  change: Change | null;
}

export interface Scene {
  revision: number;
  focus: { id: string; name: string }[];
  boxes: Box[];
  arrows: Arrow[];
  is_library: boolean;
  neighbours_left_out: number;
}

export interface Evidence {
  path: string;
  start_line: number | null;
  end_line: number | null;
  hash: string | null;
  basis: Basis;
}

export interface Claim {
  id: string;
  evidence: Evidence[];
  validity: "current" | "stale";
  classification: "accepted" | "tentative";
  details: Record<string, string>;
}

export interface Mention {
  id: string;
  kind: Kind;
  name: string;
  path: string | null;
}

export interface Link {
  edge: Claim & { relation: string };
  source: Mention;
  target: Mention;
}

export interface Inspection {
  node: Claim & Mention;
  evidence_count: number;
  incoming: Link[];
  incoming_count: number;
  outgoing: Link[];
  outgoing_count: number;
}

export interface Excerpt {
  state: "current" | "moved" | "kept" | "changed" | "missing" | "hidden";
  start_line: number | null;
  end_line: number | null;
  first_line: number | null;
  lines: string[];
}

/** For each node, every chain of boxes that leads down to it. */
export type Trails = Record<string, { boxes: string[]; is_exact: boolean }[]>;

export interface Status {
  project: string;
  root: string;
  revision: number;
  idle: boolean;
  progress: { stage: string; done: number; total: number } | null;
  problem: string | null;
  watching: boolean;
  policy: Record<string, boolean>;
  coverage: {
    files: number;
    skipped: Record<string, number>;
    unparsed: Record<string, number>;
    damaged: number;
    unavailable: number;
    unresolved_imports: number;
    unresolved_calls: number;
  };
  nodes: number;
  edges: number;
}

interface Span {
  id: string;
  started_at: number;
  ended_at: number | null;
  base_revision: number;
}

export interface Agent extends Span {
  host: string;
  session: string;
  label: string;
  parent: string | null;
}

export interface Turn extends Span {
  agent: string;
}

export interface Call extends Span {
  agent: string;
  turn: string | null;
  tool: string;
  category: "read" | "edit" | "search" | "shell" | "other";
  paths: string[];
  outcome: "pending" | "succeeded" | "failed" | "denied" | "interrupted" | "unresolved";
  revisions: number[];
}

export interface Activity {
  agents: Agent[];
  turns: Turn[];
  calls: Call[];
  unknown_events: number;
  dropped_events: number;
}

export interface Spot {
  x: number;
  y: number;
  pinned?: boolean;
  /** The box was absent when its level was last arranged, so another may have taken its place. */
  away?: boolean;
}

/** Where the boxes of one level lie, relative to the box that holds them. */
export interface Arrangement {
  /** With every box closed. */
  home: Record<string, Spot>;
  /** With the boxes that `signature` names open. */
  opened?: { signature: string; spots: Record<string, Spot> };
}
