// Where a first-person picture is taken from. A renderer places it, and the person turns it or flies it about.

import { clamp } from "./kit.js";
import { settings } from "./settings.js";

const DEGREES_A_COUNT = 0.044; // of the mouse, at a sensitivity of 1
const STEEPEST = 89;

/** Angles are in degrees: yaw runs anticlockwise from east, and pitch is positive upward. Each is null until set. */
export class Head {
  x = null;
  y = null;
  z = null;
  yaw = null;
  pitch = null;
  moves = 0; // counts the person's, so that a still picture need not be drawn again

  /** Across the picture. */
  get fieldOfView() {
    return settings.fieldOfView;
  }

  place(x, y, z) {
    return Object.assign(this, { x, y, z });
  }

  face(yaw, pitch) {
    return Object.assign(this, { yaw: ((yaw % 360) + 360) % 360, pitch: clamp(pitch, -STEEPEST, STEEPEST) });
  }

  /** Turns by a movement of the mouse. */
  turn(right, down) {
    if (this.yaw === null) return;
    const rate = DEGREES_A_COUNT * settings.sensitivity;
    this.face(this.yaw - right * rate, this.pitch + (settings.inverted ? down : -down) * rate);
    this.moves++;
  }

  /** Takes a stick whose y is ahead, and returns one whose y is north. */
  steer({ x, y }) {
    const [east, north] = [Math.cos, Math.sin].map((part) => part((this.yaw * Math.PI) / 180));
    return { x: y * east + x * north, y: y * north - x * east };
  }

  /** Ahead is the way that it looks, up or down too. */
  fly(right, ahead, up) {
    if (this.x === null || !(right || ahead || up)) return;
    const pitch = (this.pitch * Math.PI) / 180;
    const { x, y } = this.steer({ x: right, y: ahead * Math.cos(pitch) });
    this.place(this.x + x, this.y + y, this.z + up + ahead * Math.sin(pitch));
    this.moves++;
  }
}
