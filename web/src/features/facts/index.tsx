import "./facts.css";
import { BookMarked } from "lucide-react";
import { setLens, togglePanel } from "../../state/actions";
import type { Feature } from "../../state/features";
import { useStore } from "../../state/store";
import { Button } from "../../ui/controls";
import { FactPanel, open, RecordedSection } from "./FactList";
import { FlowBar } from "./FlowBar";
import { startPlayer } from "./player";
import { followFacts, useFacts } from "./state";

const PANEL = { id: "facts", title: "Recorded facts", Body: FactPanel };

function choose(id: string) {
  if (!reveals(id)) setLens({ perspective: "" });
}

function Tools() {
  const { all } = useFacts();
  const chosen = useStore((state) => state.view.lens.perspective);
  const isOpen = useStore((state) => state.panel === PANEL.id);
  const options = (kind: string) =>
    all
      .filter((fact) => fact.kind === kind)
      .map(({ id, title }) => (
        <option key={id} value={id}>
          {title}
        </option>
      ));
  const stale = all.filter((fact) => fact.stale).length;
  if (!all.length) return null;
  return (
    <>
      {(options("perspective").length > 0 || chosen) && (
        <select
          className="perspectives"
          aria-label="Perspective"
          value={chosen}
          onChange={({ target }) => choose(target.value)}
        >
          <option value="">Everything</option>
          {options("perspective")}
          {options("flow").length > 0 && <optgroup label="Flows">{options("flow")}</optgroup>}
        </select>
      )}
      <Button
        icon={BookMarked}
        label={stale ? `${PANEL.title}, ${stale} stale` : PANEL.title}
        aria-pressed={isOpen}
        onClick={() => togglePanel(PANEL.id)}
      >
        {stale > 0 && <span className="chip warning">{stale} stale</span>}
      </Button>
    </>
  );
}

/** Flows, perspectives and descriptions have no box. */
function reveals(node: string): boolean {
  const fact = useFacts.getState().all.find(({ id }) => id === node);
  if (!fact || !["flow", "perspective", "note"].includes(fact.kind)) return false;
  open(fact);
  return true;
}

export default {
  order: 8,
  start() {
    followFacts();
    startPlayer();
  },
  Tool: Tools,
  Banner: FlowBar,
  Section: RecordedSection,
  panel: PANEL,
  reveals,
} satisfies Feature;
