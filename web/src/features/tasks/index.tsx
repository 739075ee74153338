import type { CheckSummary } from "../../api/types";
import "./tasks.css";
import { ListChecks } from "lucide-react";
import { togglePanel } from "../../state/actions";
import type { Feature } from "../../state/features";
import { useStore, watch } from "../../state/store";
import { Button, Section } from "../../ui/controls";
import { Card } from "./Card";
import { act, reload, SHOW_TASKS, useBoard } from "./state";

/** What waits for the user comes first. */
const STAGES = ["ready_for_review", "verifying", "patching", "intent", "rejected", "converged"];

/** Governed work is opt-in, so a project that has none gets no button. */
function Opener() {
  const { tasks, checks } = useBoard();
  const isOpen = useStore((state) => state.panel === "tasks");
  // A problem that stops the whole map is no sign of governed work.
  const isUnreadable = useStore(({ failures, status }) => SHOW_TASKS in failures && !status?.problem);
  if (!tasks.length && !checks.length && !isUnreadable) return null;
  const waiting = tasks.filter((task) => task.stage === "ready_for_review").length;
  return (
    <Button icon={ListChecks} label="Tasks" aria-pressed={isOpen} onClick={() => togglePanel("tasks")}>
      {isUnreadable ? (
        <span className="chip warning">unreadable</span>
      ) : (
        waiting > 0 && <span className="chip added">{waiting} to review</span>
      )}
    </Button>
  );
}

function Command({ check: { name, command, digest, allowed, is_redacted } }: { check: CheckSummary }) {
  return (
    <fieldset className={allowed ? "command" : "command confirm"} aria-label={`Check ${name}`}>
      <b>{name}</b>
      <code>{command}</code>
      {!allowed && <p>Once this is allowed, agents can have Graphlin run it, as you, in this project.</p>}
      {!allowed && is_redacted && <p>Part of it looks like a secret and is hidden. Read it in graphlin.toml.</p>}
      <div className="actions">
        <button
          type="button"
          className="button"
          onClick={() => act(allowed ? "revoke" : "allow", { check: name, digest })}
        >
          {allowed ? "Revoke" : "Allow this command"}
        </button>
      </div>
    </fieldset>
  );
}

function Board() {
  const { tasks, earlier, checks } = useBoard();
  const problem = useStore((state) => state.failures[SHOW_TASKS]?.cause);
  if (problem) return <p className="confirm">{problem}</p>;
  const commands = (allowed: boolean) =>
    checks.filter((check) => check.allowed === allowed).map((check) => <Command key={check.digest} check={check} />);
  return (
    <>
      {commands(false)}
      {!tasks.length && <p className="note">No tasks yet. An agent opens one with Graphlin's task tool.</p>}
      {STAGES.flatMap((stage) => {
        const here = tasks.filter((task) => task.stage === stage);
        // One flat list, so that a card keeps its state as it moves from stage to stage.
        const heading = (
          <Section key={stage} title={stage.replaceAll("_", " ")} count={here.length}>
            {null}
          </Section>
        );
        return here.length ? [heading, ...here.map((task) => <Card key={task.id} task={task} />)] : [];
      })}
      {earlier > 0 && (
        <p className="note">
          <code>graphlin task list --all</code> has {earlier} more.
        </p>
      )}
      {checks.some((check) => check.allowed) && <Section title="Allowed checks">{commands(true)}</Section>}
    </>
  );
}

export default {
  order: 24,
  // A task's move or an edit off the map makes no revision, but the daemon's status stirs.
  start: () => watch((state) => [state.status, state.liveRevision], reload),
  Tool: Opener,
  panel: { id: "tasks", title: "Tasks", Body: Board },
} satisfies Feature;
