import { Settings2 } from "lucide-react";
import { shortcuts } from "../../chrome/keyboard";
import { togglePanel } from "../../state/actions";
import { EDITORS } from "../../state/editors";
import type { Feature } from "../../state/features";
import { usePreferences } from "../../state/preferences";
import { Section } from "../../ui/controls";

const KEY_NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  T: "Shift T",
};

function Choice({ label, name, options }: { label: string; name: "theme" | "editor"; options: string[] }) {
  const value = usePreferences((preferences) => preferences[name]);
  return (
    <label className="choice">
      {label}
      <select value={value} onChange={(event) => usePreferences.setState({ [name]: event.target.value })}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

function Settings() {
  return (
    <>
      <Choice label="Theme" name="theme" options={["system", "light", "dark"]} />
      <Choice label="Editor" name="editor" options={Object.keys(EDITORS)} />
      <Section title="Keys">
        <dl className="facts spread">
          {shortcuts().map(({ keys, does }) => (
            <div key={does}>
              <dt>{does}</dt>
              <dd>
                {keys.map((key) => (
                  <kbd key={key}>{KEY_NAMES[key] ?? key}</kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </Section>
    </>
  );
}

function applyTheme() {
  document.documentElement.dataset.theme = usePreferences.getState().theme;
}

export default {
  order: 90,
  offline: true,
  start() {
    applyTheme();
    usePreferences.subscribe(applyTheme);
  },
  panel: { id: "settings", title: "Settings and keys", icon: Settings2, Body: Settings },
  shortcuts: [{ keys: ["?"], does: "This list", run: () => togglePanel("settings") }],
} satisfies Feature;
