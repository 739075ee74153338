import type { Feature } from "../../state/features";
import { type State, setView, useStore } from "../../state/store";

const refOf = ({ view }: State) => view.since?.match(/^git:(.+)$/)?.[1] ?? "HEAD";

function RefField() {
  const ref = useStore(refOf);
  return (
    <input
      key={ref}
      type="text"
      aria-label="Git ref"
      title="A branch, tag or commit; Enter applies it"
      defaultValue={ref}
      spellCheck={false}
      onKeyDown={({ key, currentTarget }) =>
        key === "Enter" && setView({ since: `git:${currentTarget.value.trim() || "HEAD"}` })
      }
    />
  );
}

export default {
  order: 26,
  baselines: (state) => [
    { id: `git:${refOf(state)}`, label: "git ref", params: { ref: refOf(state) }, Field: RefField },
  ],
} satisfies Feature;
