import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react({ jsxImportSource: "/src/ui" })],
  // One script and one style sheet, so that the HTML export can inline them.
  build: {
    outDir: "../graphlin/static",
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000,
    modulePreload: false,
    license: { fileName: "licenses.md" },
  },
});
