// Where each agent is and has been, from the activity log alone.

import type { Activity, Agent, ToolCall } from "../../api/types";
import { groupBy } from "../../layout/geometry";

const COLOURS = 8;
const MAX_TRAIL_FILES = 150;

export interface Presence {
  agent: Agent;
  name: string;
  colour: string;
  isWorking: boolean;
  /** The reads and edits of its latest turn, oldest first. */
  trail: ToolCall[];
  turn: { started_at: number; ended_at: number | null };
}

const TOOK_EFFECT = ["pending", "succeeded", "unresolved"];
const touchesFiles = (call: ToolCall) =>
  ["read", "edit"].includes(call.category) && call.paths.length > 0 && TOOK_EFFECT.includes(call.outcome);

export function presences({ agents, turns, calls }: Activity): Presence[] {
  const callsOf = groupBy(calls, (call) => call.agent);
  const namesakes = groupBy(agents, (agent) => agent.label);
  return agents.map((agent, index) => {
    const own = callsOf.get(agent.id) ?? [];
    const latest = turns.findLast((turn) => turn.agent === agent.id || turn.id === own.at(-1)?.turn);
    const ended_at = latest?.ended_at ?? agent.ended_at;
    const rank = namesakes.get(agent.label)?.indexOf(agent) ?? 0;
    return {
      agent,
      name: rank ? `${agent.label} ${rank + 1}` : agent.label,
      colour: `var(--agent-${index % COLOURS})`,
      isWorking: ended_at === null,
      trail: own.filter((call) => touchesFiles(call) && (!latest || call.turn === latest.id)).slice(-MAX_TRAIL_FILES),
      turn: { started_at: Math.max(latest?.started_at ?? 0, agent.started_at), ended_at },
    };
  });
}

/** The agents at work, and those whose turn overlapped the latest one. */
export function current(all: Presence[]): Presence[] {
  const newest = Math.max(...all.filter(({ agent }) => !agent.parent).map(({ turn }) => turn.started_at));
  return all.filter(({ turn }) => turn.ended_at === null || turn.ended_at >= newest);
}

/** Files that two agents edited in turns that ran side by side, while one of them is still at work. */
export function clashes(all: Presence[]): { path: string; editors: Presence[] }[] {
  const edits = all.flatMap((who) =>
    who.trail.filter((call) => call.category === "edit").flatMap((call) => call.paths.map((path) => ({ path, who }))),
  );
  const overlap = (a: Presence, b: Presence) =>
    a !== b && a.isWorking && (b.turn.ended_at ?? Infinity) > a.turn.started_at;
  return [...groupBy(edits, (edit) => edit.path)].flatMap(([path, same]) => {
    const all = [...new Set(same.map((edit) => edit.who))];
    const editors = all.filter((a) => all.some((b) => overlap(a, b) || overlap(b, a)));
    return editors.length ? [{ path, editors }] : [];
  });
}
