import { ShieldAlert } from "lucide-react";
import { create } from "zustand";
import { post } from "../../api/daemon";
import type { Arrow, Box, PlacedViolation, ViolationList } from "../../api/types";
import { EvidenceList } from "../../chrome/inspector/EvidenceList";
import { togglePanel } from "../../state/actions";
import { persistently } from "../../state/failures";
import type { Feature } from "../../state/features";
import { getState, type Mark, setMarks, useStore, watch } from "../../state/store";
import { plural, Section } from "../../ui/controls";

const CHECK_RULES = "check the rules";

const useRules = create<ViolationList>(() => ({ count: 0, placed: [], problem: null, notes: [] }));

const check = persistently(CHECK_RULES, async () => {
  const { view, picture, status } = getState();
  // A part of the graph would match no rule.
  if (!picture || status?.first_scan) return;
  const viewpoint = { lens: view.lens, focus: view.focus, expanded: view.expanded };
  useRules.setState(await post<ViolationList>("/api/view/violations", { viewpoint, revision: view.revision }));
  const marks: Record<string, Mark> = {};
  for (const { violation, on } of useRules.getState().placed.toReversed()) {
    const badge = violation.rule === "unread" ? "cannot be checked" : "breaks a rule";
    for (const id of on) marks[id] = { tone: violation.severity === "error" ? "danger" : "warning", badge };
  }
  setMarks("rules", marks);
});

function Count() {
  const { count, problem, notes } = useRules();
  if (!count && !problem && !notes.length) return null;
  const tally = [count && plural(count, "violation"), notes.length && plural(notes.length, "rule note")];
  return (
    <button
      type="button"
      className={count || problem ? "button alarm" : "button caution"}
      onClick={() => togglePanel("rules")}
    >
      <ShieldAlert size={16} aria-hidden />
      {problem ? "Rules unreadable" : tally.filter(Boolean).join(", ")}
    </button>
  );
}

function Violations({ placed }: { placed: PlacedViolation[] }) {
  return placed.map(({ violation }, index) => (
    <div key={violation.rule + violation.subject} className="edge">
      <p>{violation.message}</p>
      {violation.reason && <p className="note">{violation.reason}</p>}
      <EvidenceList evidence={violation.evidence.slice(0, 3)} shown={index < 3 ? 1 : 0} />
    </div>
  ));
}

function Panel() {
  const { count, placed, problem, notes } = useRules();
  const obstacle = useStore(({ status, failures }) => status?.problem ?? failures[CHECK_RULES]?.cause);
  const doubts = [obstacle && `The rules are not being checked: ${obstacle}`, problem, ...notes].filter(Boolean);
  return (
    <>
      {[...new Set(doubts)].map((doubt) => (
        <p key={doubt} className="confirm">
          {doubt}
        </p>
      ))}
      {!count && !doubts.length && <p className="note">No rule of graphlin.toml is broken.</p>}
      <Violations placed={placed} />
      {count > placed.length && (
        <p className="note">
          <code>graphlin check</code> lists all {count}.
        </p>
      )}
    </>
  );
}

function Broken({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const placed = useRules().placed.filter(({ on }) => on.includes(box?.id ?? arrow?.id ?? ""));
  if (!placed.length) return null;
  return (
    <Section title="Broken rules" count={placed.length}>
      <Violations placed={placed} />
    </Section>
  );
}

export default {
  order: 22,
  // An edit to the rules makes no revision, but the daemon's status stirs.
  start: () => watch((state) => [state.picture?.scene, state.status], check),
  Tool: Count,
  Section: Broken,
  panel: { id: "rules", title: "Rules", Body: Panel },
} satisfies Feature;
