// Every sound, made from noise and a tone, and placed round the listener by a bearing and a distance.

import { turnBetween } from "fusewire/kit";
import { RULES, radians } from "../rules.js";

const STALE_SECONDS = 0.3; // a seek gives old effects again, and they must not sound
const MOST_WAITING = 12;

// A voice is noise, dulled to `bright`, and a tone that slides from one pitch to another. It may strike several times.
// prettier-ignore
const VOICES = {
  footstep: { seconds: 0.12, noise: 0.5, bright: 0.1, tone: 0.15, hertz: [110, 60] },
  landing: { seconds: 0.22, noise: 0.8, bright: 0.07, tone: 0.35, hertz: [90, 45] },
  knife: { seconds: 0.2, noise: 0.2, bright: 0.6 },
  pistol: { seconds: 0.32, noise: 0.8, bright: 0.5, tone: 0.4, hertz: [260, 70] },
  rifle: { seconds: 0.45, noise: 1, bright: 0.32, tone: 0.55, hertz: [170, 45] },
  reload: { seconds: 0.1, noise: 0.25, bright: 0.8, tone: 0.08, hertz: [1400, 900], strikes: 3 },
  planting: { seconds: 0.14, tone: 0.2, hertz: [1300, 1300], strikes: 4 },
  defusing: { seconds: 0.1, noise: 0.15, bright: 0.9, tone: 0.12, hertz: [700, 650], strikes: 3 },
  beep: { seconds: 0.3, tone: 0.35, hertz: [2100, 2100] },
  bounce: { seconds: 0.12, noise: 0.15, bright: 0.7, tone: 0.25, hertz: [950, 800] },
  smoke: { seconds: 2.4, noise: 0.3, bright: 0.75 },
  flash: { seconds: 0.7, noise: 1, bright: 0.8, tone: 0.15, hertz: [3400, 3200] },
  blast: { seconds: 3, noise: 2.5, bright: 0.04, tone: 0.6, hertz: [70, 25] },
  hit_given: { seconds: 0.08, tone: 0.25, hertz: [1700, 1500] },
  hit_taken: { seconds: 0.2, noise: 0.6, bright: 0.12, tone: 0.5, hertz: [140, 60] },
};

function synthesise(context, { seconds, noise = 0, bright = 0, tone = 0, hertz: [from, to] = [0, 0], strikes = 1 }) {
  const each = Math.round(seconds * context.sampleRate);
  const buffer = context.createBuffer(1, each * strikes, context.sampleRate);
  const samples = buffer.getChannelData(0);
  for (let at = 0, hiss = 0, phase = 0; at < samples.length; at++) {
    const age = (at % each) / each;
    hiss += bright * (1 - 0.8 * age) * (2 * Math.random() - 1 - hiss);
    phase += (2 * Math.PI * (from + (to - from) * Math.sqrt(age))) / context.sampleRate;
    samples[at] = (noise * hiss + tone * Math.sin(phase)) * Math.min((at % each) / 40, 1) * (1 - age) ** 4;
  }
  return buffer;
}

const buffers = new Map(); // by kind, and null until it is made

/** Makes each sound in a task of its own, since one takes longer than a frame may. */
function synthesiseAll(context) {
  for (const [kind, recipe] of Object.entries(VOICES)) {
    buffers.set(kind, null);
    setTimeout(() => buffers.set(kind, synthesise(context, recipe)));
  }
}

export class Sounds {
  #waiting = [];

  /** `where` is {bearing, distance} as a seat is told, or {x, y}, or nothing for the listener's own. */
  add(kind, time, where = {}) {
    if (kind in VOICES && this.#waiting.push({ ...where, kind, time }) > MOST_WAITING) this.#waiting.shift();
  }

  /** `speakers` is null while the page is silent. */
  play(speakers, ears, time) {
    if (speakers && !buffers.size) synthesiseAll(speakers.context);
    for (const sound of this.#waiting.splice(0)) {
      if (!speakers || !buffers.get(sound.kind) || time - sound.time > STALE_SECONDS) continue;
      const [east, north] = [sound.x - ears.x, sound.y - ears.y];
      const placed = "x" in sound && {
        bearing: Math.atan2(north, east) / radians(1),
        distance: Math.hypot(east, north),
      };
      const { bearing = ears.yaw, distance = 0 } = placed || sound;
      if (!placed || !(distance > RULES.earshot[sound.kind]))
        voice(speakers, sound.kind, turnBetween(ears.yaw, bearing), distance);
    }
  }
}

/** What is far away or behind is duller too, which two speakers could not otherwise tell. */
function voice(speakers, kind, toTheLeft, distance) {
  const { context } = speakers;
  const ahead = (1 + Math.cos(radians(toTheLeft))) / 2;
  const source = new AudioBufferSourceNode(context, { buffer: buffers.get(kind) });
  source
    .connect(new BiquadFilterNode(context, { frequency: (2500 + 13000 * ahead ** 2) / (1 + distance / 25) }))
    .connect(new GainNode(context, { gain: 1 / (1 + distance / 9) }))
    .connect(new StereoPannerNode(context, { pan: -0.9 * Math.sin(radians(toTheLeft)) }))
    .connect(speakers);
  source.start();
}
