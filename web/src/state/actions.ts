// What the user can do to the view.

import { isLive, source } from "../api/source";
import type { Box, ViewFilter } from "../api/types";
import { features } from "./features";
import { momentOf } from "./moment";
import { getState, report, setState, setView } from "./store";

export function select(id: string | null) {
  setView({ selected: id }, id ? { panel: null } : {});
}

export function togglePanel(id: string) {
  setView({ selected: null }, { panel: getState().panel === id ? null : id });
}

export function fitAll() {
  setState({ aim: { box: null } });
}

function openBoxes(): string[] {
  const { view, picture } = getState();
  return view.expanded ?? picture?.scene.boxes.filter((box) => box.open).map((box) => box.id) ?? [];
}

export function toggle(box: Box) {
  if (box.id === getState().view.focus.at(-1)) return goUp();
  if (!box.expandable) return;
  if (!isLive || box.outside) return enter(box);
  // A boundary is open until it is closed, so that a new one hides nothing.
  const entry = box.kind === "boundary" ? `!${box.id}` : box.id;
  const others = openBoxes().filter((id) => id !== entry);
  setView({ expanded: box.open === (entry === box.id) ? others : [...others, entry] }, { aim: { box: box.id } });
}

/** The boxes from the outermost down to this one. */
async function trailTo(box: Box): Promise<string[]> {
  const state = getState();
  const { view, picture } = state;
  if (box.outside && box.node) {
    const trails = (await source.trails([box.node], view.lens, momentOf(state)))[box.node] ?? [];
    return trails.find((trail) => trail.boxes.at(-1) === box.id)?.boxes ?? view.focus;
  }
  const trail = [];
  for (let id: string | null = box.id; id; id = picture?.boxes.get(id)?.parent ?? null) trail.unshift(id);
  return [...view.focus.slice(0, -1), ...trail];
}

export function enter(box: Box) {
  if (box.expandable) trailTo(box).then(focusOn, report);
}

export function focusOn(focus: string[]) {
  setView({ focus, expanded: null, selected: null }, { aim: { box: null } });
}

export function goUp() {
  const { focus } = getState().view;
  if (focus.length) focusOn(focus.slice(0, -1));
}

export function setLens(change: Partial<ViewFilter>) {
  const lens = { ...getState().view.lens, ...change };
  if ("files" in change || "perspective" in change)
    setView({ lens, focus: [], expanded: null, selected: null }, { aim: { box: null } });
  else setView({ lens });
}

/** Goes to a node, in the Files view if the present one has no box for it, and selects it. */
export async function reveal(node: string) {
  if (features.some((feature) => feature.reveals?.(node))) return;
  const state = getState();
  const shown = state.picture?.scene.boxes.find((box) => box.node === node);
  if (shown) return setView({ selected: shown.id }, { panel: null, aim: { box: shown.id } });
  const everything = {
    ...state.view.lens,
    tests: true,
    tentative: true,
    packages: node.startsWith("package:"),
    perspective: "",
  };
  try {
    const wider = [{ files: true }, { files: false }, { files: false, development: true }];
    for (const lens of [state.view.lens, ...wider.map((each) => ({ ...everything, ...each }))]) {
      const trail = (await source.trails([node], lens, momentOf(state)))[node]?.find((each) => each.is_exact)?.boxes;
      if (!trail) continue;
      const view = { lens, focus: trail.slice(0, -1), expanded: null, selected: trail.at(-1) };
      return setView(view, { panel: null, aim: { box: null } });
    }
    setState({ notice: `${node.replace(/^\w+:/, "")} has no box on the map.` });
  } catch (error) {
    report(error);
  }
}

/** Opens boxes in place until the last of a trail shows, leaving the focus only if the trail lies outside it. */
export function openAlong(trail: string[]) {
  const { focus } = getState().view;
  const stays = focus.every((id, depth) => trail[depth] === id);
  const expanded = [...new Set([...(stays ? openBoxes() : []), ...trail.slice(0, -1)])].filter(
    (id) => !trail.some((step) => id === `!${step}`),
  );
  setView({ focus: stays ? focus : [], expanded }, { aim: { box: trail.at(-1) ?? null } });
}
