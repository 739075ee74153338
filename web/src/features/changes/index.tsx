import { GitCompareArrows, X } from "lucide-react";
import { useState } from "react";
import { post } from "../../api/daemon";
import type { ChangeList } from "../../api/types";
import { togglePanel } from "../../state/actions";
import { type Baseline, type Feature, features } from "../../state/features";
import { baselineOf } from "../../state/moment";
import { type State, setView, useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Button, NodeRow, Section } from "../../ui/controls";
import { firstRevision, useReplay } from "../replay/state";

const KINDS = ["added", "modified", "removed"] as const;

function baselines({ activity, view, liveRevision }: State): Baseline[] {
  const main = new Map(activity.agents.filter((agent) => !agent.parent).map((agent) => [agent.id, agent]));
  const turn = activity.turns.findLast((each) => main.has(each.agent));
  const session = main.get(turn?.agent ?? "") ?? [...main.values()].at(-1);
  const chosen = Number(
    view.since?.match(/^revision:(\d+)$/)?.[1] ?? Math.max(firstRevision(), (view.revision ?? liveRevision) - 1),
  );
  const since = (id: string, label: string, revision: number) => ({
    id,
    label,
    params: { revision: Math.max(useReplay.getState().oldest, revision) },
  });
  return [
    ...(turn ? [since("turn", "this turn", turn.base_revision)] : []),
    ...(session ? [since("session", "this session", session.base_revision)] : []),
    { id: `revision:${chosen}`, label: "revision", params: { revision: chosen }, Field: RevisionField },
  ];
}

function RevisionField() {
  const revision = useStore((state) => baselineOf(state)?.params.revision);
  const [typed, setTyped] = useState<string | null>(null);
  const live = useStore((state) => state.liveRevision);
  return (
    <input
      type="number"
      aria-label="Baseline revision"
      min={useReplay.getState().oldest}
      max={live}
      value={typed ?? revision}
      onBlur={() => setTyped(null)}
      onChange={({ target }) => {
        setTyped(target.value);
        if (target.value && target.validity.valid) setView({ since: `revision:${target.valueAsNumber}` });
      }}
    />
  );
}

const offered = (state: State) => features.flatMap((feature) => feature.baselines?.(state) ?? []);

function useChanges() {
  const since = useStore((state) => baselineOf(state)?.id);
  return useAnswer("the changes", since ?? "", async (moment) =>
    since ? post<ChangeList>("/api/view/changes", moment) : null,
  );
}

function toggleChanges() {
  const state = useStore.getState();
  setView({ since: state.view.since ? null : offered(state)[0]?.id });
}

function ChangesButton() {
  const isOn = useStore((state) => state.view.since !== null);
  return <Button icon={GitCompareArrows} label="Changes" showsLabel aria-pressed={isOn} onClick={toggleChanges} />;
}

function ChangesBanner() {
  const state = useStore();
  const changes = useChanges();
  const baseline = baselineOf(state);
  if (!state.view.since) return null;
  const counts = KINDS.filter((kind) => changes?.nodes[kind]);
  return (
    <div className="banner changes">
      <label>
        Changes since{" "}
        <select value={baseline?.id ?? ""} onChange={(event) => setView({ since: event.target.value })}>
          {!baseline && <option value="">…</option>}
          {offered(state).map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
      </label>
      {baseline?.Field && <baseline.Field />}
      <span className="chips">
        {counts.map((kind) => (
          <span key={kind} className={`chip ${kind}`}>
            {changes?.nodes[kind]} {kind}
          </span>
        ))}
        {changes && !counts.length && "No change to the architecture."}
        {counts.length > 0 && (
          <button type="button" className="link" onClick={() => togglePanel("changes")}>
            List
          </button>
        )}
      </span>
      <Button icon={X} label="Hide changes" onClick={toggleChanges} />
    </div>
  );
}

function ChangesList() {
  const changes = useChanges();
  if (!changes?.listed.length) return <p className="note">Nothing to list. Press Changes and choose a baseline.</p>;
  return KINDS.filter((kind) => changes.nodes[kind]).map((kind) => {
    const listed = changes.listed.filter(({ change }) => change === kind);
    const total = changes.nodes[kind] ?? 0;
    return (
      <Section key={kind} title={kind} count={listed.length < total ? `${listed.length} of ${total}` : total}>
        {listed.map(({ node }) => (
          <NodeRow key={node.id} node={node} />
        ))}
      </Section>
    );
  });
}

export default {
  order: 25,
  Tool: ChangesButton,
  Banner: ChangesBanner,
  panel: { id: "changes", title: "Changes", Body: ChangesList },
  baselines,
  shortcuts: [{ keys: ["c"], does: "Show or hide changes", run: toggleChanges }],
} satisfies Feature;
