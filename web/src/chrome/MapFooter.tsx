import { Minus, Plus, Scan, WandSparkles } from "lucide-react";
import type { Arrow } from "../api/types";
import { zoomBy } from "../map/camera";
import { fitAll } from "../state/actions";
import { tidy } from "../state/drawing";
import { setState, useStore } from "../state/store";
import { Button, plural } from "../ui/controls";

const LOOKS: [name: string, applies: (arrow: Arrow) => boolean, attributes: object][] = [
  ["in the code", (arrow) => arrow.basis === "parsed", { "data-basis": "parsed" }],
  ["configured", (arrow) => arrow.basis === "configured", { "data-basis": "configured" }],
  ["classified", (arrow) => arrow.basis === "classified", { "data-basis": "classified" }],
  ["by an agent", (arrow) => arrow.basis === "agent", { "data-basis": "agent" }],
  ["by a person", (arrow) => arrow.basis === "person", { "data-basis": "person" }],
  ["tentative", (arrow) => arrow.tentative, { "data-tentative": true }],
  ["stale", (arrow) => arrow.stale, { "data-stale": true }],
];

export function MapFooter() {
  const scene = useStore((state) => state.picture?.scene);
  const showsAll = useStore((state) => state.showsAllArrows);
  if (!scene?.boxes.length) return null;
  const strong = scene.arrows.filter((arrow) => arrow.strong);
  const total = scene.arrows.filter((arrow) => !arrow.is_sum).length;
  const isUntouched = strong.length === scene.arrows.length && !scene.boxes.some((box) => box.open);
  const looks = LOOKS.filter(([, applies]) => scene.arrows.some(applies));
  return (
    <div className="map-footer">
      <ul className="legend" aria-label="Legend">
        {looks.some(([name]) => name !== "in the code") &&
          looks.map(([name, , attributes]) => (
            <li key={name}>
              <svg className="arrow" width="32" height="10" aria-hidden="true" {...attributes}>
                <path className="stroke" d="M0 5h23" strokeWidth={1.5} />
                <path className="head" d="M31 5l-8-4v8z" />
              </svg>
              {name}
            </li>
          ))}
      </ul>
      <p className="omissions">
        {strong.length < scene.arrows.length && (
          <>
            {!showsAll &&
              `Showing the ${strong.length} strongest of ${total} arrows. Select a box for all of its own. `}
            <button type="button" className="link" onClick={() => setState({ showsAllArrows: !showsAll })}>
              {showsAll ? "Show the strongest arrows only" : "Show all"}
            </button>
          </>
        )}
        {isUntouched && "Double-click a box to look inside."}
        {scene.neighbours_left_out > 0 && (
          <span>{plural(scene.neighbours_left_out, "weaker neighbour")} left out.</span>
        )}
      </p>
      <div className="card">
        <Button icon={Minus} label="Zoom out" onClick={() => zoomBy(0.8)} />
        <Button icon={Plus} label="Zoom in" onClick={() => zoomBy(1.25)} />
        <Button icon={Scan} label="Fit" onClick={fitAll} />
        <Button icon={WandSparkles} label="Tidy" showsLabel onClick={tidy} />
      </div>
    </div>
  );
}
