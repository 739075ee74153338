// Turns whereabouts into marks on whichever boxes are on show, and follows the latest call.

import { create } from "zustand";
import { source } from "../../api/source";
import type { ToolCall, Trails } from "../../api/types";
import type { Picture } from "../../layout/arrange";
import { openAlong } from "../../state/actions";
import { persistently } from "../../state/failures";
import { getState, type Mark, setMarks, watch } from "../../state/store";
import { clashes, current, type Presence, presences } from "./whereabouts";

export interface Marker {
  who: Presence;
  call: ToolCall;
  box: string;
}

export const useAgents = create(() => ({
  all: [] as Presence[],
  markers: [] as Marker[],
  isFollowing: false,
}));

const moduleAt = (path: string) => `module:${path}`;
let trails: Trails = {};
let asked = "";
let followed = "";

/** The innermost boxes on show that hold a file. */
export function boxesAround(picture: Picture, ways: Trails[string] | undefined): string[] {
  return (ways ?? []).flatMap((way) => way.boxes.findLast((id) => picture.boxes.has(id)) ?? []);
}

function mark() {
  const { picture, view } = getState();
  const { all } = useAgents.getState();
  const marks: Record<string, Mark> = {};
  const markers: Marker[] = [];
  const heat = new Map<string, number>();
  const note = (box: string, data: Mark["data"], rest: Mark = {}) => {
    marks[box] = { ...marks[box], ...rest, data: { ...marks[box]?.data, ...data } };
  };
  const boxesOf = (paths: string[]) =>
    new Set(paths.flatMap((path) => (picture ? boxesAround(picture, trails[moduleAt(path)]) : [])));
  const present = view.revision === null ? current(all) : [];
  for (const who of present) {
    for (const call of who.trail) {
      for (const box of boxesOf(call.paths)) {
        heat.set(box, (heat.get(box) ?? 0) + (call.category === "edit" ? 2 : 1));
        const wasEdited = call.category === "edit" || marks[box]?.data?.touched === "edited";
        note(box, {
          touched: wasEdited ? "edited" : "read",
          heat: String(Math.min(3, Math.ceil((heat.get(box) ?? 0) / 2))),
        });
      }
    }
    const call = who.trail.at(-1);
    for (const box of call && who.isWorking ? boxesOf(call.paths) : []) {
      markers.push({ who, call: call as ToolCall, box });
      note(box, { activity: call?.category === "edit" ? "editing" : "reading" });
    }
  }
  for (const { path } of present.length ? clashes(all) : []) {
    for (const box of boxesOf([path])) note(box, { clash: "true" }, { tone: "danger", badge: "two editors" });
  }
  setMarks("agents", marks);
  useAgents.setState({ markers });
}

function follow() {
  const { all, isFollowing } = useAgents.getState();
  const calls = all.filter((who) => who.isWorking).flatMap((who) => who.trail.slice(-1));
  const latest = calls.sort((a, b) => a.started_at - b.started_at).at(-1);
  const way = latest && trails[moduleAt(latest.paths[0] ?? "")]?.[0]?.boxes;
  const step = isFollowing && way && getState().view.revision === null ? JSON.stringify([latest.id, way]) : "";
  const isNew = step !== followed;
  followed = step;
  if (isNew && step && way) openAlong(way);
}

const locate = persistently("show where the agents are", async () => {
  const { view, liveRevision, epoch } = getState();
  const { all } = useAgents.getState();
  const paths = [
    ...current(all).flatMap((who) => who.trail.flatMap((call) => call.paths)),
    ...clashes(all).map(({ path }) => path),
  ];
  const nodes = [...new Set(paths.reverse())].map(moduleAt);
  const question = JSON.stringify([nodes.toSorted(), view.lens, liveRevision, epoch]);
  if (question !== asked && nodes.length) {
    trails = await source.trails(nodes, view.lens, { revision: null, baseline: null });
    asked = question;
  }
  mark();
  follow();
});

export function toggleFollowing() {
  useAgents.setState(({ isFollowing }) => ({ isFollowing: !isFollowing }));
  follow();
}

export function trackAgents() {
  watch(
    (state) => [state.activity],
    () => useAgents.setState({ all: presences(getState().activity) }),
  );
  watch(
    (state) => [state.activity, state.picture?.scene, state.view.revision],
    () => (getState().connection === "connected" ? locate() : mark()),
  );
}
