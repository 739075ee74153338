import { MoveRight, Play } from "lucide-react";
import type { Arrow, Box, ListedFact } from "../../api/types";
import { EvidenceList } from "../../chrome/inspector/EvidenceList";
import { RECORDED_ICONS, type RecordedKind } from "../../notation/recorded";
import { reveal, setLens } from "../../state/actions";
import { Section } from "../../ui/controls";
import { play } from "./player";
import { useFacts } from "./state";

const MAX_ROWS = 100;

export function Standing({ fact }: { fact: ListedFact }) {
  return (
    <span className="chips">
      <span className="chip confidence" title="The author's own confidence">
        {fact.confidence}
      </span>
      <span className="chip" title={fact.recorded_by}>
        by {fact.provenance === "agent" ? "an agent" : "a person"}
      </span>
      {fact.stale && <span className="chip warning">stale</span>}
    </span>
  );
}

export function open(fact: ListedFact) {
  if (fact.kind === "flow") play(fact.id);
  else if (fact.kind === "perspective") setLens({ files: false, perspective: fact.id });
  else reveal(fact.kind === "note" || fact.kind === "relationship" ? (fact.about[0] ?? fact.id) : fact.id);
}

function Entry({ fact, hasEvidence }: { fact: ListedFact; hasEvidence?: boolean }) {
  const Icon = fact.kind === "relationship" ? MoveRight : RECORDED_ICONS[fact.kind as RecordedKind];
  return (
    <div className="fact" data-fact={fact.id}>
      <button type="button" className="row" onClick={() => open(fact)}>
        <Icon className="kind-icon" size={15} aria-hidden />
        <span className="row-name">{fact.title}</span>
        <span className="row-note">{fact.kind.replace("_", " ")}</span>
        {fact.kind === "flow" && <Play className="kind-icon" size={14} role="img" aria-label="play" />}
      </button>
      {fact.description && <p className="said">{fact.description}</p>}
      <Standing fact={fact} />
      {fact.stale && <p className="note">{fact.stale}</p>}
      {hasEvidence && <EvidenceList evidence={fact.evidence.slice(0, 3)} shown={0} />}
    </div>
  );
}

const GROUPS: [title: string, holds: (fact: ListedFact) => boolean][] = [
  ["Needs another look", (fact) => fact.stale !== null],
  ["Flows", (fact) => fact.kind === "flow"],
  ["Perspectives", (fact) => fact.kind === "perspective"],
  ["Boundaries", (fact) => fact.kind === "boundary"],
  ["Descriptions", (fact) => fact.kind === "note"],
  ["Entities", (fact) => fact.kind !== "relationship"],
  ["Relationships", () => true],
];

export function FactPanel() {
  const { all, problem } = useFacts();
  const groupOf = (fact: ListedFact) => GROUPS.find(([, holds]) => holds(fact))?.[0];
  if (!all.length) return <p className="note">{problem ?? "Nothing is recorded."}</p>;
  return GROUPS.map(([title]) => {
    const facts = all.filter((fact) => groupOf(fact) === title);
    const count = facts.length > MAX_ROWS ? `${MAX_ROWS} of ${facts.length}` : facts.length;
    return (
      facts.length > 0 && (
        <Section key={title} title={title} count={count}>
          {facts.slice(0, MAX_ROWS).map((fact) => (
            <Entry key={fact.id} fact={fact} />
          ))}
        </Section>
      )
    );
  });
}

/** What was said of the selected box or arrow. */
export function RecordedSection({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const facts = useFacts((state) => state.all).filter(
    (fact) => arrow?.edges.includes(fact.id) || (box?.node && fact.about.includes(box.node)),
  );
  if (!facts.length) return null;
  return (
    <Section title="Recorded" count={facts.length}>
      {facts.slice(0, MAX_ROWS).map((fact) => (
        <Entry key={fact.id} fact={fact} hasEvidence={fact.kind === "note"} />
      ))}
    </Section>
  );
}
