import { ShieldAlert } from "lucide-react";
import { create } from "zustand";
import { post } from "../../api/daemon";
import type { Arrow, Box, PlacedViolation, ViolationList } from "../../api/types";
import { EvidenceList } from "../../chrome/inspector/EvidenceList";
import { togglePanel } from "../../state/actions";
import type { Feature } from "../../state/features";
import { getState, type Mark, report, setMarks, watch } from "../../state/store";
import { plural, Section } from "../../ui/controls";

const useRules = create<ViolationList>(() => ({ count: 0, placed: [], problem: null }));

let isAsking = false;
let isDue = false;

async function check() {
  const { view, picture, connection } = getState();
  isDue = isAsking;
  if (isAsking || !picture || connection !== "connected") return;
  isAsking = true;
  const viewpoint = { lens: view.lens, focus: view.focus, expanded: view.expanded };
  await post<ViolationList>("/api/view/violations", { viewpoint, revision: view.revision }).then(
    (found) => useRules.setState(found),
    report,
  );
  isAsking = false;
  const marks: Record<string, Mark> = {};
  for (const { violation, on } of useRules.getState().placed.toReversed()) {
    for (const id of on)
      marks[id] = { tone: violation.severity === "error" ? "danger" : "warning", badge: "breaks a rule" };
  }
  setMarks("rules", marks);
  if (isDue) check();
}

function Count() {
  const { count, problem } = useRules();
  if (!count && !problem) return null;
  return (
    <button type="button" className="button alarm" onClick={() => togglePanel("rules")}>
      <ShieldAlert size={16} aria-hidden />
      {problem ? "Rules unreadable" : plural(count, "violation")}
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
  const { count, placed, problem } = useRules();
  return (
    <>
      {!count && <p className="note">{problem ?? "No rule of graphlin.toml is broken."}</p>}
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
