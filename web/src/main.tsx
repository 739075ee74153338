import "./styles/theme.css";
import "./styles/chrome.css";
import "./styles/map.css";
import "./styles/panels.css";
import { createRoot } from "react-dom/client";
import { isLive } from "./api/source";
import { App } from "./chrome/App";
import { listenToKeys } from "./chrome/keyboard";
import { loadFont } from "./layout/text";
import { connect } from "./state/connection";
import { startDrawing } from "./state/drawing";
import { type Feature, features } from "./state/features";
import { followLinks } from "./state/link";

const found = import.meta.glob<Feature>("./features/*/index.tsx", { eager: true, import: "default" });
for (const [name, feature] of Object.entries(found)) if (isLive || feature.offline) features.push({ ...feature, name });
features.sort((a, b) => a.order - b.order);

const link = followLinks();
if (isLive) connect(link);
for (const feature of features) feature.start?.();
listenToKeys();
loadFont().then(startDrawing);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
