// This module reads a bot's debug marks, as docs/helpers.md lays them out. Any bytes may come, so every part is checked.

import { circle, label } from "./kit.js";
import { HISTORY_SECONDS } from "./snapshots.js";

const COLOUR = "#7dffb0";
const LINGER_TICKS = 16; // in real time, a bot does not answer every snapshot
const MAX_LABEL = 40;

const isPlace = (place) => Array.isArray(place) && Number.isFinite(place[0]) && Number.isFinite(place[1]);

/**
 * Returns the latest marks by the moment at this index, as { text, places, dropped, seconds }, the last being their age.
 * A bot may speak only when it changes its mind, so words stay. Places belong to one decision.
 */
export function marksAt(moments, index, { realtime, tickRate }) {
  const noted = moments.findLast((moment, at) => at <= index && moment.debug.length);
  const ticks = noted ? moments[index].tick - noted.tick : Infinity;
  if (ticks > HISTORY_SECONDS * tickRate) return [];
  const fresh = ticks <= (realtime ? LINGER_TICKS : 0);
  noted.marks ??= read(noted.debug);
  return noted.marks.map((mark) => ({ ...mark, places: fresh ? mark.places : [], seconds: ticks / tickRate }));
}

function read(bytes) {
  const text = new TextDecoder().decode(bytes);
  try {
    return JSON.parse(text).map((mark) => ({
      text: String(mark.text ?? ""),
      dropped: mark.kind === "dropped" && Number.isInteger(mark.count) ? mark.count : 0, // by the bot, for want of room
      places: (Array.isArray(mark.points) ? mark.points : [mark.at]).filter(isPlace),
    }));
  } catch {
    return [{ text, places: [], dropped: 0 }]; // a format of the bot's own
  }
}

export function drawMarks(context, camera, marks) {
  for (const { text, places } of marks) {
    if (!places.length) continue;
    const [x, y] = [camera.x(places.at(-1)[0]), camera.y(places.at(-1)[1])];
    Object.assign(context, { strokeStyle: COLOUR, fillStyle: COLOUR, lineWidth: 1.5 });
    context.beginPath();
    for (const [east, north] of places) context.lineTo(camera.x(east), camera.y(north));
    context.stroke();
    circle(context, x, y, 3);
    context.fill();
    label(context, text.slice(0, MAX_LABEL), x, y - 11, COLOUR);
  }
}
