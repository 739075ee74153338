import { ArrowLeft, ArrowRight, LogIn, Maximize2, Minimize2, X } from "lucide-react";
import type { ReactNode } from "react";
import { isLive, source } from "../../api/source";
import type { Arrow, Box, Change, InspectedEdge, Provenance } from "../../api/types";
import type { Picture } from "../../layout/arrange";
import { countOf } from "../../layout/sizes";
import { enter, reveal, select, toggle } from "../../state/actions";
import { features } from "../../state/features";
import { useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, KindIcon, NodeRow, Section } from "../../ui/controls";
import { EvidenceList } from "./EvidenceList";

const BASES = {
  parsed: "Read from the code",
  configured: "Read from configuration; no code was seen to use it",
  classified: "Judged by the classifier",
  agent: "Recorded by an agent",
  person: "Recorded by a person",
};
const shownOf = (shown: unknown[], count: number) => (shown.length < count ? `${shown.length} of ${count}` : count);
const words = (relation: string) => relation.replace("_", " ");

export function Inspector() {
  const picture = useStore((state) => state.picture);
  const selected = useStore((state) => state.view.selected);
  const box = picture?.boxes.get(selected ?? "");
  const arrow = picture?.scene.arrows.find((each) => each.id === selected);
  if (!picture || !(box || arrow)) return null;
  const sections = features.map(({ Section, name }) => Section && <Section key={name} box={box} arrow={arrow} />);
  return (
    <aside key={selected} aria-label="Inspector">
      {box && <BoxDetails box={box} picture={picture} sections={sections} />}
      {arrow && <ArrowDetails arrow={arrow} picture={picture} sections={sections} />}
    </aside>
  );
}

function Head({
  claim,
  kind,
  children,
}: {
  claim: Provenance & { change: Change | null };
  kind: string;
  children: ReactNode;
}) {
  return (
    <>
      <div className="panel-head">
        <h2>{children}</h2>
        <Button icon={X} label="Close" onClick={() => select(null)} />
      </div>
      <p className="chips">
        <span className="chip">{kind}</span>
        <span className="chip" title={BASES[claim.basis]}>
          {claim.basis}
        </span>
        <span className={claim.tentative ? "chip warning" : "chip"}>{claim.tentative ? "tentative" : "accepted"}</span>
        <span className={claim.stale ? "chip warning" : "chip"}>{claim.stale ? "stale" : "current"}</span>
        {claim.change && <span className={`chip ${claim.change}`}>{claim.change}</span>}
      </p>
      {claim.stale && <p className="note">This held when last read, and the files cannot confirm it now.</p>}
    </>
  );
}

function BoxDetails({ box, picture, sections }: { box: Box; picture: Picture; sections: ReactNode }) {
  const found = useAnswer("the details", box.id, async (moment) => (box.node ? source.node(box.node, moment) : null));
  const arrows = picture.scene.arrows.filter((arrow) => arrow.source === box.id || arrow.target === box.id);
  const details = Object.entries(box.details);
  return (
    <>
      <Head claim={box} kind={box.kind}>
        <KindIcon kind={box.kind} /> {found?.node.name ?? box.name}
      </Head>
      {box.expandable && box.id !== picture.scene.focus.at(-1)?.id && (
        <p className="actions">
          {isLive && !box.outside && (
            <Button
              icon={box.open ? Minimize2 : Maximize2}
              label={box.open ? "Collapse" : "Expand"}
              showsLabel
              onClick={() => toggle(box)}
            />
          )}
          <Button icon={LogIn} label="Drill in" showsLabel onClick={() => enter(box)} />
        </p>
      )}
      {details.length > 0 && (
        <dl className="facts">
          {details.map(([name, value]) => (
            <div key={name}>
              <dt>{words(name)}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {found && (
        <Section title="Evidence" count={shownOf(found.node.evidence, found.evidence_count)}>
          <EvidenceList evidence={found.node.evidence} />
        </Section>
      )}
      {arrows.length > 0 && (
        <Section title="Arrows" count={arrows.length}>
          {arrows
            .sort((a, b) => b.count - a.count)
            .map((arrow) => (
              <ArrowRow key={arrow.id} arrow={arrow} from={box} picture={picture} />
            ))}
        </Section>
      )}
      {found && <Neighbours title="Used by" links={found.incoming} count={found.incoming_count} end="source" />}
      {found && <Neighbours title="Uses" links={found.outgoing} count={found.outgoing_count} end="target" />}
      {sections}
    </>
  );
}

function ArrowRow({ arrow, from, picture }: { arrow: Arrow; from: Box; picture: Picture }) {
  const isOutgoing = arrow.source === from.id;
  const Icon = isOutgoing ? ArrowRight : ArrowLeft;
  return (
    <button type="button" className="row" onClick={() => select(arrow.id)}>
      <Icon className="kind-icon" size={15} role="img" aria-label={isOutgoing ? "to" : "from"} />
      <span className="row-name">{picture.boxes.get(isOutgoing ? arrow.target : arrow.source)?.name}</span>
      <span className="row-note">{`${arrow.label} ${countOf(arrow)}`}</span>
    </button>
  );
}

function Neighbours({
  title,
  links,
  count,
  end,
}: {
  title: string;
  links: InspectedEdge[];
  count: number;
  end: "source" | "target";
}) {
  if (!count) return null;
  return (
    <Section title={title} count={shownOf(links, count)}>
      {links.map((link) => (
        <NodeRow key={link.edge.id} node={link[end]} note={words(link.edge.relation)} />
      ))}
    </Section>
  );
}

function ArrowDetails({ arrow, picture, sections }: { arrow: Arrow; picture: Picture; sections: ReactNode }) {
  const links =
    useAnswer("the details", arrow.id + arrow.edges.join(), (moment) => source.edges(arrow.edges, moment)) ?? [];
  const relations = Object.entries(arrow.relations);
  const total = relations.reduce((sum, [, count]) => sum + count, 0);
  const go = ({ id, name }: InspectedEdge["source"]) => (
    <button type="button" className="link" onClick={() => reveal(id)}>
      {name}
    </button>
  );
  return (
    <>
      <Head claim={arrow} kind="arrow">
        {picture.boxes.get(arrow.source)?.name} → {picture.boxes.get(arrow.target)?.name}
      </Head>
      <dl className="facts">
        {relations.map(([relation, count]) => (
          <div key={relation}>
            <dt>{words(relation)}</dt>
            <dd>{count.toLocaleString("en")}</dd>
          </div>
        ))}
      </dl>
      <Section title="Evidence" count={links.length < total ? `${links.length} of ${total} edges` : undefined}>
        {links.map(({ edge, source: from, target, evidence_count }, index) => (
          <div key={edge.id} className="edge">
            <p>
              {go(from)} {words(edge.relation)} {go(target)}
              {edge.classification === "tentative" && <span className="chip warning">tentative</span>}
              {edge.validity === "stale" && <span className="chip warning">stale</span>}
            </p>
            <EvidenceList evidence={edge.evidence} shown={index < 4 ? 1 : 0} />
            {edge.evidence.length < evidence_count && (
              <p className="note">
                {shownOf(edge.evidence, evidence_count)} places. <code>graphlin show --format json</code> lists them
                all.
              </p>
            )}
          </div>
        ))}
      </Section>
      {sections}
    </>
  );
}
