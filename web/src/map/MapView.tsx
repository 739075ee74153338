import { memo, useEffect, useMemo, useRef } from "react";
import type { Arrow } from "../api/types";
import type { Picture } from "../layout/arrange";
import { lineage } from "../layout/levels";
import { route } from "../layout/route";
import { select } from "../state/actions";
import { features } from "../state/features";
import { useStore } from "../state/store";
import { ArrowLabel, ArrowLine } from "./ArrowView";
import { BoxView } from "./BoxView";
import { attachCamera } from "./camera";
import { markOf } from "./marks";

const CLEAR_WITHOUT_DIMMING = 10;

export function MapView() {
  const picture = useStore((state) => state.picture);
  const isSettled = useStore((state) => state.isSettled && (state.aim === null || !state.picture?.boxes.size));
  const isDragging = useStore((state) => state.isDragging);
  const hasBaseline = useStore((state) => state.view.since !== null);
  const svg = useRef<SVGSVGElement>(null);
  const world = useRef<SVGGElement>(null);
  useEffect(() => {
    if (svg.current && world.current) attachCamera(svg.current, world.current);
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape clears the selection too
    // biome-ignore lint/a11y/useSemanticElements: SVG has no fieldset
    <svg
      ref={svg}
      className="map"
      role="group"
      aria-label="Architecture map"
      data-settled={isSettled}
      data-revision={picture?.scene.revision}
      data-dragging={isDragging || undefined}
      data-comparing={hasBaseline || undefined}
      onClick={(event) => event.target === svg.current && select(null)}
    >
      <g ref={world} className="world">
        {picture && <Drawing key={picture.stage} picture={picture} />}
      </g>
    </svg>
  );
}

const Drawing = memo(function Drawing({ picture }: { picture: Picture }) {
  const selected = useStore((state) => state.view.selected);
  const marks = useStore((state) => state.marks);
  const showsAll = useStore((state) => state.showsAllArrows);
  const { arrows } = picture.scene;
  const chosen = selected === null ? undefined : picture.boxes.get(selected);
  const isSelecting = chosen !== undefined && !chosen.open && arrows.length > CLEAR_WITHOUT_DIMMING;
  const isLit = (arrow: Arrow) => [arrow.id, arrow.source, arrow.target].includes(selected ?? "");

  const summoned = arrows.filter((arrow) => !arrow.strong && !showsAll && (isLit(arrow) || markOf(marks, arrow.id)));
  const summonedIds = summoned.map((arrow) => arrow.id).join("\n");
  // biome-ignore lint/correctness/useExhaustiveDependencies: the ids stand for the list
  const routes = useMemo(
    () =>
      route(picture, [
        ...picture.scene.arrows.filter((arrow) => (showsAll ? !arrow.is_sum : arrow.strong)),
        ...summoned,
      ]),
    [picture, showsAll, summonedIds],
  );

  const involved = new Set(arrows.filter(isLit).flatMap((arrow) => [arrow.source, arrow.target]));
  const isDimmed = (id: string) =>
    isSelecting && id !== selected && !lineage(picture.boxes, id).some((each) => involved.has(each));
  const boxes = (open: boolean) =>
    [...picture.boxes.values()]
      .filter((box) => box.open === open)
      .map((box) => {
        const mark = markOf(marks, box.id);
        const dims = !open && !mark?.tone && isDimmed(box.id);
        return <BoxView key={box.id} box={box} mark={mark} isSelected={box.id === selected} isDimmed={dims} />;
      });
  const each = (Part: typeof ArrowLine) =>
    routes.map((one) => {
      const emphasis = isLit(one.arrow) ? "lit" : isSelecting ? "dimmed" : undefined;
      // A new key fades a moved arrow in once its boxes have glided.
      return <Part key={one.arrow.id + one.path} route={one} mark={markOf(marks, one.arrow.id)} emphasis={emphasis} />;
    });
  return (
    <>
      <g>{boxes(true)}</g>
      <g>{each(ArrowLine)}</g>
      <g>{each(ArrowLabel)}</g>
      <g>{boxes(false)}</g>
      <g className="layers">{features.map(({ Layer, name }) => Layer && <Layer key={name} picture={picture} />)}</g>
    </>
  );
});
