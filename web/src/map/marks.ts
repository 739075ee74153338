import type { Change, Provenance } from "../api/types";
import type { Mark, State } from "../state/store";

export function markOf(marks: State["marks"], id: string): Mark | undefined {
  const given = Object.values(marks).flatMap((byId) => byId[id] ?? []);
  if (given.length < 2) return given[0];
  return Object.assign({}, ...given, { data: Object.assign({}, ...given.map((mark) => mark.data)) });
}

/** What the style sheet and the tests read off a box or an arrow. */
export function attributesOf(claim: Provenance & { id: string; change: Change | null }, mark: Mark | undefined) {
  return {
    "data-id": claim.id,
    "data-basis": claim.basis,
    "data-stale": claim.stale || undefined,
    "data-tentative": claim.tentative || undefined,
    "data-change": claim.change ?? undefined,
    "data-tone": mark?.tone,
    ...Object.fromEntries(Object.entries(mark?.data ?? {}).map(([name, value]) => [`data-${name}`, value])),
  };
}
