import { Download } from "lucide-react";
import { embedded } from "../../api/embedded";
import type { Feature } from "../../state/features";
import { getState, report } from "../../state/store";
import { Menu } from "../../ui/controls";
import { asPng, asSvg } from "./picture";

const FORMATS = { svg: asSvg, png: asPng };
const RELEASE_MS = 10_000;

function download(blob: Blob, suffix: string) {
  const href = URL.createObjectURL(blob);
  const name = getState().status?.project ?? embedded?.project;
  Object.assign(document.createElement("a"), { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
}

function Save() {
  return (
    <Menu icon={Download} label="Save">
      {Object.entries(FORMATS).map(([suffix, render]) => (
        <button
          key={suffix}
          type="button"
          className="row"
          onClick={() => render().then((blob) => download(blob, suffix), report)}
        >
          Save as {suffix.toUpperCase()}
        </button>
      ))}
      {!embedded && (
        <p className="note">
          For a page to share: <code>graphlin export --format html</code>
        </p>
      )}
    </Menu>
  );
}

export default { order: 80, offline: true, Tool: Save } satisfies Feature;
