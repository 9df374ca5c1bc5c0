// The ranking.

import { botColumn, card, count, countColumn, el, empty, gauge, percent, span, table, tiles } from "./dom.js";

export async function showBoard(data) {
  const board = await data("board");
  if (!board.rows.length) return [empty("No bot has entered this game yet.")];
  const rows = board.rows.map((row, index) => ({ ...row, place: index + 1 }));
  const size = board.bots_a_battle;
  const top = Math.min(Math.max(200 / size, ...rows.map((row) => row.interval?.[1] ?? row.aps)), 100);
  const interval = (row) => [
    row.battles > 0 && gauge(row.aps, row.interval, 100 / size, top),
    el("span", { class: "span" }, row.battles ? span(row.interval) : "not played yet"),
  ];
  const columns = [
    { title: "#", class: "place", ascending: true, key: (row) => row.place, cell: (row) => row.place },
    botColumn("Bot"),
    { title: "APS", class: "figure aps", key: (row) => row.aps, cell: (row) => percent(row.aps) },
    { title: "95% interval", class: "interval", key: (row) => row.interval?.[0] ?? -1, cell: interval },
    countColumn("Battles", "battles", "wide"),
    countColumn("Pairings", "pairings", "wide"),
    countColumn("Forfeits", "forfeits", "wide"),
  ];
  const team = board.rules.seats / size;
  return [
    tiles({
      Bots: count(rows.length),
      Battles: count(board.battles),
      Format: size === 2 ? `${team} v ${team}` : `${size}-way`,
      "Rules version": board.rules.behaviour_version,
    }),
    card(
      "Average Percentage Score",
      `A bot's share of the points, with each pairing weighing the same. Level play gives ${percent(100 / size)}.`,
      table(columns, rows),
    ),
  ];
}
