// An exported page carries the answers that the daemon would give, one scene for each box that can be entered.

import type { Source } from "./source";
import type { Excerpt, PageData, Scene, Trails, ViewFilter } from "./types";

export const embedded: PageData | null = JSON.parse(document.getElementById("graphlin-data")?.textContent ?? "null");

const WITHHELD: Excerpt = { state: "hidden", path: "", start_line: null, end_line: null, first_line: null, lines: [] };

function trailsIn(scenes: Record<string, Scene>): Trails {
  const trails: Trails = {};
  for (const scene of Object.values(scenes)) {
    const outer = scene.focus.map((crumb) => crumb.id);
    for (const box of scene.boxes) {
      const isDirectlyInFocus = box.parent === (outer.at(-1) ?? null);
      if (box.node && isDirectlyInFocus) trails[box.node] ??= [{ boxes: [...outer, box.id], is_exact: true }];
    }
  }
  return trails;
}

export function embeddedSource(data: PageData): Source {
  const scenesOf = (lens: ViewFilter) => (lens.files && data.scenes.files) || data.scenes.system || {};
  return {
    async scene({ lens, focus }) {
      const scenes = scenesOf(lens);
      const scene = ["", ...focus].map((id) => scenes[id]).findLast(Boolean) as Scene;
      return { ...scene, boxes: scene.boxes.map((box) => ({ ...box, expandable: box.id in scenes })) };
    },
    trails: async (_, lens) => trailsIn(scenesOf(lens)),
    async search(text) {
      const nodes = Object.values(data.nodes).map(({ node }) => node);
      const hits = nodes.filter((node) => node.name.toLowerCase().includes(text.toLowerCase()));
      return hits.sort((a, b) => a.name.length - b.name.length).slice(0, 30);
    },
    node: async (id) => data.nodes[id] ?? null,
    edges: async (ids) => ids.flatMap((id) => data.edges[id] ?? []),
    excerpt: async ({ path, start_line, end_line }) => data.excerpts[`${path}:${start_line}:${end_line}`] ?? WITHHELD,
    arrangements: async () => data.arrangements,
    keep: async () => null,
  };
}
