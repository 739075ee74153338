import "./timeline.css";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type CSSProperties, useLayoutEffect, useRef } from "react";
import type { ToolCall } from "../../api/types";
import { groupBy } from "../../layout/geometry";
import { reveal } from "../../state/actions";
import type { Feature } from "../../state/features";
import { usePreferences } from "../../state/preferences";
import { setView, useStore } from "../../state/store";
import { Button, clock } from "../../ui/controls";
import { CATEGORY_ICONS, durationOf, NoAgents } from "../agents/ActivityList";
import { useAgents } from "../agents/state";
import { useReplay } from "../replay/state";
import { timeScale } from "./scale";

const MAX_CALLS = 300;
const MAX_REVISIONS = 200;
const NAMES_WIDTH = 170;
const LANE_HEIGHT = 26;
const MIN_CALL_WIDTH = 20;

function describe(call: ToolCall): string {
  const revisions = call.revisions.length ? `revision ${call.revisions.join(", ")}` : "";
  const what = `${call.tool} ${call.paths.join(", ")}`.trim();
  return [what, call.outcome, durationOf(call), revisions].filter(Boolean).join(" · ");
}

/** Shows what an edit changed; for any other call, its file. */
function visit(call: ToolCall) {
  const [first] = call.revisions;
  if (first) setView({ revision: call.revisions.at(-1), since: `revision:${first - 1}` });
  if (call.paths[0]) reveal(`module:${call.paths[0]}`);
}

function Timeline() {
  const activity = useStore((state) => state.activity);
  const shown = useStore((state) => state.view.revision);
  const all = useAgents((agents) => agents.all);
  const history = useReplay((replay) => replay.revisions);
  const isOpen = usePreferences((preferences) => preferences.showsTimeline);
  const scroller = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) scroller.current?.scrollTo(scroller.current.scrollWidth, scroller.current.scrollHeight);
  });
  if (!isOpen || !activity.calls.length) return null;

  const calls = activity.calls.slice(-MAX_CALLS);
  const callsOf = groupBy(calls, (call) => call.agent);
  const lanes = all.filter(({ agent }) => callsOf.has(agent.id));
  const turns = activity.turns.filter((turn) => calls.some((call) => call.turn === turn.id));
  const spans = [...calls, ...turns].flatMap((span) => [span.started_at, span.ended_at ?? span.started_at]);
  const start = Math.min(...spans);
  const revisions = history.filter(({ at }) => at >= start).slice(-MAX_REVISIONS);
  const scale = timeScale([...spans, ...revisions.map(({ at }) => at)], innerWidth - NAMES_WIDTH);
  const extent = (span: Pick<ToolCall, "started_at" | "ended_at">) => {
    const left = scale.at(span.started_at);
    return {
      left,
      width: Math.max(MIN_CALL_WIDTH, (span.ended_at === null ? scale.width - 12 : scale.at(span.ended_at)) - left),
    };
  };
  const authorOf = (revision: number) =>
    lanes.find(({ agent }) => callsOf.get(agent.id)?.some((call) => call.revisions.includes(revision)));

  return (
    <section
      ref={scroller}
      className="timeline"
      aria-label="Timeline"
      onScroll={({ currentTarget: pane }) => {
        isAtEnd.current =
          pane.scrollLeft + pane.clientWidth >= pane.scrollWidth - 4 &&
          pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 4;
      }}
    >
      {lanes.map((who) => (
        <div key={who.agent.id} className="lane" style={{ "--colour": who.colour } as CSSProperties}>
          <span
            className="lane-name"
            data-subagent={who.agent.parent ? true : undefined}
            title={`${who.agent.host}: ${who.name}`}
          >
            {who.name}
          </span>
          <div className="track" style={{ width: scale.width }}>
            {turns
              .filter((turn) => turn.agent === who.agent.id)
              .map((turn) => (
                <span
                  key={turn.id}
                  className="turn"
                  style={extent(turn)}
                  title={`Turn from ${clock(turn.started_at)} ${durationOf(turn)}`}
                />
              ))}
            {callsOf.get(who.agent.id)?.map((call) => (
              <Button
                key={call.id}
                className="call"
                icon={CATEGORY_ICONS[call.category]}
                label={describe(call)}
                style={extent(call)}
                data-category={call.category}
                data-outcome={call.outcome}
                onClick={() => visit(call)}
              >
                {extent(call).width > 3 * MIN_CALL_WIDTH && (
                  <span>{call.paths[0]?.split("/").at(-1) ?? call.tool}</span>
                )}
              </Button>
            ))}
          </div>
        </div>
      ))}
      <div className="lane revisions">
        <span className="lane-name">Revisions</span>
        <div className="track" style={{ width: scale.width }}>
          {revisions.map(({ revision, at }) => {
            const author = authorOf(revision);
            const reach = author ? (lanes.length - lanes.indexOf(author)) * LANE_HEIGHT : 0;
            const label = `Revision ${revision} at ${clock(at)}${author ? `, by ${author.name}` : ""}`;
            return (
              <button
                key={revision}
                type="button"
                className="revision"
                style={{ left: scale.at(at), "--colour": author?.colour, "--reach": `${reach}px` } as CSSProperties}
                title={label}
                aria-label={label}
                aria-pressed={revision === shown}
                onClick={() => setView({ revision, since: `revision:${revision - 1}` })}
              />
            );
          })}
        </div>
      </div>
    </section>
  );
}

function Toggle() {
  const hasCalls = useStore((state) => state.activity.calls.length > 0);
  const isOpen = usePreferences((preferences) => preferences.showsTimeline);
  if (!hasCalls) {
    return (
      <p className="muted hint">
        <NoAgents />
      </p>
    );
  }
  const flip = () => usePreferences.setState({ showsTimeline: !isOpen });
  return (
    <Button icon={isOpen ? ChevronDown : ChevronUp} label="Timeline" showsLabel aria-expanded={isOpen} onClick={flip} />
  );
}

export default { order: 60, Control: Toggle, Dock: Timeline } satisfies Feature;
