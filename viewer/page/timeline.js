// The timeline moves a replay's clock, by its slider, markers, buttons and keys. It also says what the replay lacks.

import { byId, fill, h } from "./dom.js";
import { bind } from "./keys.js";
import { clamp, minutes } from "./kit.js";
import { newRecords } from "./snapshots.js";

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
const SKIP_SECONDS = 5;

const isRound = (marker) => marker.shape === "round";

export class Timeline {
  #clock;
  #match;
  #markers = [];

  constructor(clock, match) {
    [this.#clock, this.#match] = [clock, match];
    const skip = (direction) => clock.seek(clock.target.tick + direction * SKIP_SECONDS * match.tickRate);
    const faster = (by) => this.#setSpeed(SPEEDS.indexOf(clock.speed) + by);
    const bothWays = (back, on, move) => ({ [back]: () => move(-1), [on]: () => move(1) });
    const buttons = {
      pause: () => clock.togglePause(),
      ...bothWays("back", "forward", (direction) => clock.step(direction)),
      ...bothWays("earlier", "later", (direction) => this.#toRound(direction)),
    };
    for (const [id, act] of Object.entries(buttons)) byId(id).onclick = act;
    bind("timeline", [
      ["Space", "pause", { Space: buttons.pause }],
      [", .", "one tick", { Comma: buttons.back, Period: buttons.forward }],
      ["← →", `${SKIP_SECONDS} seconds`, bothWays("ArrowLeft", "ArrowRight", skip)],
      ["PgUp PgDn", "round", { PageUp: buttons.earlier, PageDown: buttons.later }],
      ["P N", "kill", bothWays("KeyP", "KeyN", (direction) => this.#toKill(direction))],
      ["X", "this seat's death", bothWays("Shift+KeyX", "KeyX", (direction) => this.#toDeath(direction))],
      ["Home End", "start, end", { Home: () => clock.seek(0), End: () => clock.seek(match.lastTick) }],
      ["- =", "speed", bothWays("Minus", "Equal", faster)],
    ]);
    fill(
      byId("speed"),
      SPEEDS.map((speed) => h("option", null, `${speed}×`)),
    );
    byId("speed").onchange = ({ target }) => this.#setSpeed(target.selectedIndex);
    this.#setSpeed(SPEEDS.indexOf(clock.speed));
    byId("position").max = match.lastTick;
    byId("position").oninput = ({ target }) => clock.seek(target.valueAsNumber);
    byId("markers").onclick = ({ target }) => target.dataset.tick && clock.seek(Number(target.dataset.tick));
    byId("markers").ariaBusy = true;
    byId("playback").hidden = false;
  }

  show() {
    const { tickRate, lastTick } = this.#match;
    const [tick, target] = [this.#clock.tick, this.#clock.target.tick].map(Math.floor);
    if (byId("position").valueAsNumber !== target) byId("position").value = target;
    byId("played").style.setProperty("--share", (target / (lastTick || 1)).toFixed(4));
    byId("pause").toggleAttribute("data-paused", this.#clock.paused);
    const time = `${minutes(tick / tickRate)} / ${minutes(lastTick / tickRate)}`;
    fill(byId("time"), h("b", null, time), h("small", { "data-tick": tick }, `tick ${tick}`));
  }

  /** Marks the timeline with what the renderer makes of each event, while the replay already plays. */
  async loadMarkers(module, schema) {
    const { seats } = this.#match;
    let previous;
    for await (const moments of module.marker ? this.#clock.events() : []) {
      if (this.#clock.closed) return;
      for (const { tick, snapshot } of moments) {
        for (const [event, block] of newRecords(schema, snapshot, previous)) {
          const marker = block === "events" && module.marker(event, { snapshot, seats });
          if (marker) this.#markers.push({ ...marker, tick });
        }
        previous = snapshot;
      }
      this.#drawMarkers();
    }
    this.#drawMarkers();
    fill(byId("warning"), this.#warnings());
    byId("markers").ariaBusy = false;
  }

  #drawMarkers() {
    const { lastTick, tickRate } = this.#match;
    const marker = ({ tick, shape, colour, text, title }) => {
      const hint = `${minutes(tick / tickRate)} ${title}`;
      const place = { "--share": tick / lastTick, "data-tick": tick };
      return h("i", { ...place, "--colour": colour, "data-shape": shape, title: hint }, text);
    };
    const gap = ({ firstTick, lastTick: end }) =>
      h("i.gap", { "--share": firstTick / lastTick, "--end": Math.min(end / lastTick, 1) });
    fill(byId("markers"), this.#clock.gaps.map(gap), this.#markers.map(marker));
  }

  #warnings() {
    const { damage, stoppedEarly, lastTick } = this.#match;
    const sentence = ({ kind, firstTick, lastTick: end }) =>
      ({
        gap: `The file is damaged from ${this.#when(firstTick)} to ${this.#when(end)}, so that part is skipped.`,
        cut: `The file is cut off at ${this.#when(end)}, so it has no result.`,
        closing: "The file's last record is damaged, so it has no result.",
        trailing: "The file has stray bytes after its end.",
      })[kind];
    const stopped = stoppedEarly ? [`The match was stopped at ${this.#when(lastTick)}.`] : [];
    return [...damage.map(sentence), ...stopped].map((text) => h("p", null, text));
  }

  /** Names a tick by its time and round. A later round may have begun unseen, inside a gap. */
  #when(tick) {
    const round = this.#markers.findLast((marker) => isRound(marker) && marker.tick <= tick);
    const unsure = this.#clock.gaps.some((gap) => gap.firstTick < tick && gap.lastTick > round?.tick);
    return minutes(tick / this.#match.tickRate) + (round ? ` (${round.title}${unsure ? " or later" : ""})` : "");
  }

  #setSpeed(index) {
    byId("speed").selectedIndex = clamp(index, 0, SPEEDS.length - 1);
    this.#clock.speed = SPEEDS[byId("speed").selectedIndex];
  }

  /** A game with no rounds goes by its other markers. */
  #toRound(direction) {
    const starts = this.#markers.some(isRound) ? this.#markers.filter(isRound) : this.#markers;
    this.#jump([{ tick: 0 }, ...starts, { tick: this.#match.lastTick }], direction);
  }

  /** A game whose markers name no victims goes by all that are not rounds. */
  #toKill(direction) {
    const kills = this.#markers.filter((marker) => Number.isInteger(marker.victim));
    this.#jump(kills.length ? kills : this.#markers.filter((marker) => !isRound(marker)), direction);
  }

  #toDeath(direction) {
    const deaths = this.#markers.filter((marker) => marker.victim === this.#clock.target.seat);
    this.#jump(deaths, direction);
  }

  /** While it plays, back passes over a marker of the last second, or it could never get further. */
  #jump(markers, direction) {
    const { tick } = this.#clock.target;
    const before = tick - (this.#clock.paused ? 0 : this.#match.tickRate);
    const marker =
      direction < 0
        ? markers.findLast((each) => each.tick < Math.max(before, 1))
        : markers.find((each) => each.tick > tick);
    if (marker) this.#clock.seek(marker.tick);
  }
}
