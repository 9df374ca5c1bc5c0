// Snapshots between snapshots, and the one list of players that a spectator's and a seat's both come down to.

import { lerp, lerpAngle } from "fusewire/kit";
import { RULES } from "./rules.js";

const LISTS = ["players", "bodies", "radar"];
const EASED = ["pitch", "eye", "recoil_yaw", "recoil_pitch"];
const FASTEST = 3; // times running speed: anything that moves faster was put there

const everyone = (snapshot) => LISTS.flatMap((name) => snapshot[name] ?? []);

/** A copy with each player changed. Who is there always comes from this snapshot, never from a later one. */
function withPlayers(snapshot, change) {
  const changed = { ...snapshot };
  for (const name of LISTS) if (snapshot[name]) changed[name] = snapshot[name].map((each) => change(each, each.seat));
  if (snapshot.me) changed.me = change(snapshot.me, snapshot.seat);
  return changed;
}

export function blend(before, after, share) {
  if (before.match.round !== after.match.round) return before; // everyone has respawned
  const seconds = (after.tick - before.tick) / RULES.tick_rate;
  const toward = (from, to, speed = FASTEST * RULES.run_speed) => {
    if (!to || to.x === null || Math.hypot(to.x - from.x, to.y - from.y) > speed * seconds) return from;
    return { ...from, x: lerp(from.x, to.x, share), y: lerp(from.y, to.y, share), z: lerp(from.z, to.z, share) };
  };
  const later = everyone(after);
  const blended = withPlayers(before, (from, seat) => {
    const to = seat === before.seat ? after.me : later.find((each) => each.seat === seat);
    if (!to) return from;
    const moved = { ...toward(from, to), yaw: lerpAngle(from.yaw, to.yaw, share) };
    for (const name of EASED) if (name in from && name in to) moved[name] = lerp(from[name], to[name], share);
    return moved;
  });
  // Grenades have no names, so each goes to the nearest of its kind that a throw could reach.
  const flown = (from) => {
    const away = (to) => Math.hypot(to.x - from.x, to.y - from.y, to.z - from.z);
    const alike = grenadesIn(after).filter((to) => to.kind === from.kind);
    return toward(from, alike.sort((one, other) => away(one) - away(other))[0], 2 * RULES.throw_speed);
  };
  for (const name of ["grenades", "all_grenades"]) if (before[name]) blended[name] = before[name].map(flown);
  return { ...blended, bomb: before.bomb.x === null ? before.bomb : toward(before.bomb, after.bomb) };
}

export function extrapolate(snapshot, seconds) {
  if (snapshot.match.phase !== "live") return snapshot;
  return withPlayers(snapshot, (each) => ({
    ...each,
    x: each.x + (each.vx ?? 0) * seconds,
    y: each.y + (each.vy ?? 0) * seconds,
  }));
}

/** Every living player that the snapshot places, with `team`, and `onRadar` for a teammate who is out of sight. */
export function playersIn(snapshot) {
  const { me, seat, players, scoreboard, bodies, radar } = snapshot;
  if (!me) return players.map((body) => ({ ...body, progress: scoreboard[body.seat]?.progress }));
  const blips = radar.map((blip) => ({ ...blip, team: me.team, onRadar: true }));
  return [...blips, ...bodies, ...(me.health > 0 ? [{ ...me, seat }] : [])];
}

/** A seat and a spectator are sent these in different blocks, and a replay from before grenades has neither. */
export const grenadesIn = (snapshot) => snapshot.grenades ?? snapshot.all_grenades ?? [];
export const smokesIn = (snapshot) => snapshot.smokes ?? snapshot.all_smokes ?? [];

/** The player whose senses a seat's snapshot holds: its own, or once it is dead a teammate's. */
export function eyesOf(snapshot, players) {
  const seat = snapshot.spectating ? snapshot.spectating.seat : snapshot.seat;
  return players.find((player) => player.seat === seat);
}
