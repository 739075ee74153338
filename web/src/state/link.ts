// The view as the address's fragment, so that a link, a reload and the back button all lead to the same picture.

import type { Relation } from "../api/types";
import { reveal } from "./actions";
import { usePreferences } from "./preferences";
import { getState, HOME, setState, type View, watch } from "./store";

const SWITCHES = ["files", "tests", "packages", "tentative", "development"] as const;

function toFragment(view: View): string {
  const params = new URLSearchParams();
  for (const name of SWITCHES) if (view.lens[name] !== HOME.lens[name]) params.set(name, view.lens[name] ? "1" : "0");
  for (const relation of view.lens.hidden_relations) params.append("hide", relation);
  if (view.lens.perspective) params.set("perspective", view.lens.perspective);
  for (const id of view.focus) params.append("in", id);
  for (const id of view.expanded?.length === 0 ? [""] : (view.expanded ?? [])) params.append("open", id);
  if (view.selected) params.set("select", view.selected);
  if (view.revision !== null) params.set("revision", String(view.revision));
  if (view.since) params.set("since", view.since);
  return `#${params.toString().replace(/%2F|%3A/g, decodeURIComponent)}`;
}

function toView(params: URLSearchParams): View {
  const hidden = params.getAll("hide") as Relation[];
  const lens = { ...HOME.lens, hidden_relations: hidden, perspective: params.get("perspective") ?? "" };
  for (const name of SWITCHES) if (params.has(name)) lens[name] = params.get(name) === "1";
  const revision = params.get("revision") ?? "";
  return {
    lens,
    focus: params.getAll("in"),
    expanded: params.has("open") ? params.getAll("open").filter(Boolean) : null,
    selected: params.get("select"),
    revision: /^\d+$/.test(revision) ? Number(revision) : null,
    since: params.get("since"),
  };
}

/** What another worktree's map takes over from this one. It has a port, and so stored preferences, of its own. */
export function carriedOver(): string {
  const view = toFragment({ ...getState().view, selected: null, revision: null, since: null }).slice(1);
  return `${view}&${new URLSearchParams({ preferences: JSON.stringify(usePreferences.getState()) })}`;
}

/** Returns what the address held at first, such as a one-use token. */
export function followLinks(): URLSearchParams {
  let pendingNode: string | null = null;
  let place = "";
  const placeOf = (view: View) => JSON.stringify([view.lens.files, view.focus]);

  function revealPending() {
    if (!pendingNode || !getState().isSettled) return;
    reveal(pendingNode);
    pendingNode = null;
  }

  function read() {
    const params = new URLSearchParams(location.hash.slice(1));
    const view = toView(params);
    place = placeOf(view);
    setState({ view, aim: { box: null } });
    pendingNode = params.get("node");
    revealPending();
    return params;
  }

  function write() {
    const { view } = getState();
    if (placeOf(view) === place) history.replaceState(null, "", toFragment(view));
    else history.pushState(null, "", toFragment(view));
    place = placeOf(view);
  }

  const first = read();
  write();
  watch((state) => [state.view], write);
  watch((state) => [state.isSettled], revealPending);
  addEventListener("popstate", () => (/[#&]token=/.test(location.hash) ? location.reload() : read()));
  return first;
}
