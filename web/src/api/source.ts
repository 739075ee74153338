// Where the map comes from: the daemon, or the data inside an exported page.

import { get, post } from "./daemon";
import { embedded, embeddedSource } from "./embedded";
import type {
  Arrangement,
  Evidence,
  Excerpt,
  InspectedEdge,
  Inspection,
  Moment,
  NodeLabel,
  Scene,
  Trails,
  ViewFilter,
  Viewpoint,
} from "./types";

export interface Source {
  scene(viewpoint: Viewpoint, moment: Moment): Promise<Scene>;
  trails(nodes: string[], lens: ViewFilter, moment: Moment): Promise<Trails>;
  search(text: string, moment: Moment): Promise<NodeLabel[]>;
  node(id: string, moment: Moment): Promise<Inspection | null>;
  edges(ids: string[], moment: Moment): Promise<InspectedEdge[]>;
  excerpt(evidence: Evidence): Promise<Excerpt>;
  arrangements(): Promise<Record<string, Arrangement>>;
  /** Only the pins of the `moved` boxes change, so that one that another worktree set meanwhile stays. */
  keep(arrangements: Record<string, Arrangement>, moved: string[]): Promise<unknown>;
}

const daemonSource: Source = {
  scene: (viewpoint, moment) => post("/api/view/scene", { viewpoint, ...moment }),
  trails: (ids, lens, moment) => post("/api/view/trails", { ids, viewpoint: { lens }, ...moment }),
  search: (text, moment) => post("/api/view/search", { text, ...moment }),
  node: (id, moment) => post("/api/view/node", { ids: [id], ...moment }),
  edges: (ids, moment) => post("/api/view/edges", { ids, ...moment }),
  excerpt: ({ basis: _, ...place }) => get("/api/ask/evidence", { ...place, context: 2 }),
  arrangements: () => get("/api/positions"),
  keep: (levels, moved) => post("/api/positions", { levels, moved }),
};

export const isLive = embedded === null;
export const source = embedded ? embeddedSource(embedded) : daemonSource;
