import { Check, Play, Send, Square, TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import type { CheckOutput, TaskSummary } from "../../api/types";
import { reveal } from "../../state/actions";
import { showsSource, useStore } from "../../state/store";
import { Button, clock, plural } from "../../ui/controls";
import { act } from "./state";

const TONES: Record<string, string> = { passed: "added", failed: "removed", void: "warning" };
const SHOWN_CLASHES = 3;

const brief = (hash: string | null) => hash?.slice(0, 8) ?? "none";

export function Card({ task }: { task: TaskSummary }) {
  const [ran, setRan] = useState<CheckOutput[]>([]);
  const mayShowOutput = useStore(showsSource);
  // Dropped rather than hidden, so that turning the switch on again does not bring it back.
  if (!mayShowOutput && ran.some(({ output }) => output.length)) setRan(ran.map((each) => ({ ...each, output: [] })));
  const rejection = task.stage === "rejected" && task.journal.findLast((step) => step.move === "reject")?.note;
  return (
    <article className="task" aria-label={task.id} data-stage={task.stage}>
      <h4>
        <span className="muted">{task.id}</span> {task.title}
      </h4>
      {task.roadmap_item && <p className="note">Roadmap: {task.roadmap_item}</p>}
      {rejection && <p className="note">Rejected: {rejection}</p>}
      <div className="chips">
        {task.agents.map((agent) => (
          <span key={agent} className="chip">
            {agent}
          </span>
        ))}
        {Object.entries(task.checks).map(([name, standing]) => (
          <span key={`check ${name}`} className={`chip ${TONES[standing] ?? ""}`}>
            {name} {standing}
          </span>
        ))}
      </div>
      <ul className="task-files">
        {task.files.map((path) => (
          <li key={path}>
            <button type="button" className="link" onClick={() => reveal(`module:${path}`)}>
              {path}
            </button>
          </li>
        ))}
      </ul>
      {task.clashes.slice(-SHOWN_CLASHES).map((clash) => (
        <p key={clash} className="clash">
          <TriangleAlert size={14} aria-label="Clash" /> {clash}
        </p>
      ))}
      {ran
        .filter(({ check }) => task.checks[check] !== "passed")
        .map(({ check, changed, output }) => (
          <div key={check}>
            {changed.length > 0 && <p className="note">{`${changed.join(", ")} changed while ${check} ran.`}</p>}
            {output.length > 0 && <pre className="task-output">{output.join("\n")}</pre>}
          </div>
        ))}
      <History task={task} />
      {task.open && <Moves task={task} onRan={setRan} />}
    </article>
  );
}

function History({ task }: { task: TaskSummary }) {
  return (
    <details>
      <summary>
        {plural(task.journal.length, "step")}, {plural(task.receipts.length, "receipt")}
      </summary>
      <ol>
        {task.journal.map((step) => (
          <li key={step.at + step.move}>
            <span className="muted">{clock(step.at)}</span> <b>{step.move}</b> by {step.by.name}
            {step.move !== "patch" && step.note && `: ${step.note}`}
            {task.receipts
              .find((receipt) => receipt.at === step.at)
              ?.files.map(({ path, before, after }) => (
                <code key={path} className="receipt" title={`${before} → ${after}`}>
                  {path} {brief(before)} → {brief(after)}
                </code>
              ))}
          </li>
        ))}
      </ol>
    </details>
  );
}

function Moves({ task: { id, checks, moves }, onRan }: { task: TaskSummary; onRan(ran: CheckOutput[]): void }) {
  const [isAsking, setAsking] = useState(false);
  const isRunning = useStore((state) => state.status?.verifying.includes(id));
  const [reason, setReason] = useState<string | null>(null);
  const owesChecks = Object.values(checks).some((standing) => standing !== "passed");

  async function verify() {
    setAsking(true);
    onRan([]);
    onRan((await act("verify", { id }))?.ran ?? []);
    setAsking(false);
  }

  if (reason !== null) {
    const reject = () => act("reject", { id, note: reason });
    return (
      <div className="actions">
        <input
          type="text"
          aria-label="Reason"
          placeholder="Why?"
          value={reason}
          ref={(input) => input?.focus()}
          onChange={(event) => setReason(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && reject()}
        />
        <button type="button" className="button alarm" onClick={reject}>
          Reject
        </button>
        <Button icon={X} label="Cancel" onClick={() => setReason(null)} />
      </div>
    );
  }
  return (
    <div className="actions">
      {owesChecks && (
        <Button
          icon={Play}
          label={isAsking || isRunning ? "Verifying…" : "Verify"}
          showsLabel
          disabled={isAsking || isRunning}
          onClick={verify}
        />
      )}
      {isRunning && <Button icon={Square} label="Stop" showsLabel onClick={() => act("cancel", { id })} />}
      {!owesChecks && moves.includes("submit") && (
        <Button icon={Send} label="Submit" showsLabel onClick={() => act("submit", { id })} />
      )}
      {!owesChecks && moves.includes("approve") && (
        <Button icon={Check} label="Approve" showsLabel data-active onClick={() => act("approve", { id })} />
      )}
      <Button icon={X} label="Reject" showsLabel onClick={() => setReason("")} />
    </div>
  );
}
