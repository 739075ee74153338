// The daemon's JSON, whose types are generated, and the few types that the viewer builds on them.

import type { Box, BoxPath, ViewRequest } from "./generated";

export type * from "./generated";

export const RELATIONS = ["calls", "reads", "writes", "publishes", "consumes", "depends_on", "extends"] as const;

/** Which graph to look at, and which to compare it with. A null revision is the live one. */
export type Moment = Pick<ViewRequest, "revision" | "baseline">;

export type Provenance = Pick<Box, "basis" | "stale" | "tentative">;

/** For each node, every chain of boxes that leads down to it. */
export type Trails = Record<string, BoxPath[]>;

/** What a box can stand for: a node's kind, or `more` for what a crowded level has no room for. */
export type Kind = Box["kind"];
