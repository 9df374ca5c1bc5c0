// One bot's page.

import { botColumn, botLink, card, count, countColumn, el, empty, identity } from "./dom.js";
import { opponentsOf, percent, provisional, span, table, tiles } from "./dom.js";

export async function showBot(data, bot) {
  const [board, details] = await Promise.all([data("board"), data("bots")]);
  const place = board.rows.findIndex((row) => row.bot === bot);
  if (place < 0) return [empty(identity(bot), " is not on this board. It may have been superseded.")];
  const row = board.rows[place];
  const { recent } = details.bots[bot];
  const summary = [
    el("h2", { class: "name" }, identity(bot), " ", row.provisional && provisional()),
    tiles({
      Place: `${place + 1} of ${count(board.rows.length)}`,
      APS: percent(row.aps),
      "95% interval": span(row.interval),
      Battles: count(row.battles),
      Pairings: count(row.pairings),
      Forfeits: count(row.forfeits),
    }),
  ];
  if (!row.battles) return [...summary, empty("It has no complete pair of battles yet.")];
  const opponentColumns = [
    botColumn("Opponent"),
    { title: "Share", class: "figure aps", key: (each) => each.share, cell: (each) => percent(each.share) },
    { title: "", class: "interval wide", cell: lead },
    countColumn("Battles", "battles"),
  ];
  const battleColumns = [
    { title: "Job", class: "job", cell: (battle) => el("code", {}, battle.job) },
    { title: "Scores", cell: scores },
    { title: "Fact", class: "figure wide", cell: ({ fact }) => el("code", { title: fact }, fact.slice(0, 12)) },
  ];
  const checking = ["Check one with ", el("code", {}, `fusewire ladder audit ${recent[0].job}`), "."];
  return [
    ...summary,
    card(
      "Opponents",
      "Its share of the points that the two scored between them, hardest first.",
      table(opponentColumns, opponentsOf(details.bots[bot]).sort((a, b) => a.share - b.share)),
    ),
    card("Latest battles", checking, table(battleColumns, recent)),
  ];
}

// A bar from level. It has no dot, or it would be read as an interval.
function lead({ share }) {
  const ends = { "--low": `${Math.min(share, 50)}%`, "--high": `${Math.max(share, 50)}%`, "--even": "50%" };
  return el("span", { class: `gauge ${share < 50 ? "trails" : "leads"}`, "aria-hidden": "true", ...ends }, el("i"));
}

function scores(battle) {
  const side = (bot, team) => {
    const mark = battle.forfeited[team] && el("span", { class: "badge" }, "forfeit");
    return el("span", {}, el("strong", {}, battle.scores[team]), botLink(bot), mark);
  };
  return el("div", { class: "sides" }, battle.bots.map(side));
}
