import { Funnel } from "lucide-react";
import { RELATIONS } from "../../api/types";
import { setLens } from "../../state/actions";
import type { Feature } from "../../state/features";
import { useStore } from "../../state/store";
import { Check, Menu, Section } from "../../ui/controls";

function Filters() {
  const {
    files,
    tests,
    packages,
    tentative,
    development,
    hidden_relations: hidden,
  } = useStore((state) => state.view.lens);
  const isHiding = hidden.length > 0 || !tentative || (files && !tests);
  return (
    <Menu icon={Funnel} label="Filters" data-active={isHiding || undefined}>
      <Section title="Boxes">
        {files && <Check label="Tests" checked={tests} onChange={(on) => setLens({ tests: on })} />}
        <Check label="Third-party packages" checked={packages} onChange={(on) => setLens({ packages: on })} />
        <Check label="Tentative claims" checked={tentative} onChange={(on) => setLens({ tentative: on })} />
        <Check label="Development tools" checked={development} onChange={(on) => setLens({ development: on })} />
      </Section>
      <Section title="Arrows">
        {RELATIONS.map((relation) => (
          <Check
            key={relation}
            label={relation === "depends_on" ? "imports, depends on" : relation}
            checked={!hidden.includes(relation)}
            onChange={(on) =>
              setLens({ hidden_relations: on ? hidden.filter((each) => each !== relation) : [...hidden, relation] })
            }
          />
        ))}
      </Section>
    </Menu>
  );
}

export default { order: 20, Tool: Filters } satisfies Feature;
