import type { Provenance } from "../api/types";

const SAID_BY = { classified: "classified", agent: "by an agent", person: "by a person" } as const;

/** Words for whatever sets a claim apart from a current fact in the files. */
export function caveatsOf({ basis, stale, tentative }: Provenance): string[] {
  const author = basis === "parsed" || basis === "configured" ? [] : [SAID_BY[basis]];
  return [...(stale ? ["stale"] : []), ...(tentative ? ["tentative"] : []), ...author];
}
