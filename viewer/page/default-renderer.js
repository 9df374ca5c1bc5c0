// A game that brings no renderer gets this one, which plots every record that has an x and a y.

import { circle, colourOf, label, minutes } from "./kit.js";
import { recordsOf } from "./snapshots.js";

function create({ context, camera, schema }) {
  const box = { west: -1, south: -1, east: 1, north: 1 }; // it grows to hold all that has been seen
  const commandHas = (name) => schema.command.fields.some((field) => field.name === name);
  return {
    frame({ snapshot }) {
      const dots = schema.blocks
        .flatMap(({ name }, index) => recordsOf(snapshot, name).map((record) => ({ record, name, index })))
        .filter(({ record }) => Number.isFinite(record.x) && Number.isFinite(record.y));
      for (const { x, y } of dots.map((dot) => dot.record)) {
        Object.assign(box, { west: Math.min(box.west, x - 1), east: Math.max(box.east, x + 1) });
        Object.assign(box, { south: Math.min(box.south, y - 1), north: Math.max(box.north, y + 1) });
      }
      camera.show(box);
      for (const { record, name, index } of dots) {
        const [x, y] = [camera.x(record.x), camera.y(record.y)];
        context.fillStyle = colourOf(record.team ?? record.seat ?? index);
        circle(context, x, y, 6);
        context.fill();
        label(context, `${name} ${record.seat ?? ""}`, x, y - 15);
      }
    },

    hud: ({ time }) => ({
      clock: minutes(time),
      hint: "This game has no renderer here, so these are its plain fields.",
    }),

    command: ({ stick }) => (commandHas("move_x") && commandHas("move_y") ? { move_x: stick.x, move_y: stick.y } : {}),
  };
}

export default { create };
