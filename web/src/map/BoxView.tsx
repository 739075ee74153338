import { Pin } from "lucide-react";
import type { Placed } from "../layout/arrange";
import {
  contentWidth,
  FRAME,
  FRAME_TYPE,
  isPart,
  metricsOf,
  SUBTITLE_TYPE,
  subtitleOf,
  titleOf,
} from "../layout/sizes";
import { caveatsOf } from "../notation/caveats";
import { frameOutline, SHAPES } from "../notation/shapes";
import { technologyOf } from "../notation/technology";
import { enter, select, toggle } from "../state/actions";
import type { Mark } from "../state/store";
import { attributesOf } from "./marks";
import { Tag, tagWidth } from "./Tag";
import { useDrag } from "./useDrag";

const SIGNS = { added: "+", removed: "−", modified: "~" } as const;

const DOUBLE_CLICK_MS = 230;
let selecting = 0;

/** Selection waits for a second click, because the inspector could open under the pointer or move the box. */
function click(box: Placed, count: number) {
  clearTimeout(selecting);
  if (!box.expandable || count === 0) select(box.id);
  else if (count === 1) selecting = setTimeout(select, DOUBLE_CLICK_MS, box.id);
  else enter(box);
}

interface Props {
  box: Placed;
  mark: Mark | undefined;
  isSelected: boolean;
  isDimmed: boolean;
}

export function BoxView({ box, mark, isSelected, isDimmed }: Props) {
  const { x, y, width, height } = box.rect;
  const shape = SHAPES[box.kind];
  const outline = box.open ? frameOutline(width, height) : shape.outline(width, height);
  const handle = useDrag(box.id);
  const description = [box.kind, box.path].filter(Boolean).join(", ");
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
    <g
      className={`box ${box.open ? "open" : "closed"} ${isPart(box) ? "part" : "code"}`}
      style={{ transform: `translate(${x}px, ${y}px)` }}
      role="button"
      tabIndex={0}
      aria-description={description}
      aria-pressed={isSelected}
      aria-expanded={box.expandable ? box.open : undefined}
      data-node={box.node ?? undefined}
      data-kind={box.kind}
      data-confidence={box.details.confidence}
      data-outside={box.outside || undefined}
      data-pinned={box.pinned || undefined}
      data-dimmed={isDimmed || undefined}
      {...attributesOf(box, mark)}
      onClick={(event) => click(box, event.detail)}
      onFocus={(event) => event.currentTarget.matches(":focus-visible") && select(box.id)}
    >
      <path className="halo" d={outline} />
      <path className={box.open ? "body" : "body handle"} d={outline} {...(box.open ? {} : handle)} />
      {box.open ? (
        <>
          <rect className="header handle" width={width} height={FRAME.header} {...handle} />
          <shape.icon className="icon" x={16} y={12} size={17} />
          <text className="name" x={40} y={26} {...FRAME_TYPE}>
            {titleOf(box)}
          </text>
        </>
      ) : (
        <Face box={box} />
      )}
      {box.pinned && <Pin className="pin" x={-15} y={-13} size={14} />}
      {box.expandable && <Toggle box={box} />}
      <Tags box={box} mark={mark} />
    </g>
  );
}

function Face({ box }: { box: Placed }) {
  const { width, height } = box.rect;
  const { type, icon, drop, inset } = metricsOf(box);
  const shape = SHAPES[box.kind];
  const subtitle = subtitleOf(box);
  const logo = isPart(box) ? technologyOf(box).logo : undefined;
  const left = box.kind === "folder" ? inset : (width - contentWidth(box)) / 2 - (box.kind === "queue" ? 7 : 0);
  const middle = height / 2 + drop - (box.kind === "more" ? 2 : 0);
  return (
    <>
      {shape.trim && <path className="trim" d={shape.trim(width, height)} />}
      {logo ? (
        <path className="logo" d={logo} transform={`translate(${left} ${middle - icon / 2}) scale(${icon / 24})`} />
      ) : (
        icon > 0 && <shape.icon className="icon" x={left} y={middle - icon / 2} size={icon} strokeWidth={1.75} />
      )}
      <text className="name" x={left + icon * 1.4} y={middle + (subtitle ? -3 : 5)} {...type}>
        {titleOf(box)}
      </text>
      {subtitle && (
        <text className="subtitle" x={left + icon * 1.4} y={middle + 15} {...SUBTITLE_TYPE}>
          {subtitle}
        </text>
      )}
    </>
  );
}

/** For the pointer only: the keyboard has Space, and the inspector a button. */
function Toggle({ box }: { box: Placed }) {
  const { width, height } = box.rect;
  const place = box.open ? `${width - 22} 20` : `${width - 3} ${height - 3}`;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: see above
    <g
      className="toggle"
      transform={`translate(${place})`}
      onClick={(event) => {
        event.stopPropagation();
        toggle(box);
      }}
    >
      <circle r={10} />
      <path d={box.open ? "M-4 0h8" : "M-4 0h8M0-4v8"} />
    </g>
  );
}

function Tags({ box, mark }: Pick<Props, "box" | "mark">) {
  const inside = Object.entries(SIGNS).flatMap(([change, sign]) => {
    const count = box.changes_inside[change as keyof typeof SIGNS];
    return count ? [`${sign}${count}`] : [];
  });
  const change = box.change === "modified" && inside.length ? inside.join(" ") : box.change;
  const { confidence } = box.details;
  const caveats = caveatsOf(confidence ? { ...box, tentative: false } : box);
  const tags = [
    { text: change, kind: box.change },
    { text: confidence, kind: "confidence" },
    { text: isPart(box) && !box.open ? "" : caveats.join(", "), kind: "caveat" },
    { text: mark?.badge, kind: mark?.tone ?? "accent" },
  ];
  let x = box.rect.width + (box.open ? -34 : 12);
  return tags.map(({ text, kind }) => {
    if (!text || !kind) return null;
    x -= tagWidth(text) + 4;
    return <Tag key={kind} text={text} kind={kind} x={x} y={-2} />;
  });
}
