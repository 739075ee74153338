import { useEffect, useId, useRef, useState } from "react";
import type { Moment } from "../api/types";
import { clearFailure, RETRY_MS, setFailure } from "./failures";
import { momentOf } from "./moment";
import { getState, useStore } from "./store";

/**
 * Asks again whenever the graph, the privacy switches or `version` change. Undefined until there is an answer about
 * this subject; an answer about an earlier revision stays on show meanwhile. `what` completes "Cannot show …".
 */
export function useAnswer<T>(
  what: string,
  subject: string,
  ask: (moment: Moment) => Promise<T>,
  version?: number,
): T | undefined {
  const occasion = useStore((state) =>
    JSON.stringify([momentOf(state), state.view.revision ?? state.liveRevision, state.epoch, state.status?.policy]),
  );
  const [answer, setAnswer] = useState<{ subject: string; value: T }>();
  const key = useId();
  const latest = useRef(ask);
  latest.current = ask;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new occasion is the reason to ask again
  useEffect(() => {
    let isWanted = true;
    let retry = 0;
    async function attempt() {
      try {
        const value = await latest.current(momentOf(getState()));
        if (!isWanted) return;
        setAnswer({ subject, value });
        clearFailure(key);
      } catch (error) {
        if (!isWanted || getState().connection !== "connected") return;
        setAnswer(undefined);
        setFailure(`show ${what}`, error, key);
        retry = setTimeout(attempt, RETRY_MS);
      }
    }
    attempt();
    return () => {
      isWanted = false;
      clearTimeout(retry);
      clearFailure(key);
    };
  }, [subject, occasion, version]);
  return answer?.subject === subject ? answer.value : undefined;
}
