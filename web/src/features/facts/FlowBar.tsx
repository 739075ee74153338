import { ChevronLeft, ChevronRight, Pause, Play, Route, X } from "lucide-react";
import { Button } from "../../ui/controls";
import { Standing } from "./FactList";
import { goTo, playOrPause, stop, usePlayer } from "./player";
import { useFacts } from "./state";

export function FlowBar() {
  const { flow, step, isPlaying } = usePlayer();
  const fact = useFacts((facts) => facts.all.find((each) => each.id === flow));
  const now = fact?.steps[step];
  if (!fact || !now) return null;
  return (
    <section className="flow" aria-label="Flow">
      <Route size={16} aria-hidden />
      <strong>{fact.title}</strong>
      <Button icon={ChevronLeft} label="Previous step" disabled={step === 0} onClick={() => goTo(step - 1)} />
      <Button icon={isPlaying ? Pause : Play} label={isPlaying ? "Pause flow" : "Play flow"} onClick={playOrPause} />
      <Button
        icon={ChevronRight}
        label="Next step"
        disabled={step === fact.steps.length - 1}
        onClick={() => goTo(step + 1)}
      />
      <p role="status">
        <span className="muted figure">
          {step + 1} of {fact.steps.length}
        </span>{" "}
        <strong>{now.name}</strong> {now.label}
      </p>
      {now.is_gone && <span className="chip warning">no longer on the map</span>}
      <Standing fact={fact} />
      <Button icon={X} label="Close flow" onClick={stop} />
    </section>
  );
}
