import { MoveRight, Play } from "lucide-react";
import { memo, useState } from "react";
import type { Arrow, Box, ListedFact } from "../../api/types";
import { EvidenceList } from "../../chrome/inspector/EvidenceList";
import { RECORDED_ICONS, type RecordedKind } from "../../notation/recorded";
import { reveal, setLens } from "../../state/actions";
import { useStore } from "../../state/store";
import { plural, Section } from "../../ui/controls";
import { play } from "./player";
import { SHOW_FACTS, useFacts } from "./state";
import { Upkeep } from "./Upkeep";

/** More rows than this at once would make the panel slow to open. */
const PAGE = 2_000;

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

const Entry = memo(function Entry({ fact, hasEvidence }: { fact: ListedFact; hasEvidence?: boolean }) {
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
      {fact.stale && <p className="note">{fact.stale}</p>}
      <Upkeep fact={fact}>
        <Standing fact={fact} />
      </Upkeep>
      {hasEvidence && <EvidenceList evidence={fact.evidence.slice(0, 3)} shown={0} />}
    </div>
  );
});

function Entries({ title, facts, hasNotes }: { title: string; facts: ListedFact[]; hasNotes?: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  if (!facts.length) return null;
  return (
    <Section title={title} count={facts.length}>
      {facts.slice(0, limit).map((fact) => (
        <Entry key={fact.id} fact={fact} hasEvidence={hasNotes && fact.kind === "note"} />
      ))}
      {facts.length > limit && (
        <button type="button" className="button" onClick={() => setLimit(limit + PAGE)}>
          Show more ({plural(facts.length - limit, "fact")} left)
        </button>
      )}
    </Section>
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
  const { all } = useFacts();
  const problem = useStore((state) => state.failures[SHOW_FACTS]?.cause);
  const [text, setText] = useState("");
  const groupOf = (fact: ListedFact) => GROUPS.find(([, holds]) => holds(fact))?.[0];
  if (!all.length) return <p className="note">{problem ?? "Nothing is recorded."}</p>;
  const wanted = text.trim().toLowerCase();
  const found = all.filter((fact) => `${fact.id} ${fact.title} ${fact.description}`.toLowerCase().includes(wanted));
  return (
    <>
      <input
        type="text"
        className="fact-filter"
        aria-label="Filter the facts"
        placeholder={`Filter ${plural(all.length, "fact")}`}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {!found.length && <p className="note">No fact matches.</p>}
      {GROUPS.map(([title]) => (
        <Entries key={title} title={title} facts={found.filter((fact) => groupOf(fact) === title)} />
      ))}
    </>
  );
}

/** What was said of the selected box or arrow. */
export function RecordedSection({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const facts = useFacts((state) => state.all).filter(
    (fact) => arrow?.edges.includes(fact.id) || (box?.node && [fact.id, ...fact.about].includes(box.node)),
  );
  return <Entries title="Recorded" facts={facts} hasNotes />;
}
