import "./classifier.css";
import { Sparkles } from "lucide-react";
import { post } from "../../api/daemon";
import type { Arrow, Box, ClassifierStatus, DecisionList, RunningClassifierStatus } from "../../api/types";
import { togglePanel } from "../../state/actions";
import type { Feature } from "../../state/features";
import { useStore } from "../../state/store";
import { useAnswer } from "../../state/useAnswer";
import { Section } from "../../ui/controls";
import { DecisionCard, words } from "./DecisionCard";

const CALM = ["off", "starting", "ready", "working"];
const NONE: DecisionList = { count: 0, decisions: [] };

const useClassifier = (): (ClassifierStatus & Partial<RunningClassifierStatus>) | undefined =>
  useStore((state) => state.status?.classifier);

/** Decisions are of the present, so a replay has none. */
function useDecisions(about: string[]) {
  const classifier = useClassifier();
  const isOn =
    useStore((state) => state.view.revision === null) && classifier !== undefined && classifier.state !== "off";
  const ask = async () => (isOn ? post<DecisionList>("/api/classifier/decisions", { about }) : NONE);
  return useAnswer("the classifier's decisions", JSON.stringify([about, isOn]), ask, classifier?.records) ?? NONE;
}

function Decisions({ title, about }: { title: string; about: string[] }) {
  const { count, decisions } = useDecisions(about);
  if (!count) return null;
  return (
    <Section title={title} count={decisions.length < count ? `${decisions.length} of ${count}` : count}>
      {decisions.map((decision, index) => (
        <DecisionCard key={decision.path + decision.at} decision={decision} isOpen={about.length > 0 && index === 0} />
      ))}
    </Section>
  );
}

function Tool() {
  const state = useClassifier()?.state;
  const isOpen = useStore((store) => store.panel === "classifier");
  if (!state || state === "off") return null;
  const isCalm = CALM.includes(state);
  return (
    <button
      type="button"
      className="button classifier"
      data-state={state}
      data-trouble={!isCalm || undefined}
      title="Classifier"
      aria-label={`Classifier: ${words(state)}`}
      aria-expanded={isOpen}
      onClick={() => togglePanel("classifier")}
    >
      <Sparkles size={16} aria-hidden />
      {!isCalm && words(state)}
    </button>
  );
}

function Panel() {
  const classifier = useClassifier();
  if (!classifier || classifier.state === "off") return <p className="note">It is off, and nothing is sent.</p>;
  const failures = Object.entries(classifier.failures ?? {}).map(([name, count]) => `${count} ${words(name)}`);
  const rows = Object.entries({
    State: words(classifier.state),
    Model: classifier.model,
    Endpoint: classifier.url,
    Requests: classifier.requests,
    "Input tokens": classifier.input_tokens,
    "Output tokens": classifier.output_tokens,
    "Files queued": classifier.queued,
    "Answers from the cache": classifier.cached,
    "Answers too late": classifier.late || undefined,
    "Files that found the queue full": classifier.dropped || undefined,
    "Candidates past the limits": classifier.left_out || undefined,
    Failures: failures.join(", ") || undefined,
  });
  return (
    <>
      {classifier.message && (
        <p className="confirm" role="status">
          {classifier.message}. The rest of the map stays live.
        </p>
      )}
      <dl className="facts spread">
        {rows.map(
          ([name, value]) =>
            value !== undefined && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value.toLocaleString("en")}</dd>
              </div>
            ),
        )}
      </dl>
      <Decisions title="Decisions" about={[]} />
    </>
  );
}

function Judged({ box, arrow }: { box?: Box; arrow?: Arrow }) {
  const about = arrow?.edges ?? (box?.node ? [box.node] : []);
  return about.length > 0 && <Decisions title="Classifier" about={about} />;
}

export default {
  order: 18,
  Tool,
  Section: Judged,
  panel: { id: "classifier", title: "Classifier", Body: Panel },
} satisfies Feature;
