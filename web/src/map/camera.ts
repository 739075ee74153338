// Pan and zoom. The camera moves when the user asks, or when what they asked for is out of sight; never for an update.

import { select } from "d3-selection";
import "d3-transition";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { bottom, bounds, centre, clamp, type Rect, right } from "../layout/geometry";
import { getState, setState, watch } from "../state/store";

const MARGIN = { side: 36, top: 48, bottom: 54 };
const MAX_FIT_SCALE = 1.3;
const READABLE_SCALE = 0.66;
const GLIDE_MS = 280;
/** The timeline may cover this much of the picture before it is worth moving everything. */
const TOLERATED_CUT = 36;
/** Chromium tears text whose baseline falls on exactly half a pixel at the edge of a tile. */
const OFF_HALF_PIXEL = 0.03;

const behaviour = zoom<SVGSVGElement, unknown>()
  .scaleExtent([0.08, 3])
  .clickDistance(4)
  .filter((event) => event.type === "wheel" || (!event.button && !event.target.closest(".handle, .toggle")));
let canvas: SVGSVGElement | null = null;
let hasAimed = false;
/** Whether the camera was last set to show everything, and the user has not moved it since. */
let isFitted = false;

export function attachCamera(svg: SVGSVGElement, world: SVGGElement) {
  canvas = svg;
  behaviour.on("zoom", ({ transform, sourceEvent }) => {
    world.setAttribute("transform", transform.toString());
    if (sourceEvent) isFitted = false;
  });
  let width = 0;
  new ResizeObserver(() => {
    const last = width;
    width = svg.getBoundingClientRect().width;
    const { aim, view } = getState();
    if (aim || !hasAimed) return;
    const isCutOff = world.getBoundingClientRect().bottom > svg.getBoundingClientRect().bottom + TOLERATED_CUT;
    if (isFitted && (width > last || (width === last && isCutOff))) setState({ aim: { box: null } });
    else if (width < last) setState({ aim: isFitted || view.selected ? { box: view.selected } : null });
  }).observe(svg);
  select(svg).call(behaviour).on("dblclick.zoom", null);
  takeAim();
}

function gliding(svg: SVGSVGElement) {
  const isInstant = !hasAimed || matchMedia("(prefers-reduced-motion: reduce)").matches;
  return isInstant ? select(svg).interrupt() : select(svg).transition().duration(GLIDE_MS);
}

export function zoomBy(factor: number) {
  isFitted = false;
  if (canvas) behaviour.scaleBy(gliding(canvas), factor);
}

function viewport(svg: SVGSVGElement): Rect {
  const { width, height } = svg.getBoundingClientRect();
  return { x: MARGIN.side, y: MARGIN.top, width: width - 2 * MARGIN.side, height: height - MARGIN.top - MARGIN.bottom };
}

const scaleToFit = (rect: Rect, port: Rect) => Math.min(port.width / rect.width, port.height / rect.height);

function fit(svg: SVGSVGElement, rect: Rect, limit: number) {
  const port = viewport(svg);
  const k = clamp(scaleToFit(rect, port), 0.08, limit);
  const [x, y] = [centre(port).x - centre(rect).x * k, centre(port).y - centre(rect).y * k];
  behaviour.transform(gliding(svg), zoomIdentity.translate(x, Math.round(y) + OFF_HALF_PIXEL).scale(k));
}

/** Shows everything if that stays readable, or else makes the least move that shows the box. */
function bringIntoSight(svg: SVGSVGElement, rect: Rect, whole: Rect) {
  const port = viewport(svg);
  const now = zoomTransform(svg);
  const shiftFor = (wanted: Rect) => ({
    x: clamp(0, port.x - now.applyX(wanted.x), right(port) - now.applyX(right(wanted))),
    y: clamp(0, port.y - now.applyY(wanted.y), bottom(port) - now.applyY(bottom(wanted))),
  });
  const target = scaleToFit(whole, port) >= READABLE_SCALE && now.k <= MAX_FIT_SCALE ? whole : rect;
  isFitted &&= target === whole;
  if (scaleToFit(target, port) < now.k || now.k < READABLE_SCALE) return fit(svg, target, Math.max(1, now.k));
  const { x, y } = shiftFor(target);
  if (x || y) behaviour.transform(gliding(svg), zoomIdentity.translate(now.x + x, now.y + y).scale(now.k));
}

function takeAim() {
  const { aim, picture, isSettled } = getState();
  if (!canvas || !aim || !isSettled || !picture?.boxes.size) return;
  const whole = bounds([...picture.boxes.values()].map((box) => box.rect));
  const box = aim.box === null ? undefined : picture.boxes.get(aim.box);
  if (box && hasAimed) bringIntoSight(canvas, box.rect, whole);
  else {
    fit(canvas, whole, MAX_FIT_SCALE);
    isFitted = true;
  }
  hasAimed = true;
  setState({ aim: null });
}

// A frame later, so that a panel opened by the same action has taken its room.
watch(
  (state) => [state.aim, state.isSettled, state.picture],
  () => requestAnimationFrame(takeAim),
);
