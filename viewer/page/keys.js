// The page's own keys. They are in one table, so that the list of controls cannot differ from what they do.

import { isShortcut } from "./input.js";

const CONTROL_KEYS = {
  "button, summary": /^(Space|Enter)$/,
  "select, input:not(#position)": /^(Space|Enter|Arrow.*|Page.*|Home|End)$/,
};

const groups = new Map();
let pointing = false; // whether the mouse or a finger was used last

/**
 * Replaces a named group of bindings. Each is [keys, what they do, actions], and its actions are by
 * `KeyboardEvent.code`, as in { KeyX() {}, "Shift+KeyX"() {} }.
 */
export function bind(group, bindings) {
  groups.set(group, bindings.filter(Boolean));
}

/** Describes every binding that has keys to show, in the form of `GameSpec.controls`. */
export function describeKeys() {
  const shown = [...groups.values()].flat().filter(([keys]) => keys);
  return shown.map(([keys, does]) => `${keys}: ${does}`).join("; ");
}

// This listens first, so that a focused control keeps its keys from the page and from the game.
addEventListener(
  "keydown",
  (event) => {
    pointing = false;
    const owns = ([selector, keys]) => event.target.matches?.(selector) && keys.test(event.code);
    if (Object.entries(CONTROL_KEYS).some(owns)) return event.stopImmediatePropagation();
    const name = `${event.shiftKey ? "Shift+" : ""}${event.code}`;
    const binding = [...groups.values()].flat().find(([, , actions]) => Object.hasOwn(actions, name));
    if (!binding || isShortcut(event)) return;
    if (event.code !== "Escape") event.preventDefault();
    binding[2][name]();
  },
  { capture: true },
);

// A control that was clicked gives up the focus, or the next Space would press it again, and not pause or jump.
addEventListener("pointerdown", () => (pointing = true), { capture: true });
addEventListener("click", ({ target }) => pointing && target.closest("button, summary")?.blur());
addEventListener("change", ({ target }) => pointing && target.matches("select") && target.blur());
