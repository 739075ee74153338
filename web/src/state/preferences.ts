// Choices that belong to this browser and not to the project.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Editor } from "./editors";

interface Preferences {
  theme: "system" | "light" | "dark";
  editor: Editor;
  showsTimeline: boolean;
}

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", editor: "VS Code", showsTimeline: true }), {
    name: "graphlin",
    version: 1,
  }),
);
