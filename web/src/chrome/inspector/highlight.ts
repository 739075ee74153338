// Prism's tokens, never its HTML: source text reaches the page as text only.

import Prism from "prismjs";
import "prismjs/components/prism-csharp";
import "prismjs/components/prism-docker";
import "prismjs/components/prism-go";
import "prismjs/components/prism-java";
import "prismjs/components/prism-json";
import "prismjs/components/prism-protobuf";
import "prismjs/components/prism-python";
import "prismjs/components/prism-rust";
import "prismjs/components/prism-sql";
import "prismjs/components/prism-toml";
import "prismjs/components/prism-typescript";
import "prismjs/components/prism-yaml";

Prism.manual = true;

const ALIASES: Record<string, string> = {
  tsx: "ts",
  mts: "ts",
  jsx: "js",
  mjs: "js",
  cjs: "js",
  rs: "rust",
  proto: "protobuf",
};

interface Span {
  text: string;
  type: string | undefined;
  offset: number;
}

function* flatten(stream: Prism.TokenStream, type?: string): Generator<[string, string | undefined]> {
  if (typeof stream === "string") yield [stream, type];
  else if (Array.isArray(stream)) for (const part of stream) yield* flatten(part, type);
  else yield* flatten(stream.content, stream.type);
}

/** The spans of each line, without the indentation that all lines share. */
export function highlight(lines: string[], path: string): Span[][] {
  if (!lines.length) return [];
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const text = lines.map((line) => line.slice(indent)).join("\n");
  const suffix = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const grammar = Prism.languages[ALIASES[suffix] ?? suffix];
  const result: Span[][] = [[]];
  for (const [piece, type] of flatten(typeof grammar === "object" ? Prism.tokenize(text, grammar) : text)) {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index) result.push([]);
      const line = result.at(-1) as Span[];
      line.push({ text: part, type, offset: line.length });
    }
  }
  return result;
}
