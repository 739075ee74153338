import type { ReactNode } from "react";
import { setLens } from "../state/actions";
import { isStalled } from "../state/failures";
import { type State, useStore } from "../state/store";

/** Why there is nothing to see, and what to do about it. */
function advice(state: State): [string, ReactNode] | null {
  const { connection, picture, status, view } = state;
  if (picture?.boxes.size || connection === "gone") return null;
  if (connection === "signed-out" || connection === "lost")
    return ["No map to show", "It appears once the daemon answers."];
  if (isStalled(state)) return ["No map to show", "It appears by itself once the problem above is mended."];
  if (view.revision !== null) return picture && ["Nothing yet at this revision", "Step forward, or return to live."];
  if (status && !status.idle) return ["Reading the project…", "The map appears as soon as there is something to draw."];
  if (!picture) return null;
  if (status?.nodes && !view.lens.files) {
    const showFiles = (
      <button type="button" className="link" onClick={() => setLens({ files: true })}>
        Show the files
      </button>
    );
    return ["No system to draw", <>Only tests or filtered code were found. {showFiles}</>];
  }
  if (status?.nodes) return ["The filters hide everything", "Turn some back on under Filters."];
  return [
    "No source files here yet",
    <>
      Add code and it appears as you save. If you meant another folder, run <code>graphlin</code> there.
    </>,
  ];
}

export function Empty() {
  const found = advice(useStore());
  return (
    found && (
      <div className="empty">
        <h2>{found[0]}</h2>
        <p>{found[1]}</p>
      </div>
    )
  );
}
