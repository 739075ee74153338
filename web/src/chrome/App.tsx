import { X } from "lucide-react";
import { MapView } from "../map/MapView";
import { togglePanel } from "../state/actions";
import { features } from "../state/features";
import { setState, useStore } from "../state/store";
import { Button } from "../ui/controls";
import { Empty } from "./Empty";
import { Inspector } from "./inspector/Inspector";
import { MapFooter } from "./MapFooter";
import { TopBar } from "./TopBar";

export function App() {
  const connection = useStore((state) => state.connection);
  const isReplay = useStore((state) => state.view.revision !== null);
  const controls = features.filter((feature) => feature.Control);
  return (
    <div className="app" data-connection={connection} data-replay={isReplay || undefined}>
      <TopBar />
      <main>
        <div className="stage">
          <div className="banners">
            {features.map(({ Banner, name }) => Banner && <Banner key={name} />)}
            <Notice />
          </div>
          <div className="canvas">
            <MapView />
            <Empty />
            <MapFooter />
          </div>
        </div>
        <SidePanel />
      </main>
      {controls.length > 0 && (
        <footer>
          <div className="controls">{controls.map(({ Control, name }) => Control && <Control key={name} />)}</div>
          {features.map(({ Dock, name }) => Dock && <Dock key={name} />)}
        </footer>
      )}
    </div>
  );
}

function SidePanel() {
  const id = useStore((state) => state.panel);
  const panel = features.find((feature) => feature.panel?.id === id)?.panel;
  if (!panel) return <Inspector />;
  return (
    <aside aria-label={panel.title}>
      <div className="panel-head">
        <h2>{panel.title}</h2>
        <Button icon={X} label="Close" onClick={() => togglePanel(panel.id)} />
      </div>
      <panel.Body />
    </aside>
  );
}

function Notice() {
  const notice = useStore((state) => state.notice);
  return (
    notice && (
      <div className="banner warning" role="alert">
        <span>{notice}</span>
        <Button icon={X} label="Dismiss" onClick={() => setState({ notice: null })} />
      </div>
    )
  );
}
