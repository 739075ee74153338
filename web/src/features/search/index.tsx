import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { source } from "../../api/source";
import type { NodeLabel } from "../../api/types";
import { reveal } from "../../state/actions";
import type { Feature } from "../../state/features";
import { momentOf } from "../../state/moment";
import { getState, report } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { KindIcon } from "../../ui/controls";

const field = () => document.getElementById("search");

function SearchBox() {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const wanted = text.trim();
  const hits = useAnswer("the search results", wanted, async (moment) => (wanted ? source.search(wanted, moment) : []));

  function choose(hit: NodeLabel | undefined) {
    if (hit) reveal(hit.id);
    field()?.blur();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && hits?.length) {
      const next = (active + step + hits.length) % hits.length;
      setActive(next);
      document.getElementById(`hit-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" && hits) choose(hits[active]);
    else if (event.key === "Enter")
      source.search(wanted, momentOf(getState())).then(([first]) => choose(first), report);
    else if (event.key === "Escape") choose(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <div className="search">
      <Search size={15} aria-hidden />
      <input
        id="search"
        role="combobox"
        aria-label="Search"
        aria-controls="hits"
        aria-expanded={Boolean(hits?.length)}
        aria-activedescendant={hits?.length ? `hit-${active}` : undefined}
        placeholder="Search"
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setText("")}
      />
      <kbd>/</kbd>
      <div id="hits" className="hits" role="listbox" aria-label="Results" hidden={!hits?.length}>
        {hits?.map((hit, index) => (
          <div
            key={hit.id}
            id={`hit-${index}`}
            className="row"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onMouseDown={() => choose(hit)}
          >
            <KindIcon kind={hit.kind} />
            <span className="row-name">{hit.name}</span>
            <span className="row-path">{hit.path}</span>
            <span className="row-note">{hit.kind}</span>
          </div>
        ))}
      </div>
      {wanted && hits?.length === 0 && (
        <p className="hits note">Nothing has that in its name or path. Try a shorter part of it.</p>
      )}
    </div>
  );
}

export default {
  order: 10,
  offline: true,
  Tool: SearchBox,
  shortcuts: [{ keys: ["/"], does: "Search", run: () => field()?.focus() }],
} satisfies Feature;
