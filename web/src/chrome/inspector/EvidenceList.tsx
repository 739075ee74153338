import { ChevronDown, ChevronRight, ExternalLink } from "lucide-react";
import { useState } from "react";
import { source } from "../../api/source";
import type { Evidence, Excerpt } from "../../api/types";
import { editorLink } from "../../state/editors";
import { usePreferences } from "../../state/preferences";
import { showsSource, useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { highlight } from "./highlight";

const REMARKS: Partial<Record<Excerpt["state"], string>> = {
  moved: "These lines have moved since this revision.",
  kept: "From a stored copy: the file no longer has these lines.",
  changed: "The file no longer has these lines.",
  missing: "The file is gone or cannot be read.",
  hidden: "Source lines are hidden.",
};

/** The first `shown` pieces start with their lines open. */
export function EvidenceList({ evidence, shown = 3 }: { evidence: Evidence[]; shown?: number }) {
  return evidence.map((item, index) => (
    <Piece
      key={`${item.path}:${item.start_line}:${item.end_line}:${item.basis}`}
      evidence={item}
      startsOpen={index < shown}
    />
  ));
}

function Piece({ evidence, startsOpen }: { evidence: Evidence; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const root = useStore((state) => state.status?.root);
  const editor = usePreferences((preferences) => preferences.editor);
  const { path, start_line: start, end_line: end } = evidence;
  const hasLines = Boolean(start && evidence.hash);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const place = `${path}${start ? `:${start}` : ""}${end && end !== start ? `–${end}` : ""}`;
  return (
    <div className="evidence">
      <div className="evidence-head">
        {hasLines ? (
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <Chevron size={14} aria-hidden />
            {place}
          </button>
        ) : (
          <span>{place}</span>
        )}
        {evidence.basis !== "parsed" && <span className="chip">{evidence.basis}</span>}
        {root && (
          <a
            href={editorLink(editor, `${root}/${path}`, start ?? 1)}
            aria-label={`Open ${place} in ${editor}`}
            title={`Open in ${editor}`}
          >
            <ExternalLink size={14} aria-hidden />
          </a>
        )}
      </div>
      {isOpen && hasLines && <Lines evidence={evidence} />}
    </div>
  );
}

function Lines({ evidence }: { evidence: Evidence }) {
  const isAllowed = useStore(showsSource);
  const excerpt = useAnswer("the source lines", JSON.stringify(evidence), () => source.excerpt(evidence));
  if (!isAllowed) return <p className="note">{REMARKS.hidden}</p>;
  if (!excerpt) return null;
  const lines = highlight(excerpt.lines, evidence.path).map((spans, index) => ({
    spans,
    number: (excerpt.first_line ?? 1) + index,
  }));
  const isCited = (number: number) => number >= (excerpt.start_line ?? 0) && number <= (excerpt.end_line ?? 0);
  return (
    <>
      {lines.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre tabIndex={0}>
          <code>
            {lines.map(({ spans, number }) => (
              <span key={number} className={isCited(number) ? "source-line cited" : "source-line"} data-line={number}>
                {spans.map(({ text, type, offset }) => (
                  <span key={offset} className={type && `token-${type}`}>
                    {text}
                  </span>
                ))}
                {"\n"}
              </span>
            ))}
          </code>
        </pre>
      )}
      {REMARKS[excerpt.state] && <p className="note">{REMARKS[excerpt.state]}</p>}
    </>
  );
}
