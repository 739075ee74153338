// Plays a flow: turns the map into its steps alone, and numbers each as it is reached.

import { create } from "zustand";
import { getState, HOME, type Mark, setMarks, setState, setView, type View, watch } from "../../state/store";
import { useFacts } from "./state";

const STEP_MS = 2400;

export const usePlayer = create(() => ({
  flow: null as string | null,
  step: 0,
  isPlaying: false,
}));

let timer = 0;
/** The view before the flow began. */
let before: View | null = null;

const stepsNow = () => useFacts.getState().all.find((fact) => fact.id === usePlayer.getState().flow)?.steps ?? [];

export function play(flow: string) {
  const { view } = getState();
  before ??= view;
  const lens = { ...view.lens, files: false, tentative: true, perspective: flow };
  usePlayer.setState({ flow });
  setView({ lens, focus: [], expanded: [], selected: null }, { panel: null, aim: { box: null } });
  goTo(0, true);
}

export function goTo(wanted: number, isPlaying = false) {
  const last = stepsNow().length - 1;
  const step = Math.max(0, Math.min(wanted, last));
  const goesOn = isPlaying && step < last;
  clearTimeout(timer);
  usePlayer.setState({ step, isPlaying: goesOn });
  if (goesOn) timer = setTimeout(goTo, STEP_MS, step + 1, true);
  const box = passedBoxes().at(-1);
  if (box && step > 0) setState({ aim: { box } });
}

export function playOrPause() {
  const { step, isPlaying } = usePlayer.getState();
  goTo(!isPlaying && step === stepsNow().length - 1 ? 0 : step, !isPlaying);
}

function end() {
  clearTimeout(timer);
  usePlayer.setState({ flow: null, isPlaying: false });
  before = null;
}

export function stop() {
  const { lens, focus, expanded } = before ?? HOME;
  end();
  setView({ lens, focus, expanded }, { aim: { box: null } });
}

/** The box of each step so far, where the map has one. */
function passedBoxes(): (string | undefined)[] {
  const boxes = getState().picture?.scene.boxes ?? [];
  const passed = stepsNow().slice(0, usePlayer.getState().step + 1);
  return passed.map(({ node }) => boxes.find((box) => box.node === node)?.id);
}

function mark() {
  const boxes = passedBoxes();
  const marks: Record<string, Mark> = {};
  boxes.forEach((box, index) => {
    if (!box) return;
    const badge = [marks[box]?.badge, index + 1].filter(Boolean).join(", ");
    marks[box] = { tone: "accent", badge, data: { step: index === boxes.length - 1 ? "current" : "passed" } };
    // A consumer's arrow points at its queue, against the flow.
    for (const id of [`${boxes[index - 1]} → ${box}`, `${box} → ${boxes[index - 1]}`]) marks[id] = { tone: "accent" };
  });
  setMarks("flow", marks);
}

/** A link may lead into a flow, and the flow may be recorded anew or forgotten while it plays. */
function keepInStep() {
  const { perspective } = getState().view.lens;
  const { flow, step } = usePlayer.getState();
  const steps = useFacts.getState().all.find((fact) => fact.id === perspective)?.steps.length ?? 0;
  if (flow === perspective) {
    if (!steps) stop();
    else if (step >= steps) goTo(step);
  } else if (steps) usePlayer.setState({ flow: perspective, step: 0 });
  else if (flow) end();
}

export function startPlayer() {
  watch((state) => [state.picture?.scene], mark);
  watch((state) => [state.view.lens.perspective], keepInStep);
  usePlayer.subscribe(mark);
  useFacts.subscribe(keepInStep);
}
