// All JSX compiles to these calls (see vite.config.ts), so no component can forget to make its text `visible`.

import * as react from "react/jsx-runtime";
import { visible } from "../notation/visible";

const shown = (value: unknown): unknown =>
  typeof value === "string" ? visible(value) : Array.isArray(value) ? value.map(shown) : value;

function guarded(create: typeof react.jsx): typeof react.jsx {
  return (type, given, key) => {
    const props = given as Record<string, unknown>;
    if (props.children) props.children = shown(props.children);
    if (props.title) props.title = shown(props.title);
    return create(type, props, key);
  };
}

export const { Fragment } = react;
export const jsx = guarded(react.jsx);
export const jsxs = guarded(react.jsxs);
