import "./agents.css";
import { Activity, Crosshair, TriangleAlert } from "lucide-react";
import type { CSSProperties } from "react";
import type { Picture } from "../../layout/arrange";
import { groupBy } from "../../layout/geometry";
import { abridged } from "../../layout/text";
import { Tag, tagWidth } from "../../map/Tag";
import { reveal } from "../../state/actions";
import type { Feature } from "../../state/features";
import { useStore } from "../../state/store";
import { Button } from "../../ui/controls";
import { ActivityList } from "./ActivityList";
import { type Marker, toggleFollowing, trackAgents, useAgents } from "./state";
import { clashes } from "./whereabouts";

function caption({ who, call }: Marker, boxPath: string | null): string {
  const [path = ""] = call.paths;
  const file = path === boxPath ? "" : ` ${abridged(path.split("/").at(-1) ?? "", 24)}`;
  return `${abridged(who.name, 20)} · ${call.category === "edit" ? "editing" : "reading"}${file}`;
}

function Markers({ picture }: { picture: Picture }) {
  const markers = useAgents((agents) => agents.markers);
  return [...groupBy(markers, (marker) => marker.box)].flatMap(([id, here]) => {
    const box = picture.boxes.get(id);
    if (!box) return [];
    const { x, y, width, height } = box.rect;
    return here.map((marker, index) => {
      const text = caption(marker, box.path);
      const gap = 4 + index * 4;
      const style = { "--colour": marker.who.colour, transform: `translate(${x}px, ${y}px)` } as CSSProperties;
      return (
        <g
          key={`${marker.who.agent.id} ${id}`}
          className="marker"
          style={style}
          data-box={id}
          data-outcome={marker.call.outcome}
        >
          <rect className="ring" x={-gap} y={-gap} width={width + 2 * gap} height={height + 2 * gap} rx={8 + gap} />
          <Tag text={text} kind="agent" x={(width - tagWidth(text)) / 2} y={height + 6 + index * 20} />
        </g>
      );
    });
  });
}

function Clashes() {
  const all = useAgents((agents) => agents.all);
  const isLive = useStore((state) => state.view.revision === null);
  const [first, ...others] = isLive ? clashes(all) : [];
  if (!first) return null;
  return (
    <div className="banner danger" role="alert">
      <TriangleAlert size={16} aria-hidden />
      <span>
        {first.editors.map((who) => who.name).join(" and ")} have each edited{" "}
        <button type="button" className="link" onClick={() => reveal(`module:${first.path}`)}>
          {first.path}
        </button>
        {others.length > 0 && `, and ${others.length} more`}.
      </span>
    </div>
  );
}

function Follow() {
  const isFollowing = useAgents((agents) => agents.isFollowing);
  return <Button icon={Crosshair} label="Follow" showsLabel aria-pressed={isFollowing} onClick={toggleFollowing} />;
}

export default {
  order: 30,
  start: trackAgents,
  Layer: Markers,
  Banner: Clashes,
  Tool: Follow,
  panel: { id: "activity", title: "Activity", icon: Activity, Body: ActivityList },
  shortcuts: [{ keys: ["a"], does: "Follow the agents", run: toggleFollowing }],
} satisfies Feature;
