import { useState } from "react";
import { get, post } from "../../api/daemon";
import type { CoverageReport, DaemonStatus, Policy } from "../../api/types";
import { report, useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Check, Section } from "../../ui/controls";

const SWITCHES: Record<keyof Policy, [label: string, consequence: string]> = {
  read_source: ["Read source files", "Graphlin will read and parse the project's files."],
  display_evidence: ["Show source lines", "Redacted source lines will be shown here and to agents that ask."],
  persist_evidence: ["Store source lines", "Redacted source will be written to your data directory."],
  send_source: [
    "Send source to the classifier",
    "Redacted snippets of files that change, or that agents read, will go to TypeSafe's Jev at api.typesafe.ai, or to the daemon's TYPESAFE_BASE_URL if that is set.",
  ],
};
const MAX_FILES = 100;

function Facts({ rows }: { rows: [string, string | number][] }) {
  return (
    <dl className="facts spread">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value.toLocaleString("en")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Privacy({ policy }: { policy: Policy }) {
  const [asking, setAsking] = useState<string | null>(null);
  function set(name: string, on: boolean) {
    setAsking(null);
    post("/api/act/policy", { switch: name, on, confirmed: on }).catch(report);
  }
  return Object.entries(SWITCHES).map(([name, [label, consequence]]) => (
    <div key={name}>
      <Check
        label={label}
        checked={policy[name as keyof Policy]}
        onChange={(on) => (on ? setAsking(name) : set(name, false))}
      />
      {asking === name && (
        <p className="confirm" role="alert">
          {consequence}
          <span className="actions">
            <button type="button" className="button" onClick={() => set(name, true)}>
              Turn on
            </button>
            <button type="button" className="button" onClick={() => setAsking(null)}>
              Cancel
            </button>
          </span>
        </p>
      )}
    </div>
  ));
}

function FilesWithGaps() {
  const coverage = useStore((state) => JSON.stringify(state.status?.coverage));
  const gaps = useAnswer("the files with gaps", coverage, () => get<CoverageReport>("/api/ask/coverage"));
  const remarks = Object.entries(gaps?.files ?? {}).map(([path, file]) => {
    const damage = file.damaged_lines.length > 0 && `syntax error at line ${file.damaged_lines[0]}`;
    const imports = file.unresolved_imports.length > 0 && `unresolved: ${file.unresolved_imports.join(", ")}`;
    return [path, [file.skipped, file.unparsed, damage, ...file.limits, imports].filter(Boolean).join("; ")];
  });
  const rows = [
    ...(gaps?.unavailable ?? []).map((path) => [path, "cannot be read"]),
    ...remarks.filter(([, remark]) => remark),
  ];
  if (!rows.length) return null;
  return (
    <Section title="Files with gaps" count={rows.length > MAX_FILES ? `${MAX_FILES} of ${rows.length}` : rows.length}>
      <ul className="gaps">
        {rows.slice(0, MAX_FILES).map(([path, remark]) => (
          <li key={`${path} ${remark}`}>
            {path} <span className="muted">{remark}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function scanState({ progress, problem, idle }: DaemonStatus): string {
  if (progress) return `${progress.stage}, ${progress.done} of ${progress.total}`;
  if (problem) return "stopped";
  return idle ? "up to date" : "catching up";
}

export function StatusPanel() {
  const status = useStore((state) => state.status);
  const connection = useStore((state) => state.connection);
  const activity = useStore((state) => state.activity);
  if (!status) return <p className="note">The daemon has not answered yet.</p>;
  const { coverage } = status;
  const sum = (counts: Record<string, number>) => Object.values(counts).reduce((a, b) => a + b, 0);
  return (
    <>
      <Facts
        rows={[
          ["Connection", connection],
          ["Scan", scanState(status)],
          ["File watcher", status.watching ? "on" : "polling"],
          ["Nodes", status.nodes],
          ["Edges", status.edges],
        ]}
      />
      {status.watch_problem && <p className="note">Changes take longer to show: {status.watch_problem}</p>}
      <Section title="Privacy">
        <Privacy policy={status.policy} />
      </Section>
      <Section title="Coverage">
        <Facts
          rows={[
            ["Files", coverage.files],
            ["Unparsed files", sum(coverage.unparsed)],
            ["Skipped files", sum(coverage.skipped)],
            ["Files with syntax errors", coverage.damaged],
            ["Unreadable files", coverage.unavailable],
            ["Limits reached", sum(coverage.limited)],
            ["Unresolved imports", coverage.unresolved_imports],
            ["Unresolved calls", coverage.unresolved_calls],
            ["Unknown events", activity.unknown_events],
            ["Dropped events", activity.dropped_events],
          ]}
        />
      </Section>
      <FilesWithGaps />
    </>
  );
}
