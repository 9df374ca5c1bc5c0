// The person's settings for first person, and the form that changes them.

import { h } from "./dom.js";
import { clamp } from "./kit.js";

// Each run is served on a new port, and so is a new origin with empty storage. A cookie ignores the port.
const COOKIE = "fusewire-settings";
const KEEP_SECONDS = 400 * 24 * 3600; // the longest that browsers allow
const SLIDERS = {
  sensitivity: { title: "Sensitivity", min: 0.1, max: 8, step: 0.05, unit: "" },
  fieldOfView: { title: "Field of view", min: 60, max: 120, step: 1, unit: "°" },
  volume: { title: "Volume", min: 0, max: 100, step: 1, unit: "%" },
  resolution: { title: "Resolution", min: 25, max: 100, step: 5, unit: "%" },
};

const chosen = new URLSearchParams(new RegExp(`(?:^|; )${COOKIE}=([^;]*)`).exec(document.cookie)?.[1]);

export const settings = { sensitivity: 2, fieldOfView: 100, volume: 60, resolution: 100, inverted: false };

function apply() {
  settings.inverted = chosen.get("inverted") === "true";
  for (const [name, { min, max }] of Object.entries(SLIDERS)) {
    const value = parseFloat(chosen.get(name));
    if (Number.isFinite(value)) settings[name] = clamp(value, min, max);
  }
}

/** Changes defaults. What the person has chosen stands. */
export function suggest(defaults) {
  Object.assign(settings, defaults);
  apply();
}

/** Takes and keeps the value of one of the form's inputs. */
export function choose({ name, type, checked, value }) {
  chosen.set(name, type === "checkbox" ? checked : value);
  document.cookie = `${COOKIE}=${chosen}; path=/; max-age=${KEEP_SECONDS}; samesite=strict`;
  apply();
}

export function settingsForm() {
  const row = (title, input, shown) =>
    h("label", null, h("span", null, title), h("input", input), h("small", null, shown));
  return [
    Object.entries(SLIDERS).map(([name, { title, unit, ...range }]) =>
      row(title, { type: "range", name, ...range, value: settings[name] }, `${settings[name]}${unit}`),
    ),
    row("Invert look", { type: "checkbox", name: "inverted", checked: settings.inverted }),
  ];
}

apply();
