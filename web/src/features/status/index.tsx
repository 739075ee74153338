import { TriangleAlert, Unplug } from "lucide-react";
import { groupBy } from "../../layout/geometry";
import { togglePanel } from "../../state/actions";
import { isStalled } from "../../state/failures";
import type { Feature } from "../../state/features";
import { type State, useStore } from "../../state/store";
import { plural } from "../../ui/controls";
import { StatusPanel } from "./StatusPanel";

const anyOf = new Intl.ListFormat("en", { type: "disjunction" });

function condition(state: State): string {
  const { connection, status, view } = state;
  if (connection === "gone") return "Folder gone";
  if (connection !== "connected") return connection === "connecting" ? "Connecting" : "Disconnected";
  if (isStalled(state)) return "Not live";
  if (view.revision !== null) return "Replay";
  return status?.progress || status?.first_scan ? "Scanning" : "Live";
}

function Pill() {
  const word = useStore(condition);
  const progress = useStore((state) => state.status?.progress);
  const isOpen = useStore((state) => state.panel === "status");
  return (
    <button
      type="button"
      className="pill"
      data-condition={word}
      title="Status"
      aria-expanded={isOpen}
      onClick={() => togglePanel("status")}
    >
      {word}
      {word === "Scanning" && progress && progress.total > 0 && (
        <progress aria-label={progress.stage} value={progress.done} max={progress.total} />
      )}
    </button>
  );
}

function Trouble() {
  const connection = useStore((state) => state.connection);
  const problem = useStore((state) => state.status?.problem);
  if (connection === "lost" || connection === "signed-out") {
    return (
      <div className="banner danger disconnected" role="alert">
        <Unplug size={16} aria-hidden />
        {connection === "lost" ? (
          <span>
            <strong>Disconnected.</strong> This picture is not live. It resumes when you run <code>graphlin</code> in
            the project.
          </span>
        ) : (
          <span>
            <strong>This browser is not signed in.</strong> Run <code>graphlin open</code> in the project for a fresh
            link.
          </span>
        )}
      </div>
    );
  }
  if (connection === "gone") return null;
  return (
    <>
      {problem ? (
        <div className="banner danger problem" role="alert">
          <TriangleAlert size={16} aria-hidden />
          <span>
            <strong>The map is not live.</strong> {problem}. It catches up by itself once that is mended.
          </span>
        </div>
      ) : (
        <FirstScan />
      )}
      <Failures known={problem} />
    </>
  );
}

/** One banner for each cause that keeps the page from doing something, other than the one that is `known`. */
function Failures({ known }: { known?: string | null }) {
  const failures = Object.values(useStore((state) => state.failures)).filter(({ cause }) => cause !== known);
  return [...groupBy(failures, ({ cause }) => cause)].map(([cause, alike]) => (
    <div key={cause} className="banner warning problem" role="alert">
      <TriangleAlert size={16} aria-hidden />
      <span>
        <strong>Cannot {anyOf.format(new Set(alike.map(({ purpose }) => purpose)))}.</strong> {cause}.
      </span>
    </div>
  ));
}

function FirstScan() {
  const status = useStore((state) => state.status);
  if (!status?.first_scan || !status.progress) return null;
  const { stage, done, total } = status.progress;
  const count = `${stage === "reading" ? `${done.toLocaleString("en")} of ` : ""}${plural(total, "file")}`;
  return (
    <div className="banner">
      <span className="figure">
        First scan: {stage} {count}. The map is not complete yet.
      </span>
    </div>
  );
}

export default {
  order: 100,
  Tool: Pill,
  Banner: Trouble,
  panel: { id: "status", title: "Status", Body: StatusPanel },
} satisfies Feature;
