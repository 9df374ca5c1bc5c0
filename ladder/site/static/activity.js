// Who plays the battles, and which are wanted next.

import { botLink, card, countColumn, el, empty, table } from "./dom.js";

export async function showActivity(data) {
  const [{ clients }, { pairings }] = await Promise.all([data("clients"), data("advice")]);
  const name = (each) => [each.client, " ", each.banned && el("span", { class: "badge" }, "banned")];
  const clientColumns = [
    { title: "Client", ascending: true, key: (each) => each.client, cell: name },
    countColumn("Accepted", "accepted"),
    countColumn("Counted", "counted", "wide"),
    countColumn("Unreturned", "unreturned"),
    countColumn("Withdrawn", "withdrawn", "wide"),
  ];
  const members = ({ bots }) => el("div", { class: "sides" }, bots.map((bot) => el("span", {}, botLink(bot))));
  const pairingColumns = [{ title: "Pairing", cell: members }, countColumn("Battles", "battles")];
  return [
    card(
      "Clients",
      "Many unreturned or withdrawn jobs can mean that a client keeps back the results that it dislikes.",
      table(clientColumns, clients),
    ),
    card(
      "Wanted next",
      "The pairings that most need samples.",
      pairings.length ? table(pairingColumns, pairings) : empty("There are too few bots for a battle."),
    ),
  ];
}
