// Boxes are sized from their text, so the typeface ships with the viewer and is loaded before any layout.

import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?inline";
import { visible } from "../notation/visible";

export const FONT_FACE = `@font-face{font-family:"Graphlin Inter";font-weight:100 900;src:url(${inter})}`;
const FAMILY = '"Graphlin Inter", Inter, system-ui, sans-serif';

export interface Font {
  fontSize: number;
  fontWeight: number;
}

export async function loadFont() {
  const bytes = Uint8Array.from(atob(inter.slice(inter.indexOf(",") + 1)), (char) => char.charCodeAt(0));
  document.fonts.add(await new FontFace("Graphlin Inter", bytes, { weight: "100 900" }).load());
}

const MAX_MEASURED = 10_000;
const measured = new Map<string, number>();
const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
ruler.textRendering = "geometricPrecision";

export function textWidth(text: string, type: Font): number {
  const key = `${type.fontWeight} ${type.fontSize} ${text}`;
  let width = measured.get(key);
  if (width === undefined) {
    if (measured.size >= MAX_MEASURED) measured.clear();
    ruler.font = `${type.fontWeight} ${type.fontSize}px ${FAMILY}`;
    width = Math.ceil(ruler.measureText(visible(text)).width);
    measured.set(key, width);
  }
  return width;
}

/** Cuts the middle out of a name that would make its box unwieldy. */
export function abridged(text: string, limit = 48): string {
  const chars = [...text];
  return chars.length <= limit ? text : `${chars.slice(0, limit / 2 - 1).join("")}…${chars.slice(-limit / 2).join("")}`;
}
