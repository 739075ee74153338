import type { Placed } from "../layout/arrange";
import { centre, least, type Point } from "../layout/geometry";
import { zoomBy } from "../map/camera";
import { enter, fitAll, goUp, toggle } from "../state/actions";
import { tidy } from "../state/drawing";
import { features, type Shortcut } from "../state/features";
import { getState, setView } from "../state/store";

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

function selectedBox(): Placed | undefined {
  const { picture, view } = getState();
  return picture?.boxes.get(view.selected ?? "");
}

function withSelection(act: (box: Placed) => void) {
  const box = selectedBox();
  if (box) act(box);
}

/** Selects the nearest box in a direction; with nothing selected, the topmost. */
function step(key: string) {
  const placeOf = (box: Placed) => (box.open ? { x: centre(box.rect).x, y: box.rect.y } : centre(box.rect));
  const [from, direction] = [selectedBox(), DIRECTIONS[key] as Point];
  const next = least([...(getState().picture?.boxes.values() ?? [])], (box) => {
    if (!from) return placeOf(box).y;
    const [dx, dy] = [placeOf(box).x - placeOf(from).x, placeOf(box).y - placeOf(from).y];
    const ahead = dx * direction.x + dy * direction.y;
    const aside = from.id === box.parent ? 0 : Math.abs(dx * direction.y - dy * direction.x);
    return ahead > 12 ? ahead + 2 * aside : Infinity;
  });
  if (!next) return;
  setView({ selected: next.id }, { panel: null, aim: { box: next.id } });
  document.querySelector<SVGElement>(`.box[data-id="${CSS.escape(next.id)}"]`)?.focus({ preventScroll: true });
}

const MAP_SHORTCUTS: Shortcut[] = [
  { keys: Object.keys(DIRECTIONS), does: "Select the next box", run: step },
  { keys: [" "], does: "Expand or collapse in place", run: () => withSelection(toggle) },
  { keys: ["Enter"], does: "Drill into the box", run: () => withSelection(enter) },
  { keys: ["Backspace"], does: "Go up a level", run: goUp },
  { keys: ["Escape"], does: "Close the panel", run: () => setView({ selected: null }, { panel: null }) },
  { keys: ["+", "-"], does: "Zoom", run: (key) => zoomBy(key === "+" ? 1.25 : 0.8) },
  { keys: ["f"], does: "Fit", run: fitAll },
  { keys: ["T"], does: "Tidy", run: tidy },
];

export const shortcuts = () => [...MAP_SHORTCUTS, ...features.flatMap((feature) => feature.shortcuts ?? [])];

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const isTyping = target.closest("input:not([type=checkbox]), select, textarea, dialog, pre");
    const isPressing = target.closest("button, a, input, summary") && [" ", "Enter"].includes(event.key);
    const isClosingMenu = event.key === "Escape" && document.querySelector(":popover-open");
    if (isTyping || isPressing || isClosingMenu || event.ctrlKey || event.metaKey || event.altKey) return;
    const shortcut = shortcuts().find(({ keys }) => keys.includes(event.key));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run(event.key);
  });
}
