import { HEAD_LENGTH, type Route } from "../layout/route";
import { countOf, LABEL_TYPE } from "../layout/sizes";
import { abridged } from "../layout/text";
import { caveatsOf } from "../notation/caveats";
import { select } from "../state/actions";
import type { Mark } from "../state/store";
import { attributesOf } from "./marks";
import { Tag, tagWidth } from "./Tag";

interface Props {
  route: Route;
  mark: Mark | undefined;
  emphasis: "lit" | "dimmed" | undefined;
}

export function ArrowLine({ route: { arrow, path, tip }, mark, emphasis }: Props) {
  const angle = (Math.atan2(tip.out.y, tip.out.x) * 180) / Math.PI;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its label is the button
    <g
      className="arrow line"
      data-source={arrow.source}
      data-target={arrow.target}
      data-emphasis={emphasis}
      {...attributesOf(arrow, mark)}
      onClick={() => select(arrow.id)}
    >
      <path className="reach" d={path} />
      <path className="stroke" d={path} strokeWidth={Math.min(2.8, 1.4 + Math.log10(arrow.count) * 0.4)} />
      <path
        className="head"
        d={`M1 0L${HEAD_LENGTH} -4V4z`}
        transform={`translate(${tip.x} ${tip.y}) rotate(${angle})`}
      />
    </g>
  );
}

export function ArrowLabel({ route: { arrow, label }, mark, emphasis }: Props) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
    <g
      className="arrow label"
      role="button"
      tabIndex={-1}
      aria-description={["arrow", ...caveatsOf(arrow), arrow.change].filter(Boolean).join(", ")}
      transform={`translate(${label.x} ${label.y})`}
      data-emphasis={emphasis}
      {...attributesOf(arrow, mark)}
      onClick={() => select(arrow.id)}
    >
      <rect width={label.width} height={label.height} rx={5} />
      <text x={label.width / 2} y={13.5} textAnchor="middle" {...LABEL_TYPE}>
        {abridged(arrow.label, 32)}
        {countOf(arrow) && <tspan className="count">{` ${countOf(arrow)}`}</tspan>}
      </text>
      {mark?.badge && (
        <Tag
          text={mark.badge}
          kind={mark.tone ?? "accent"}
          x={(label.width - tagWidth(mark.badge)) / 2}
          y={label.height + 7}
        />
      )}
    </g>
  );
}
