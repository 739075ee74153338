import { ChevronRight } from "lucide-react";
import { useEffect } from "react";
import { embedded } from "../api/embedded";
import { focusOn, setLens, togglePanel } from "../state/actions";
import { features } from "../state/features";
import { useStore } from "../state/store";
import { Button } from "../ui/controls";

export function TopBar() {
  const project = useStore((state) => state.status?.project) ?? embedded?.project ?? "Graphlin";
  const focus = useStore((state) => state.picture?.scene.focus) ?? [];
  const files = useStore((state) => state.view.lens.files);
  const open = useStore((state) => state.panel);
  useEffect(() => {
    document.title = `${project} · Graphlin`;
  }, [project]);
  const upTo = (depth: number) => focusOn(focus.slice(0, depth).map((crumb) => crumb.id));
  return (
    <header>
      <svg className="brand" viewBox="0 0 24 24" role="img" aria-label="Graphlin">
        <path d="M12 9v3M6 16l6-4 6 4" />
        <rect x="6" y="1" width="12" height="8" rx="2" />
        <rect x="1" y="15" width="10" height="8" rx="2" />
        <rect x="13" y="15" width="10" height="8" rx="2" />
      </svg>
      <nav aria-label="Breadcrumbs">
        <h1>
          <button type="button" onClick={() => upTo(0)}>
            {project}
          </button>
        </h1>
        {focus.map((crumb, depth) => (
          <button key={crumb.id} type="button" onClick={() => upTo(depth + 1)}>
            <ChevronRight size={14} aria-hidden />
            {crumb.name}
          </button>
        ))}
      </nav>
      {(!embedded || embedded.scenes.files) && (
        <div className="segments">
          <button type="button" aria-pressed={!files} onClick={() => setLens({ files: false })}>
            System
          </button>
          <button type="button" aria-pressed={files} onClick={() => setLens({ files: true })}>
            Files
          </button>
        </div>
      )}
      {features.map(({ Tool, panel, name }) => (
        <span key={name} className="tool">
          {Tool && <Tool />}
          {panel?.icon && (
            <Button
              icon={panel.icon}
              label={panel.title}
              aria-pressed={open === panel.id}
              onClick={() => togglePanel(panel.id)}
            />
          )}
        </span>
      ))}
    </header>
  );
}
