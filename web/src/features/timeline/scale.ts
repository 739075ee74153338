import { clamp } from "../../layout/geometry";

const TAIL = 48;
const MAX_STRETCH = 5;
const MIN_STEP = 12;
const MAX_STEP = 110;

/**
 * Gives each moment a place. Calls take milliseconds and the waits between them minutes, so each gap is drawn by
 * its square root and up to a limit: order is exact, and longer is never shorter.
 */
export function timeScale(moments: number[], room: number): { at(moment: number): number; width: number } {
  const places = new Map<number, number>();
  let x = 0;
  let previous: number | undefined;
  for (const moment of [...new Set(moments)].sort((a, b) => a - b)) {
    x += Math.min(MAX_STEP, MIN_STEP + 24 * Math.sqrt(moment - (previous ?? moment)));
    places.set(moment, x);
    previous = moment;
  }
  const stretch = clamp((room - TAIL) / x, 1, MAX_STRETCH);
  return { at: (moment) => (places.get(moment) ?? 0) * stretch, width: x * stretch + TAIL };
}
