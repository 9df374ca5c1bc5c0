// The words and numbers around the picture, and the timeline's marks.

import { colourOf, minutes, seatName, teamName } from "fusewire/kit";
import { BOMB, DEFUSE } from "./figures.js";
import { SHOP, THROWS } from "./hands.js";
import { playersIn } from "./motion.js";
import { RULES } from "./rules.js";

const FEED = { seconds: 7, lines: 5 };
const GLYPHS = ["●", "◆"]; // the teams' shapes on the map
const ENDINGS = {
  exploded: "the bomb exploded",
  defused: "the bomb was defused",
  eliminated: "by elimination",
  time: "time ran out",
};
const DEEDS = { planted: "planted the bomb", defused: "defused the bomb" };

const dollars = (amount) => `$${amount}`;
const lives = (match, seat) => Boolean((match.alive >> seat) & 1);

function named(seats, seat) {
  return seat === null ? "Someone" : { text: seatName(seats, seat), colour: colourOf(seats[seat]?.team ?? 0) };
}

/** An event as a line of the feed, or null if it is not news. */
function told(event, seats) {
  if (event.kind !== "kill") return event.kind in DEEDS ? [named(seats, event.actor), DEEDS[event.kind]] : null;
  return [named(seats, event.actor), event.headshot ? `${event.weapon} HS` : event.weapon, named(seats, event.target)];
}

export function marker(event, { seats }) {
  if (event.kind === "round_start") return { shape: "round", text: event.amount, title: `Round ${event.amount}` };
  const colour = { kill: named(seats, event.actor).colour, planted: BOMB, defused: DEFUSE }[event.kind];
  const title =
    colour &&
    told(event, seats)
      .map((part) => part.text ?? part)
      .join(" ");
  if (event.kind === "kill") return { shape: "tick", colour, title, victim: event.target };
  return colour && { shape: "diamond", colour, title };
}

export class Hud {
  #seats;
  #playing;
  #feed = [];
  #kills = null; // every one of the match, if the page has played since its start

  constructor({ seats, playing }) {
    [this.#seats, this.#playing] = [seats, playing];
  }

  add(event, { block, time }) {
    if (this.#playing && event.kind === "round_start" && event.amount === 1) this.#kills = [];
    if (event.kind === "kill") this.#kills?.push(event);
    if (event.kind === "lost") this.#kills = null;
    const line = block === "events" && told(event, this.#seats);
    if (line) this.#feed = [...this.#feed, { line, time }].slice(-FEED.lines);
  }

  read({ snapshot, time, result }) {
    const { match, bomb, me } = snapshot;
    const fused = bomb.phase === "planted" && match.phase === "live";
    return {
      clock: minutes(Math.ceil(fused ? bomb.fuse : match.clock)),
      urgent: fused,
      caption: `Round ${match.round}${fused ? " · fuse" : match.phase === "buy" ? " · buy" : ""}`,
      sides: [0, 1].map((team) => this.#side(match, team)),
      feed: this.#feed.filter((each) => time - each.time < FEED.seconds).map((each) => each.line),
      alert: !result && ["over", "finished"].includes(match.phase) && this.#ending(match),
      progress: match.phase === "live" ? progress(snapshot) : [],
      table: me ? this.#knownTable(snapshot) : this.#fullTable(snapshot),
      stats: me?.health > 0 ? stats(snapshot) : [],
      choices: this.#playing && match.phase === "buy" ? shop(snapshot) : [],
      hint: me && match.phase === "live" ? this.#hint(snapshot) : null,
    };
  }

  #side(match, team) {
    const alive = this.#seats.filter((each) => each.team === team && lives(match, each.seat)).length;
    const note = `${team === match.attackers ? "Attack" : "Defend"} ${GLYPHS[team].repeat(alive)}`;
    return { name: teamName(this.#seats, team), note, score: match.score[team], colour: colourOf(team) };
  }

  #ending({ winner, reason, attackers }) {
    if (winner === null) return null;
    return [
      { text: winner === attackers ? "Attackers win" : "Defenders win", colour: colourOf(winner) },
      ENDINGS[reason],
    ];
  }

  #row(match, seat, health, cells) {
    const { text, colour } = named(this.#seats, seat);
    return {
      seat,
      colour,
      faded: !lives(match, seat),
      share: (health ?? 0) / RULES.full_health,
      cells: [text, ...cells],
    };
  }

  #fullTable({ match, scoreboard }) {
    const gear = (line) =>
      [line.has_rifle && "R", line.armour > 0 && "A", line.has_kit && "K"].filter(Boolean).join(" ");
    const cells = (line) => [line.health, gear(line), line.money, line.kills, line.deaths, line.damage];
    return {
      columns: ["Player", "HP", "Gear", "$", "K", "D", "Dmg"],
      rows: scoreboard.map((line) => this.#row(match, line.seat, line.health, cells(line))),
    };
  }

  /** A seat has no scoreboard: only who lives, what it can see, and the kills that it was told of. */
  #knownTable(snapshot) {
    const known = new Map(playersIn(snapshot).map((player) => [player.seat, player]));
    const count = (role, seat) => this.#kills.filter((kill) => kill[role] === seat).length;
    const tally = (seat) => (this.#kills ? [count("actor", seat), count("target", seat)] : []);
    const row = ({ seat }) => {
      const player = known.get(seat);
      const sensed = player?.onRadar ? "on radar" : player ? "in sight" : "unseen";
      const how = seat !== snapshot.seat ? sensed : this.#playing ? "you" : "this seat";
      const cells = [player?.health, player?.weapon, lives(snapshot.match, seat) ? how : "dead"];
      return this.#row(snapshot.match, seat, player?.health, [...cells, ...tally(seat)]);
    };
    return {
      columns: ["Player", "HP", "Weapon", "Status", ...(this.#kills ? ["K", "D"] : [])],
      rows: this.#seats.map(row),
    };
  }

  #hint({ me, bomb, spectating, status }) {
    if (status?.blind) return `Blind for ${status.blind.toFixed(1)} s`;
    if (spectating) {
      return spectating.seat === null
        ? "Dead, with no teammate left"
        : `Dead, and following ${seatName(this.#seats, spectating.seat)}`;
    }
    if (!this.#playing || me.progress > 0) return null;
    if (me.can_use) return `Hold E to ${me.attacking ? "plant" : "defuse"}`;
    if (bomb.phase === "planted") return `${me.attacking ? "Guard" : "Find and defuse"} the bomb at ${bomb.site}`;
    if (bomb.phase === "dropped") return "The bomb is on the ground: walk over it";
    return me.has_bomb ? "You have the bomb: take it to A or B" : null;
  }
}

function progress(snapshot) {
  const { bomb } = snapshot;
  const bars = [];
  if (bomb.phase === "planted") {
    bars.push({
      text: `Bomb at ${bomb.site} · ${bomb.fuse.toFixed(1)} s`,
      share: bomb.fuse / RULES.fuse_time,
      colour: BOMB,
    });
  }
  for (const { activity, progress: share } of playersIn(snapshot).filter((player) => player.progress > 0)) {
    bars.push(
      activity === "planting" ? { text: "Planting", share, colour: BOMB } : { text: "Defusing", share, colour: DEFUSE },
    );
  }
  return bars;
}

function stats({ me, status }) {
  const rounds = me.weapon === "knife" ? "–" : `${me[`${me.weapon}_ammo`]} / ${me[`${me.weapon}_reserve`]}`;
  const weapon = [me.weapon[0].toUpperCase() + me.weapon.slice(1), me.activity === "reloading" ? "reloading" : rounds];
  const carried = me.has_bomb ? [["Carrying", "bomb"]] : me.has_kit ? [["Carrying", "kit"]] : [];
  const grenades = Object.entries(THROWS)
    .filter(([, kind]) => status?.[`has_${kind}`])
    .map(([code, kind]) => [`Throw with ${code.at(-1)}`, kind]);
  const health = ["Health", status?.slowed ? `${me.health}, slowed` : me.health];
  return [...grenades, health, ["Armour", me.armour], weapon, ["Money", dollars(me.money)], ...carried];
}

function shop(snapshot) {
  const { me } = snapshot;
  return SHOP.filter((each) => !(each.defendersOnly && me.attacking)).map(({ key, item, text, owned }) => {
    const price = RULES[`${item}_price`];
    return {
      key,
      code: `Key${key}`,
      text,
      note: owned(snapshot) ? "owned" : dollars(price),
      disabled: owned(snapshot) || me.money < price,
    };
  });
}
