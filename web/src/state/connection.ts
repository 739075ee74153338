// Signs in, follows the daemon's events, and comes back when the daemon does.

import { get, isAnswering, post, Refusal } from "../api/daemon";
import type { Activity, DaemonStatus } from "../api/types";
import { persistently } from "./failures";
import { usePreferences } from "./preferences";
import { getState, setState } from "./store";

const RETRY_MS = 1000;
const PROBE_MS = 10_000;
const MAX_RECORDS = 5000;

function upsert<T extends { id: string }>(known: T[], changed: T[]): T[] {
  if (!changed.length) return known;
  return [...new Map([...known, ...changed].map((record) => [record.id, record])).values()].slice(-MAX_RECORDS);
}

function merged(known: Activity, update: Activity): Activity {
  return {
    agents: upsert(known.agents, update.agents),
    turns: upsert(known.turns, update.turns),
    calls: upsert(known.calls, update.calls),
    unknown_events: Math.max(known.unknown_events, update.unknown_events),
    dropped_events: Math.max(known.dropped_events, update.dropped_events),
    trimmed_calls: Math.max(known.trimmed_calls, update.trimmed_calls),
  };
}

/** Updates that arrive while the whole log is on its way, to be laid over it. */
let early: Activity[] | null = null;

const reloadActivity = persistently("show the agents' activity", async () => {
  const arrived: Activity[] = [];
  early = arrived;
  const whole = await get<Activity>("/api/activity").finally(() => {
    early = null;
  });
  setState({ activity: arrived.reduce(merged, whole) });
});

function listen() {
  const events = new EventSource("/api/events");
  let isListening = true;
  // The stream stays open, and silent, when the daemon is suspended or a tunnel to it has broken.
  const probing = setInterval(() => isAnswering(PROBE_MS).then((answers) => answers || reconnect()), PROBE_MS);

  function reconnect() {
    if (!isListening) return;
    isListening = false;
    clearInterval(probing);
    events.close();
    disconnected();
    retry();
  }

  events.addEventListener("status", (event) => {
    const status: DaemonStatus = JSON.parse(event.data);
    const { connection, epoch, liveRevision } = getState();
    if (status.gone) setState({ status, connection: "gone" });
    else if (connection === "connected") setState({ status, liveRevision: Math.max(liveRevision, status.revision) });
    else {
      setState({ status, liveRevision: status.revision, connection: "connected", epoch: epoch + 1 });
      reloadActivity();
    }
  });
  events.addEventListener("worktrees", (event) => setState({ worktrees: JSON.parse(event.data) }));
  events.addEventListener("patch", (event) => setState({ liveRevision: Number(event.lastEventId) }));
  events.addEventListener("reset", (event) => {
    setState((state) => ({ liveRevision: JSON.parse(event.data).revision, epoch: state.epoch + 1 }));
    reloadActivity();
  });
  events.addEventListener("activity", (event) => {
    const update: Activity = JSON.parse(event.data);
    early?.push(update);
    setState((state) => ({ activity: merged(state.activity, update) }));
  });
  events.addEventListener("error", reconnect);
}

function disconnected(error?: unknown) {
  const isSignedOut = error instanceof Refusal && error.status === 401;
  setState(({ status }) => ({
    connection: status?.gone ? "gone" : isSignedOut ? "signed-out" : "lost",
    worktrees: [],
    failures: {},
  }));
}

/** An event stream does not tell why it failed, so a plain request goes first. */
function retry() {
  get("/api/status").then(listen, (error) => {
    disconnected(error);
    setTimeout(retry, RETRY_MS);
  });
}

async function signIn(link: URLSearchParams) {
  await post("/api/auth", { token: link.get("token") });
  usePreferences.setState(JSON.parse(link.get("preferences") ?? "{}"));
}

export async function connect(link: URLSearchParams) {
  // A used link is no failure while this browser still has its cookie.
  if (link.get("token")) await signIn(link).catch(() => null);
  listen();
}
