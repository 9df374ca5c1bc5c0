// The canvas and the renderer's life: which snapshot it draws, and which effects it is given. It knows no game.

import { Camera } from "./camera.js";
import { drawMarks, marksAt } from "./debug-marks.js";
import { FirstPerson } from "./first-person.js";
import { newRecords } from "./snapshots.js";

const MAX_BLEND_SECONDS = 0.5; // across a longer gap, a straight line would be a guess

export class Stage {
  camera = new Camera();
  firstPerson;
  #canvas;
  #context;
  #renderer = null;
  #buffer = null;
  #shown = null; // the newest moment whose effects have been given
  #inputs = []; // all that the picture on the canvas depends on
  #drawn = null;

  constructor(canvas) {
    [this.#canvas, this.firstPerson] = [canvas, new FirstPerson(canvas)];
    this.#context = canvas.getContext("2d");
    new ResizeObserver(([{ contentRect }]) => {
      Object.assign(this.camera, { width: contentRect.width, height: contentRect.height });
    }).observe(canvas);
  }

  /** Draws the clock's present tick. It returns what is on the canvas, or null if there is no snapshot yet. */
  draw(show) {
    const { clock, result } = show;
    const { width, height, moves } = this.camera;
    const inputs = [
      clock.tick,
      clock.paused,
      clock.buffer,
      clock.buffer.moments.at(-1),
      result,
      width,
      height,
      moves,
      this.firstPerson.changes,
      this.firstPerson.head.moves,
      devicePixelRatio,
    ];
    if (inputs.some((input, index) => input !== this.#inputs[index])) this.#drawn = this.#paint(show);
    this.#inputs = inputs;
    return this.#drawn;
  }

  command(input, snapshot) {
    return this.#renderer?.command?.(input, snapshot) ?? {};
  }

  #paint({ match, module, schema, clock, result }) {
    const { buffer, tick } = clock;
    const index = buffer.indexAt(tick);
    this.#clear();
    if (buffer !== this.#buffer) this.#create(match, module, schema, clock);
    const { active } = this.firstPerson;
    if (index < 0 && active) this.#renderer.prepare?.(this.firstPerson.outputs(this.camera).gl);
    if (index < 0) return null;
    const moment = buffer.moments[index];
    this.#giveEffects(buffer.moments.slice(buffer.indexAt(this.#shown?.tick ?? -1) + 1, index + 1), schema, match);
    // A paused seat shows the very snapshot that the inspector lists.
    const shownTick = clock.paused && clock.seat !== null ? moment.tick : tick;
    const view = {
      snapshot: between(module, moment, buffer.moments[index + 1], shownTick, match.tickRate),
      time: shownTick / match.tickRate,
      result: clock.atEnd ? result : null,
    };
    const marks = marksAt(buffer.moments, index, match);
    if (view.result) this.firstPerson.release();
    this.#context.save();
    try {
      if (active) this.#renderer.firstPerson({ ...view, ...this.firstPerson.outputs(this.camera) });
      else this.#renderer.frame(view);
    } finally {
      this.#context.restore();
    }
    if (!active) drawMarks(this.#context, this.camera, marks);
    return { moment, marks, hud: this.#renderer.hud?.(view) ?? {} };
  }

  #create(match, module, schema, clock) {
    this.#renderer?.dispose?.();
    const floorPlan = clock.seat === null || match.layout ? match.setup.floorPlan : null;
    this.#renderer = module.create({
      context: this.#context,
      camera: this.camera,
      head: this.firstPerson.head,
      schema,
      setup: { floorPlan, facts: match.setup.facts },
      seats: match.seats,
      tickRate: match.tickRate,
      playing: match.mySeat !== null,
    });
    [this.#buffer, this.#shown] = [clock.buffer, null];
    this.firstPerson.offer(Boolean(this.#renderer.firstPerson), match.mySeat !== null);
  }

  #giveEffects(moments, schema, { tickRate }) {
    for (const moment of moments) {
      const [snapshot, previous] = [moment.snapshot, this.#shown?.snapshot];
      for (const [record, block] of newRecords(schema, snapshot, previous)) {
        this.#renderer.effect?.(record, { block, snapshot, previous, time: moment.tick / tickRate });
      }
      this.#shown = moment;
    }
  }

  #clear() {
    const { width, height } = this.camera;
    const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (this.#canvas.width !== columns || this.#canvas.height !== rows) {
      Object.assign(this.#canvas, { width: columns, height: rows });
    }
    this.#context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#context.clearRect(0, 0, width, height);
  }
}

function between(module, before, after, tick, tickRate) {
  const past = tick - before.tick;
  if (past === 0) return before.snapshot;
  if (!after) return module.extrapolate?.(before.snapshot, past / tickRate) ?? before.snapshot;
  const gap = after.tick - before.tick;
  if (gap > MAX_BLEND_SECONDS * tickRate) return before.snapshot;
  return module.blend?.(before.snapshot, after.snapshot, past / gap) ?? before.snapshot;
}
