import { Eye, Pencil, Search, Terminal, Wrench } from "lucide-react";
import type { ToolCall } from "../../api/types";
import { reveal } from "../../state/actions";
import { useStore } from "../../state/store";
import { clock } from "../../ui/controls";
import { useAgents } from "./state";

const LISTED = 200;
export const CATEGORY_ICONS = { read: Eye, edit: Pencil, search: Search, shell: Terminal, other: Wrench };

export function durationOf({ started_at, ended_at }: Pick<ToolCall, "started_at" | "ended_at">): string {
  if (ended_at === null) return "";
  const seconds = ended_at - started_at;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 90 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

export function NoAgents() {
  const isElsewhere = useStore((state) => state.worktrees.some(({ current, agents }) => !current && agents.length));
  if (isElsewhere) return "No agent has worked in this worktree yet.";
  return (
    <>
      No agent seen yet. Run <code>graphlin install claude</code> (or name another host), then start one here.
    </>
  );
}

export function ActivityList() {
  const calls = useStore((state) => state.activity.calls);
  const all = useAgents((agents) => agents.all);
  if (!calls.length) {
    return (
      <p className="note">
        <NoAgents />
      </p>
    );
  }
  return (
    <ol className="calls">
      {calls
        .slice(-LISTED)
        .reverse()
        .map((call) => {
          const who = all.find(({ agent }) => agent.id === call.agent);
          const Icon = CATEGORY_ICONS[call.category];
          return (
            <li key={call.id} data-category={call.category} data-outcome={call.outcome}>
              <Icon size={15} style={{ color: who?.colour }} aria-hidden />
              <div>
                <strong>{call.tool}</strong>{" "}
                {call.paths.map((path) => (
                  <button key={path} type="button" className="link" onClick={() => reveal(`module:${path}`)}>
                    {path}
                  </button>
                ))}
                <p className="muted">
                  {[who?.name, clock(call.started_at), durationOf(call), call.outcome].filter(Boolean).join(" · ")}
                  {call.revisions.length > 0 && ` · revision ${call.revisions.join(", ")}`}
                </p>
              </div>
            </li>
          );
        })}
    </ol>
  );
}
