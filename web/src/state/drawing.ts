// Keeps the picture in step with the view and the graph, with one request in flight at most.

import { Refusal } from "../api/daemon";
import { isLive, source } from "../api/source";
import type { Scene } from "../api/types";
import { arrange } from "../layout/arrange";
import { Positions } from "../layout/positions";
import { seed } from "../layout/seed";
import { clearFailure, DRAW_MAP, persistently, RETRY_MS, setFailure } from "./failures";
import { momentOf } from "./moment";
import { getState, report, type State, setState, setView, watch } from "./store";

const SAVE_DELAY_MS = 250;

let kept: Positions | null = null;
/** Replay and a first scan work on a copy, so that neither the past nor a part of the graph arranges the whole. */
let draft: Positions | null = null;
let isDrawing = false;
let drawn = "";
let saving = 0;
let retry = 0;
let pinsSeenAt = -1;

function wanted(state: State): string {
  const { lens, focus, expanded, revision } = state.view;
  const graph = [momentOf(state), revision ?? state.liveRevision, state.epoch, isDraft(state)];
  return JSON.stringify([lens, focus, expanded, graph]);
}

function isDraft({ view, status }: State): boolean {
  return view.revision !== null || status?.first_scan === true;
}

function positions(): Positions {
  kept ??= new Positions({});
  return draft ?? kept;
}

const saveNow = persistently("save the positions of boxes", async () => {
  if (!kept || getState().isDragging) return; // The drop saves.
  const { levels, moved } = kept.takeUnsaved();
  if (!Object.keys(levels).length) return;
  await source.keep(levels, moved).catch((error) => {
    kept?.markUnsaved(Object.keys(levels), moved);
    throw error;
  });
});

function save() {
  clearTimeout(saving);
  saving = setTimeout(saveNow, SAVE_DELAY_MS);
}

function show(scene: Scene, stage: string, held?: string) {
  setState({ picture: arrange(scene, stage, positions(), getState().picture, held) });
  if (!held) save();
}

function hasNewCode({ revision, boxes }: Scene): boolean {
  const { picture } = getState();
  return picture?.scene.revision !== revision && boxes.some(({ id }) => !picture?.boxes.has(id));
}

/** The daemon moves pins just after the revision in which their code moved, and is idle once it has. */
const adoptPins = persistently("read the positions of boxes", async () => {
  const { liveRevision, status } = getState();
  if (!kept || !status?.idle || status.revision !== liveRevision || pinsSeenAt === liveRevision) return;
  const hasNews = kept.adopt(await source.arrangements());
  pinsSeenAt = liveRevision;
  const { picture, isDragging } = getState();
  if (hasNews && picture && !isDragging) show(picture.scene, picture.stage);
});

async function drawOnce(state: State) {
  const { lens, focus, expanded } = state.view;
  const [scene, stored] = await Promise.all([
    source.scene({ lens, focus, expanded }, momentOf(state)),
    kept ? null : source.arrangements(),
  ]);
  if (stored) kept = new Positions(stored);
  else if (isLive && hasNewCode(scene)) kept?.adopt(await source.arrangements());
  draft = isDraft(state) ? positions().copy() : null;
  const inFocus = scene.focus.at(-1)?.id;
  const whole = lens.perspective.startsWith("flow:") ? lens.perspective : lens.files ? "files" : "system";
  const stage = inFocus ? `around ${inFocus}` : whole;
  if (seed(scene, stage, positions())) setState({ aim: getState().aim ?? { box: null } });
  show(scene, stage);
  if (getState().view !== state.view || state.status?.first_scan) return;
  if (scene.focus.length < focus.length && state.view.revision === null && scene.boxes.length) {
    setView({ focus: focus.slice(0, scene.focus.length) });
  } else if (isLive && expanded === null && scene.boxes.length && getState().status?.progress === null) {
    // From here on a box opens or closes only when the user says so.
    const open = scene.boxes.filter((box) => box.open && box.id !== inFocus).map((box) => box.id);
    drawn = wanted({ ...state, view: { ...state.view, expanded: open } });
    setView({ expanded: open });
  }
}

function failed(error: unknown) {
  const { revision, since } = getState().view;
  if (error instanceof Refusal && error.status === 400 && (revision !== null || since)) {
    report(error);
    return setView({ revision: null, since: null });
  }
  setFailure(DRAW_MAP, error);
  retry = setTimeout(() => {
    drawn = "";
    draw();
  }, RETRY_MS);
}

async function draw() {
  if (wanted(getState()) !== drawn) setState({ isSettled: false });
  if (isDrawing) return;
  isDrawing = true;
  for (let state = getState(); state.connection === "connected" && !state.isDragging; state = getState()) {
    if (wanted(state) === drawn) break;
    drawn = wanted(state);
    clearTimeout(retry);
    await drawOnce(state).then(() => clearFailure(DRAW_MAP), failed);
  }
  isDrawing = false;
  setState({ isSettled: wanted(getState()) === drawn });
}

export function startDrawing() {
  watch((state) => [wanted(state), state.connection, state.isDragging], draw);
  watch((state) => [state.status?.idle, state.status?.revision, state.liveRevision, state.isSettled], adoptPins);
  draw();
}

export function drag(id: string, dx: number, dy: number) {
  const { picture } = getState();
  const box = picture?.boxes.get(id);
  if (!picture || !box) return;
  positions().move(box.parent ?? picture.stage, id, dx, dy);
  setState({ isDragging: true });
  show(picture.scene, picture.stage, id);
}

export function drop() {
  const { picture } = getState();
  if (picture) show(picture.scene, picture.stage);
  setState({ isDragging: false });
}

/** Lays out afresh all that is on show, pins included. */
export function tidy() {
  const { picture } = getState();
  if (!picture) return;
  seed(picture.scene, picture.stage, positions(), { afresh: true });
  show(picture.scene, picture.stage);
  setState({ aim: { box: null } });
}
