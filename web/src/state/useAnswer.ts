import { useEffect, useRef, useState } from "react";
import type { Moment } from "../api/types";
import { momentOf } from "./moment";
import { getState, report, useStore } from "./store";

/**
 * Asks again whenever the graph or the privacy switches change. Undefined until there is an answer about this
 * subject; an answer about an earlier revision stays on show meanwhile.
 */
export function useAnswer<T>(subject: string, ask: (moment: Moment) => Promise<T>): T | undefined {
  const occasion = useStore((state) =>
    JSON.stringify([momentOf(state), state.view.revision ?? state.liveRevision, state.epoch, state.status?.policy]),
  );
  const [answer, setAnswer] = useState<{ subject: string; value: T }>();
  const latest = useRef(ask);
  latest.current = ask;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new occasion is the reason to ask again
  useEffect(() => {
    let isWanted = true;
    latest.current(momentOf(getState())).then((value) => isWanted && setAnswer({ subject, value }), report);
    return () => {
      isWanted = false;
    };
  }, [subject, occasion]);
  return answer?.subject === subject ? answer.value : undefined;
}
