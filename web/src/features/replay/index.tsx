import { History, Pause, Play, SkipBack, SkipForward } from "lucide-react";
import type { Feature } from "../../state/features";
import { useStore } from "../../state/store";
import { Button, clock, plural } from "../../ui/controls";
import { firstRevision, goTo, playOrPause, startReplay, stepBy, useReplay } from "./state";

function Transport() {
  const revision = useStore((state) => state.view.revision);
  const live = useStore((state) => state.liveRevision);
  const { isPlaying } = useReplay();
  const isMoving = revision === null || isPlaying;
  const shown = revision ?? live;
  return (
    <div className="transport">
      <Button
        icon={SkipBack}
        label="Previous revision"
        disabled={shown <= firstRevision()}
        onClick={() => stepBy(-1)}
      />
      <Button icon={isMoving ? Pause : Play} label={isMoving ? "Pause" : "Play"} onClick={playOrPause} />
      <Button icon={SkipForward} label="Next revision" disabled={shown >= live} onClick={() => stepBy(1)} />
      <input
        type="range"
        aria-label="Revision"
        min={Math.min(firstRevision(), live - 1)}
        max={live}
        value={shown}
        disabled={live <= firstRevision()}
        onChange={(event) => goTo(Number(event.target.value))}
      />
      <span className="muted figure">Revision {shown}</span>
    </div>
  );
}

function ReplayBanner() {
  const revision = useStore((state) => state.view.revision);
  const live = useStore((state) => state.liveRevision);
  const at = useReplay((replay) => replay.revisions.find((each) => each.revision === revision)?.at);
  if (revision === null) return null;
  return (
    <div className="banner replay" role="status">
      <History size={16} aria-hidden />
      <span>
        <strong>Not live.</strong> Revision {revision}
        {at && `, from ${clock(at)}`}
        {live > revision ? `, ${plural(live - revision, "revision")} behind.` : ", paused."}
      </span>
      <button type="button" className="button outlined" onClick={() => goTo(null)}>
        Return to live
      </button>
    </div>
  );
}

export default {
  order: 5,
  start: startReplay,
  Control: Transport,
  Banner: ReplayBanner,
  shortcuts: [
    { keys: ["p"], does: "Pause or play", run: playOrPause },
    { keys: ["[", "]"], does: "Previous or next revision", run: (key) => stepBy(key === "[" ? -1 : 1) },
    { keys: ["l"], does: "Return to live", run: () => goTo(null) },
  ],
} satisfies Feature;
