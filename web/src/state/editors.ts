const encodePath = (path: string) => path.split("/").map(encodeURIComponent).join("/");
const byPath = (scheme: string) => (file: string, line: number) => `${scheme}://file${encodePath(file)}:${line}`;
const byQuery = (scheme: string) => (file: string, line: number) =>
  `${scheme}://open?file=${encodePath(file)}&line=${line}`;

export const EDITORS = {
  "VS Code": byPath("vscode"),
  Cursor: byPath("cursor"),
  Zed: byPath("zed"),
  "IntelliJ IDEA": byQuery("idea"),
  PyCharm: byQuery("pycharm"),
};

export type Editor = keyof typeof EDITORS;

export const editorLink = (editor: Editor, file: string, line: number) =>
  (EDITORS[editor] ?? EDITORS["VS Code"])(file, line);
