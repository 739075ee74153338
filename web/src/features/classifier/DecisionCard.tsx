import type { ReactNode } from "react";
import type { ListedDecision, ListedRuling, Pick } from "../../api/types";
import { Section } from "../../ui/controls";

export const words = (name: string) => name.replaceAll("_", " ");

function Gauge({ name, value, note }: { name: string; value: number | null; note?: ReactNode }) {
  if (value === null) return null;
  return (
    <div className="gauge">
      <dt>
        {words(name)} {note}
      </dt>
      <dd>
        <progress aria-label={words(name)} value={value} />
        {value.toFixed(2)}
      </dd>
    </div>
  );
}

function Picked({ name, pick, shown }: { name: string; pick: Pick | null; shown?: string | null }) {
  if (!pick) return null;
  return (
    <>
      <Gauge name={name} value={pick.probability} note={<strong>{shown ?? words(pick.option)}</strong>} />
      <Gauge name={`${name} confidence`} value={pick.confidence} />
    </>
  );
}

function Answers({ ruling: { entity, target, result, reasons, finding } }: { ruling: ListedRuling }) {
  const isListed = finding.target?.option.startsWith("target_");
  return (
    <Section title={`Calls on ${entity}`} count={result}>
      {reasons.length > 0 && <p className="note">Held back by: {reasons.join(", ")}.</p>}
      <dl>
        {Object.entries(finding.support)
          .sort(([, a], [, b]) => b - a)
          .map(([relation, value]) => (
            <Gauge key={relation} name={relation} value={value} />
          ))}
        <Gauge name="missing context" value={finding.missing_context} />
        <Picked name="role" pick={finding.role} />
        <Picked name="target" pick={finding.target} shown={isListed ? target : null} />
        <Gauge name="relevance" value={finding.relevance} />
        <Picked name="route" pick={finding.route.domain} />
      </dl>
      {finding.route.fallback && <p className="note">The route is discarded: {finding.route.fallback}.</p>}
    </Section>
  );
}

export function DecisionCard({ decision, isOpen }: { decision: ListedDecision; isOpen: boolean }) {
  const { caller, result, rulings, signals } = decision;
  const targets = [...new Set(rulings.flatMap((ruling) => ruling.target ?? []))].join(", ");
  return (
    <details className="decision" data-result={result} open={isOpen}>
      <summary>
        <span className="row-name">
          {caller ?? "A snippet"} {targets && `→ ${targets}`}
        </span>
        {decision.stale && <span className="chip warning">stale</span>}
        <span className="chip result">{result}</span>
      </summary>
      <p className="note">
        {decision.path}
        {decision.line && `:${decision.line}`} {decision.model && `· ${decision.model}`}
      </p>
      {result === "withheld" && <p className="note">Stage A could not rule out a secret, so it went no further.</p>}
      {rulings.map((ruling) => (
        <Answers key={JSON.stringify(ruling)} ruling={ruling} />
      ))}
      <Section title="Intake">
        <dl>
          <Gauge name="sensitivity" value={decision.sensitivity} />
          <Picked name="activity" pick={decision.activity} />
        </dl>
      </Section>
      {signals && (
        <Section title="Place in the queue">
          <dl>
            {Object.entries(signals).map(([name, value]) => (
              <Gauge key={name} name={name} value={value} />
            ))}
          </dl>
        </Section>
      )}
    </details>
  );
}
