import { type Font, textWidth } from "../layout/text";

const TYPE: Font = { fontSize: 11, fontWeight: 600 };

export const tagWidth = (text: string) => textWidth(text, TYPE) + 14;

/** A word in a pill, centred on the line at `y`. */
export function Tag({ text, x, y, kind }: { text: string; x: number; y: number; kind: string }) {
  return (
    <g className={`tag tag-${kind}`} transform={`translate(${x} ${y})`}>
      <rect y={-9} width={tagWidth(text)} height={18} rx={9} />
      <text x={7} y={4} {...TYPE}>
        {text}
      </text>
    </g>
  );
}
