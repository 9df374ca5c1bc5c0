// Every bot against every other.

import { botLink, card, count, el, empty, opponentsOf, percent } from "./dom.js";

const MOST_BOTS = 50;

export async function showMatrix(data) {
  const [board, details] = await Promise.all([data("board"), data("bots")]);
  const bots = board.rows.slice(0, MOST_BOTS).map((row) => row.bot);
  if (!board.battles) return [empty("No battle counts yet.")];
  const line = (bot, place) => {
    const met = new Map(opponentsOf(details.bots[bot]).map((each) => [each.bot, each]));
    const head = el("th", { scope: "row", title: bot }, el("span", { class: "place" }, place + 1), botLink(bot));
    return el("tr", {}, head, bots.map((other) => cell(bot, other, met.get(other))));
  };
  const heads = bots.map((bot, place) => el("th", { scope: "col", title: bot, "aria-label": bot }, place + 1));
  const matrix = el(
    "table",
    { class: "matrix" },
    el("thead", {}, el("tr", {}, el("th"), heads)),
    el("tbody", {}, bots.map(line)),
  );
  const cut = board.rows.length > bots.length ? ` These are the top ${MOST_BOTS}; a bot's own page has the rest.` : "";
  const note = `The row's share of the points that it and the column scored between them. Blue is ahead.${cut}`;
  return [card("Head to head", note, el("div", { class: "scroll" }, matrix))];
}

function cell(bot, other, meeting) {
  if (bot === other) return el("td", { class: "self" });
  if (!meeting) return el("td", { class: "quiet", title: "They have not met" }, "–");
  const { share, battles } = meeting;
  const title = `${bot} against ${other}: ${percent(share)} from ${count(battles)} battles`;
  const shade = { class: share < 50 ? "behind" : "ahead", "--strength": `${Math.abs(share - 50) * 1.4}%` };
  return el("td", { title, ...shade }, share.toFixed(0));
}
