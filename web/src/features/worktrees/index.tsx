import "./worktrees.css";
import { Check, FolderX, GitBranch } from "lucide-react";
import { useState } from "react";
import { post } from "../../api/daemon";
import type { ListedWorktree } from "../../api/types";
import { groupBy } from "../../layout/geometry";
import { abridged } from "../../layout/text";
import type { Feature } from "../../state/features";
import { carriedOver } from "../../state/link";
import { report, useStore } from "../../state/store";
import { Menu, plural } from "../../ui/controls";

const titleOf = (worktree: ListedWorktree) => worktree.branch ?? `${worktree.name} (detached)`;

function Agents({ agents }: Pick<ListedWorktree, "agents">) {
  const alike = groupBy(agents, ({ label, working }) => `${label} ${working ? "working" : "waiting"}`);
  return [...alike].map(([words, same]) => (
    <span key={words} className="worktree-agent" data-working={same[0]?.working || undefined}>
      {words}
      {same.length > 1 && ` ×${same.length}`}
    </span>
  ));
}

function WorktreeList() {
  const worktrees = useStore((state) => state.worktrees);
  const [opening, setOpening] = useState<string | null>(null);
  function open(key: string) {
    setOpening(key);
    post<{ link: string }>("/api/worktrees/open", { key })
      .then(({ link }) => location.assign(`${link}&${carriedOver()}`), report)
      .finally(() => setOpening(null));
  }
  return (
    <ul className="worktrees" aria-label="Worktrees">
      {worktrees.map((worktree) => (
        <li key={worktree.key}>
          <button
            type="button"
            aria-current={worktree.current || undefined}
            disabled={worktree.current || opening !== null}
            onClick={() => open(worktree.key)}
          >
            {worktree.current ? <Check size={15} aria-hidden /> : <GitBranch size={15} aria-hidden />}
            <span className="worktree-title">
              <strong>{titleOf(worktree)}</strong>
              {opening === worktree.key ? <span className="muted">Opening…</span> : <Agents agents={worktree.agents} />}
            </span>
            <span className="worktree-root">{worktree.root}</span>
            {worktree.problem && <span className="worktree-problem">{worktree.problem}</span>}
          </button>
        </li>
      ))}
    </ul>
  );
}

function Switcher() {
  const worktrees = useStore((state) => state.worktrees);
  const current = worktrees.find((worktree) => worktree.current);
  if (!current) return null;
  const elsewhere = worktrees.flatMap((worktree) => (worktree.current ? [] : worktree.agents));
  const badge = elsewhere.length > 0 && (
    <span className="worktree-agent" data-working={elsewhere.some((agent) => agent.working) || undefined}>
      {plural(elsewhere.length, "agent")} elsewhere
    </span>
  );
  return (
    <Menu icon={GitBranch} label={abridged(titleOf(current), 24)} showsLabel title="Worktrees" badge={badge}>
      <WorktreeList />
    </Menu>
  );
}

function Gone() {
  const root = useStore((state) => state.connection === "gone" && state.status?.root);
  const hasOthers = useStore((state) => state.worktrees.length > 0);
  if (!root) return null;
  return (
    <div className="gone">
      <div className="banner danger" role="alert">
        <FolderX size={16} aria-hidden />
        <span>
          <strong>This folder has gone.</strong> <code>{root}</code> was moved or deleted. If it was moved, run{" "}
          <code>graphlin</code> where it is now.
        </span>
      </div>
      {hasOthers && (
        <section>
          <h2>Open another worktree</h2>
          <WorktreeList />
        </section>
      )}
    </div>
  );
}

export default { order: 5, Tool: Switcher, Banner: Gone } satisfies Feature;
