import "./demo.css";
import { fitAll } from "../../state/actions";
import { tidy } from "../../state/drawing";
import type { Feature } from "../../state/features";
import { getState, type State, useStore, watch } from "../../state/store";

/** Beyond these, a fresh layout for one new arrow would be more of a jolt than a help. */
const FEW_BOXES = 7;

const demoOf = ({ status }: State) => status?.demo;

function Caption() {
  const demo = useStore(demoOf);
  if (!demo) return null;
  return (
    <div className="demo" role="status">
      <span className="demo-mark">Demo</span>
      <p key={demo.step}>{demo.caption}</p>
      <span className="muted">
        {demo.step > 0 && demo.step <= demo.steps && `${demo.step} of ${demo.steps} · `}
        Scripted answers, not Jev's
      </span>
    </div>
  );
}

/** A real map holds still. While the script plays, this one rearranges itself as it grows, unless it is in use. */
function keepInSight() {
  const state = getState();
  const demo = demoOf(state);
  const { selected, focus, expanded, revision } = state.view;
  if (!demo || demo.step > demo.steps || selected || focus.length || revision !== null) return;
  if (expanded?.length) fitAll();
  else tidy();
}

function outline({ picture }: State) {
  const boxes = picture?.boxes.size ?? 0;
  return [boxes, boxes <= FEW_BOXES && picture?.scene.arrows.length];
}

export default {
  order: 5,
  start: () => watch(outline, () => requestAnimationFrame(keepInSight)),
  Banner: Caption,
} satisfies Feature;
