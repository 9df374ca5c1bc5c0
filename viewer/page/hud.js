// This module shows what a renderer's `hud` returns. It is plain data, so no game can turn a name into markup.

import { byId, fill, h } from "./dom.js";

const piece = (part) => (part?.text === undefined ? h("span.plain", null, part) : name(part.text, part.colour));

/** A name that is too long is cut short before the seat's number. */
function name(text, colour) {
  const [, words, number] = /^(.*?)( \d+)?$/s.exec(text);
  return h("span.name.numbered", { "--colour": colour }, h("span", null, words), number);
}

export function showHud(hud, { seat, seatViews }) {
  fill(byId("score"), score(hud));
  fill(byId("hud"), overlay(hud));
  fill(byId("table"), hud.table && table(hud.table, seat, seatViews));
}

function score({ clock, caption, urgent, sides = [] }) {
  const middle = h("div.clock", { "data-urgent": urgent }, h("b", null, clock), h("small", null, caption));
  const side = (each) =>
    h(
      "div.side",
      { "--colour": each.colour },
      h("div", null, h("span.name", null, each.name), h("small", null, each.note)),
      h("b", null, each.score),
    );
  const half = Math.ceil(sides.length / 2);
  return [
    h("div.left", null, sides.slice(0, half).map(side)),
    middle,
    h("div.right", null, sides.slice(half).map(side)),
  ];
}

function overlay({ feed = [], alert, progress = [], stats = [], choices = [], hint }) {
  const bar = ({ text, share, colour }) =>
    h("div.progress", { "--colour": colour, "--share": share.toFixed(3) }, h("span", null, text));
  const choice = ({ key, code, text, note, disabled }) =>
    h("button", { "data-code": code, disabled }, h("kbd", null, key), h("span", null, text), h("small", null, note));
  const stat = ([title, value]) => h("div", null, h("small", null, title), h("b", null, value));
  return [
    h(
      "div.feed",
      null,
      feed.map((line) => h("div", null, line.map(piece))),
    ),
    h("div.top", null, alert && h("div.alert", null, [alert].flat().map(piece)), progress.map(bar)),
    h(
      "div.bottom",
      null,
      h("div.choices", null, choices.map(choice)),
      h("div.hint", null, hint),
      h("div.stats", null, stats.map(stat)),
    ),
  ];
}

function table({ columns, rows }, seat, seatViews) {
  const row = (each) =>
    h(
      "tr",
      {
        "--colour": each.colour,
        "--share": each.share?.toFixed(2),
        "data-seat": seatViews && each.seat,
        "data-faded": each.faded,
        "aria-current": each.seat === seat,
        title: seatViews && "See what this seat saw",
      },
      each.cells.map((cell, index) => h("td", null, index ? cell : name(cell, each.colour))),
    );
  const heads = h(
    "tr",
    null,
    columns.map((title) => h("th", null, title)),
  );
  return h("table", null, h("thead", null, heads), h("tbody", null, rows.map(row)));
}

/** A line such as "WASD: move; Mouse: aim" becomes a list of keys. Any other text is shown as it is. */
export function controls(line) {
  const control = (part) => {
    const [, keys, does] = /^(.{1,24}?): (.*)$/.exec(part) ?? [null, null, part];
    return h("div", null, keys && h("kbd", null, keys), h("span", null, does));
  };
  return h("div.keys", null, line.split("; ").filter(Boolean).map(control));
}
