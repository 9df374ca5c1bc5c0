// The card in the middle of the page shows a wait, a way to start, a result or a problem.

import { h } from "./dom.js";
import { controls } from "./hud.js";
import { colourOf, teamName } from "./kit.js";

const card = (kind, title, ...body) => h(`div.${kind}`, null, h("h1", null, title), body);

export const waitingCard = (text) => card("waiting", text);
export const stalledCard = (seconds) => card("waiting.stalled", `Nothing has come from the match for ${seconds} s`);
export const problemCard = ({ title, text }) => card("problem", title, h("p", null, text));

export function handoverCard() {
  const text = h("p", null, "Only one page at a time can play a seat.");
  return card(
    "handover",
    "You are playing in another tab",
    text,
    h("button.start", { "data-action": "reload" }, "Play here"),
  );
}

export function startCard({ game, mySeat }) {
  const start = h("button.start", { "data-action": "start" }, "Start the match");
  return card("briefing", `${game.name}, seat ${mySeat}`, h("p", null, game.rules), controls(game.controls), start);
}

/** One bot often plays both teams, and then its name does not say which won. */
function ownName(seats, team) {
  const name = teamName(seats, team);
  const shared = seats.some((each) => each.team !== team && teamName(seats, each.team) === name);
  return shared ? `Team ${team} (${name})` : name;
}

export function resultCard({ seats, mySeat }, { score, placements }) {
  const teamsOf = (group) => [...new Set(group.map((seat) => seats[seat]?.team))];
  const best = teamsOf(placements[0] ?? []);
  const verdict = mySeat !== null && best[0] === seats[mySeat].team ? "You win" : `${ownName(seats, best[0])} wins`;
  const line = (team, place) =>
    h(
      "li",
      { "--colour": colourOf(team) },
      h("small", null, place + 1),
      h("span.name", null, ownName(seats, team)),
      h("b", null, score[team]),
    );
  const lines = placements.map((group, place) => teamsOf(group).map((team) => line(team, place)));
  const tie = placements.length === 1 ? "A draw" : "First place is shared";
  const close = h("button.close", { "data-action": "close", "aria-label": "Close", title: "Close (Esc)" }, "×");
  return card("result", best.length === 1 ? verdict : tie, h("ol", null, lines), close);
}
