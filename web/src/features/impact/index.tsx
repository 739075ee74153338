import { Radar } from "lucide-react";
import { useEffect, useState } from "react";
import { post } from "../../api/daemon";
import { source } from "../../api/source";
import type { Arrow, Box, DependentList } from "../../api/types";
import { groupBy } from "../../layout/geometry";
import type { Feature } from "../../state/features";
import { setMarks, useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, NodeRow, plural, Section } from "../../ui/controls";
import { boxesAround } from "../agents/state";

const ROWS = 60;
const MATCHES = 3;

/** For an arrow, what depends on the code that it starts from. */
function Impact({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const [isWanted, setWanted] = useState(false);
  if (box && !box.node) return null;
  if (isWanted) return <Found box={box} arrow={arrow} />;
  return (
    <Section title="Impact">
      <p className="actions">
        <Button icon={Radar} label="Show what depends on this" showsLabel onClick={() => setWanted(true)} />
      </p>
    </Section>
  );
}

function Found({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const lens = useStore((state) => state.view.lens);
  const picture = useStore((state) => state.picture);
  const unresolved = useStore((state) => state.status?.coverage.unresolved_calls ?? 0);
  const isLimited = useStore((state) => Object.keys(state.status?.coverage.limited ?? {}).length > 0);
  const found = useAnswer("the impact", JSON.stringify([box?.id, arrow?.id, lens]), async (moment) => {
    const ids = box ? [box.node] : (await source.edges(arrow?.edges ?? [], moment)).map((link) => link.source.id);
    const dependents = await post<DependentList>("/api/view/dependents", { ids, ...moment });
    return {
      ...dependents,
      trails: await source.trails(
        dependents.listed.map(({ node }) => node.id),
        lens,
        moment,
      ),
    };
  });
  useEffect(() => {
    const boxes = picture ? Object.values(found?.trails ?? {}).flatMap((ways) => boxesAround(picture, ways)) : [];
    const counts = [...groupBy(boxes, (id) => id)];
    setMarks(
      "impact",
      Object.fromEntries(counts.map(([id, hits]) => [id, { tone: "warning", badge: `${hits.length} affected` }])),
    );
    return () => setMarks("impact", {});
  }, [found, picture]);
  const isSample = arrow && arrow.edges.length < Object.values(arrow.relations).reduce((sum, count) => sum + count, 0);
  if (!found) return <Section title="Impact">…</Section>;
  const possible = found.possible_uses;
  return (
    <Section title="Impact" count={`${found.listed.length}${found.is_complete && !isSample ? "" : " or more"}`}>
      {found.listed.slice(0, ROWS).map(({ node, distance }) => (
        <NodeRow key={node.id} node={node} note={distance === 1 ? "directly" : `${distance} steps`} />
      ))}
      {found.listed.length > ROWS && (
        <p className="note">
          <code>graphlin impact</code> lists them all.
        </p>
      )}
      {!found.listed.length && <p className="note">No edge on the map leads to this.</p>}
      {[...possible.hints, ...possible.gaps].map((text) => (
        <p key={text} className="note">
          {text}
        </p>
      ))}
      {possible.text_match_count > 0 && (
        <p className="note">
          Its name also stands on {plural(possible.text_match_count, "line")} that no edge explains, such as{" "}
          {possible.text_matches
            .slice(0, MATCHES)
            .map(({ path, line }) => `${path}:${line}`)
            .join(", ")}
          .
        </p>
      )}
      {unresolved > 0 && (
        <p className="note">The project has {plural(unresolved, "unresolved call")}, which may hide more.</p>
      )}
      {isLimited && (
        <p className="note">Some files reached a limit, which may hide more. The status panel lists them.</p>
      )}
    </Section>
  );
}

export default { order: 40, Section: Impact } satisfies Feature;
