// Bumper in the browser page. docs/viewer.md has the contract.

import { colourOf, lerp, minutes, seatName } from "fusewire/kit";
import { drawBall, drawBurst, drawPlatform, drawSeat, drawWater } from "./drawing.js";

const NEWS_SECONDS = 6;
const MARGIN = 1.5; // metres of water around the first platform

function story({ seat, other }, seats) {
  const name = (each) => ({ text: seatName(seats, each), colour: colourOf(each) });
  return other === null ? [name(seat), "rolled off"] : [name(other), "pushed off", name(seat)];
}

function create({ context, camera, seats, playing, setup: { facts } }) {
  let events = [];
  return {
    frame({ snapshot, time }) {
      const reach = facts.first_radius + MARGIN;
      const rolling = snapshot.balls.filter((ball) => ball.state === "rolling");
      camera.show({ west: -reach, south: -reach, east: reach, north: reach });
      context.save();
      camera.apply(context);
      drawWater(context, camera, snapshot.arena.radius, time);
      // What has left the platform goes down behind its edge.
      for (const each of events) if (each.kind === "splash") drawBurst(context, each, time - each.time);
      for (const ball of snapshot.balls) if (ball.state === "falling") drawBall(context, ball, facts);
      drawPlatform(context, snapshot.arena.radius, facts);
      for (const ball of rolling) drawBall(context, ball, facts, ball.seat === snapshot.seat);
      for (const each of events) if (each.kind === "bump") drawBurst(context, each, time - each.time);
      context.restore();
      for (const ball of rolling) drawSeat(context, camera, ball, playing && ball.seat === snapshot.seat);
    },

    effect(event, { time }) {
      events = [...events.filter((each) => time - each.time < NEWS_SECONDS), { ...event, time }];
    },

    hud({ snapshot: { arena, balls, seat }, time, result }) {
      const closing = arena.radius < facts.first_radius;
      const falls = events.filter((each) => each.kind === "fall" && time - each.time < NEWS_SECONDS);
      const row = (ball) => ({
        seat: ball.seat,
        colour: colourOf(ball.seat),
        faded: ball.state !== "rolling",
        cells: [seatName(seats, ball.seat), ball.state, Math.hypot(ball.vx, ball.vy).toFixed(1)],
      });
      return {
        clock: minutes(Math.ceil(arena.clock)),
        caption: closing ? "Platform shrinking" : `${balls.filter((ball) => ball.state === "rolling").length} rolling`,
        urgent: closing,
        table: { columns: ["Ball", "State", "m/s"], rows: balls.map(row) },
        feed: falls.map((fall) => story(fall, seats)),
        alert: !result && balls[seat]?.state === "out" ? "In the water" : null,
      };
    },

    command: ({ stick }) => ({ move_x: stick.x, move_y: stick.y }),
  };
}

function blend(before, after, share) {
  const between = (from, to, names) => ({
    ...from,
    ...Object.fromEntries(names.map((name) => [name, lerp(from[name], to[name], share)])),
  });
  return {
    ...before,
    arena: between(before.arena, after.arena, ["radius", "clock"]),
    balls: before.balls.map((ball) => between(ball, after.balls[ball.seat], ["x", "y", "z", "vx", "vy"])),
  };
}

function extrapolate(snapshot, seconds) {
  const onward = (ball) => ({ ...ball, x: ball.x + ball.vx * seconds, y: ball.y + ball.vy * seconds });
  return { ...snapshot, balls: snapshot.balls.map(onward) };
}

function marker(event, { seats }) {
  if (event.kind !== "fall") return null;
  const title = story(event, seats).map((part) => part.text ?? part);
  return { shape: "diamond", colour: colourOf(event.seat), title: title.join(" "), victim: event.seat };
}

export default { create, blend, extrapolate, marker };
