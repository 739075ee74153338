// The map on screen as a file that stands alone: its styles written out, its typeface inside.

import { FONT_FACE } from "../../layout/text";

const MARGIN = 32;
const PNG_SCALE = 2;
const MAX_PNG_SIDE = 12_000;
const LEFT_OUT = ".layers, .toggle, .pin, .halo, .reach, .header, title";
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
  "opacity",
];
const SVG = "http://www.w3.org/2000/svg";

function element(name: string, attributes: Record<string, string | number>) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

/** Mixed colours compute to a notation that only browsers read. */
function portable(value: string): string {
  const channels = value.match(/^color\(srgb (.+)\)$/)?.[1]?.split(" ", 3);
  return channels ? `rgb(${channels.map((channel) => Math.round(Number(channel) * 255)).join(", ")})` : value;
}

function standalone(original: Element): Element {
  const kept = [...original.attributes].filter(
    ({ name }) => !/^(class|style|role|tabindex|xmlns|aria-|data-)/.test(name),
  );
  const copy = element(original.localName, Object.fromEntries(kept.map(({ name, value }) => [name, value])));
  const style = getComputedStyle(original);
  for (const name of PAINT) copy.setAttribute(name, portable(style.getPropertyValue(name)));
  if (original.matches(".box")) copy.setAttribute("transform", style.transform);
  if (original.matches("text")) copy.setAttribute("text-decoration", style.textDecorationLine);
  for (const child of original.childNodes) {
    if (!(child instanceof Element)) copy.append(child.textContent?.replace(/\p{Cc}/gu, "\ufffd") ?? "");
    else if (!child.matches(LEFT_OUT)) copy.append(standalone(child));
  }
  return copy;
}

function drawing() {
  const world = document.querySelector(".world") as SVGGElement;
  for (const animation of world.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().iterations === 1) animation.finish();
  }
  const box = world.getBBox();
  const [x, y] = [Math.floor(box.x - MARGIN), Math.floor(box.y - MARGIN)];
  const [width, height] = [Math.ceil(box.width + 2 * MARGIN), Math.ceil(box.height + 2 * MARGIN)];
  const { fontFamily, backgroundColor } = getComputedStyle(document.body);
  const svg = element("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}`, "font-family": fontFamily });
  const contents = standalone(world);
  contents.removeAttribute("transform");
  svg.append(element("rect", { x, y, width, height, fill: backgroundColor }), contents);
  // Added as text, because the page's policy forbids making a style element.
  const text = new XMLSerializer().serializeToString(svg).replace(/<\/svg>$/, `<style>${FONT_FACE}</style></svg>`);
  return { width, height, blob: new Blob([text], { type: "image/svg+xml" }) };
}

export async function asSvg(): Promise<Blob> {
  return drawing().blob;
}

export async function asPng(): Promise<Blob> {
  const { width, height, blob } = drawing();
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(PNG_SCALE, MAX_PNG_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
