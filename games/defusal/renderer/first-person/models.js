// The shapes of bodies, weapons and gear. Each weapon is one mesh, whether it is seen in hand or on a body.

import { Mesh, frameAt, linear } from "./geometry.js";

const finish = (colour, { tinted = 0, gloss = 0.1, glow = 0 } = {}) => ({
  colour: linear(colour),
  surface: [tinted, gloss, glow],
});
const TEAM = finish("#ffffff", { tinted: 1, gloss: 0.25 });
const CLOTH = finish("#b4b4b4", { tinted: 1, gloss: 0 });
const LAMP = finish("#ffffff", { tinted: 1, glow: 1 });
const WEBBING = finish("#34363a", { gloss: 0.05 });
const POUCH = finish("#4c4e52", { gloss: 0.05 });
const VISOR = finish("#14171c", { gloss: 1 });
const STEEL = finish("#3a3d43", { gloss: 0.4 });
const BLACK = finish("#212226", { gloss: 0.15 });
const STOCK = finish("#8a7c62", { gloss: 0.12 });
const BLADE = finish("#aeb4bd", { gloss: 0.9 });
const SIGHT = finish("#9dffb0", { glow: 1 });

/** In a weapon's own frame, whose origin is the top of its grip: its muzzle, and where the other hand holds it. */
export const WEAPONS = {
  rifle: { muzzle: [0.56, 0, 0.04], support: [0.27, 0, -0.005] },
  pistol: { muzzle: [0.17, 0, 0.033], support: [-0.005, 0.022, -0.06] },
  knife: { muzzle: [0.24, 0, 0], support: null },
};

const wide = (half) => [-half, half];

function rifle() {
  const mesh = new Mesh()
    .bar([-0.07, 0.17], wide(0.019), [0.015, 0.066], STEEL)
    .bar([-0.05, 0.15], wide(0.017), [-0.02, 0.02], BLACK)
    .bar([0.17, 0.4], wide(0.023), [0.008, 0.066], STOCK)
    .bar([-0.06, 0.39], wide(0.009), [0.066, 0.072], BLACK)
    .rod([0.4, 0, 0.04], [0.52, 0, 0.04], 0.009, STEEL)
    .rod([0.51, 0, 0.04], [0.56, 0, 0.04], 0.014, BLACK)
    .rod([-0.16, 0, 0.04], [-0.07, 0, 0.04], 0.015, BLACK)
    .bar([-0.26, -0.14], wide(0.019), [-0.025, 0.06], STOCK, 0.015)
    .bar([-0.05, -0.005], wide(0.015), [-0.115, -0.01], STOCK, 0.035)
    .bar([0.1, 0.16], wide(0.012), [-0.16, -0.01], STEEL, -0.025)
    .bar([0.01, 0.08], wide(0.005), [-0.05, -0.044], BLACK)
    .bar([0.03, 0.1], [0.018, 0.022], [0.035, 0.054], BLACK)
    .bar([-0.03, 0.0], [0.018, 0.026], [0.02, 0.028], BLADE)
    .bar([0.37, 0.385], wide(0.004), [0.07, 0.105], BLACK)
    .bar([0.03, 0.09], wide(0.014), [0.072, 0.084], BLACK)
    .rod([0.02, 0, 0.1], [0.1, 0, 0.1], 0.018, STEEL, 0.02)
    .rod([0.019, 0, 0.1], [0.02, 0, 0.1], 0.014, VISOR)
    .rod([0.018, 0, 0.1], [0.019, 0, 0.1], 0.0015, SIGHT);
  for (let x = -0.05; x < 0.37; x += 0.02) mesh.bar([x, x + 0.01], wide(0.011), [0.071, 0.076], STEEL);
  for (let x = 0.19; x < 0.38; x += 0.04) mesh.bar([x, x + 0.026], wide(0.0238), [0.036, 0.048], BLACK);
  return mesh;
}

function pistol() {
  const mesh = new Mesh()
    .bar([-0.035, 0.16], wide(0.014), [0.016, 0.05], finish("#62666e", { gloss: 0.6 }))
    .bar([-0.04, 0.15], wide(0.013), [-0.002, 0.018], BLACK)
    .bar([-0.055, -0.005], wide(0.014), [-0.105, 0], STOCK, 0.025)
    .bar([0.01, 0.065], wide(0.005), [-0.034, -0.028], BLACK)
    .bar([0.06, 0.066], wide(0.005), [-0.03, 0], BLACK)
    .rod([0.15, 0, 0.033], [0.17, 0, 0.033], 0.007, BLACK)
    .bar([0.06, 0.095], wide(0.008), [0.045, 0.0508], BLACK)
    .bar([0.145, 0.153], wide(0.002), [0.05, 0.057], SIGHT);
  for (const y of [-0.009, 0.003]) mesh.bar([-0.03, -0.022], [y, y + 0.006], [0.05, 0.057], BLACK);
  for (let x = -0.028; x < 0.01; x += 0.008) mesh.bar([x, x + 0.003], wide(0.0146), [0.021, 0.044], BLACK);
  return mesh;
}

function knife() {
  const flat = [[0, 0, 1], [0, -0.16, 0], [1, 0, 0], [0, 0, -0.03]]; // prettier-ignore
  return new Mesh()
    .rod([-0.075, 0, -0.03], [0.045, 0, -0.03], 0.015, BLACK)
    .bar([0.045, 0.055], wide(0.011), [-0.062, 0.002], STEEL)
    .lathe(
      [
        [0.019, 0.05],
        [0.021, 0.17],
        [0.013, 0.215],
        [0, 0.25],
      ],
      BLADE,
      flat,
    );
}

// The head, torso and legs have a radius and a height of 1, and are stretched to the hitboxes that the rules give.

// prettier-ignore
function head() {
  return new Mesh()
    .lathe([[0.9, 0], [0.82, 0.12], [0.84, 0.22]], WEBBING)
    .lathe([[0.84, 0.16], [1, 0.3], [1.05, 0.6], [1, 0.82], [0.84, 0.96], [0.45, 1.03], [0, 1.05]], TEAM)
    .lathe([[1, 0.4], [1.11, 0.44], [1.11, 0.66], [1.02, 0.7]], VISOR, undefined, [-72, 72])
    .lathe([[1.12, 0.53], [1.12, 0.57]], LAMP, undefined, [-40, 40])
    .lathe([[0.9, 0.16], [1.08, 0.22], [1.08, 0.36], [1, 0.38]], WEBBING, undefined, [-34, 34])
    .lathe([[1.04, 0.48], [1.09, 0.5], [1.09, 0.58], [1.04, 0.6]], WEBBING, undefined, [72, 288]);
}

// prettier-ignore
function torso() {
  const mesh = new Mesh()
    .lathe([[0, -0.1], [0.8, -0.1], [0.9, 0.02]], CLOTH)
    .lathe([[0.88, 0], [0.94, 0.02], [0.94, 0.11], [0.88, 0.13]], WEBBING)
    .lathe([[0.88, 0.12], [0.88, 0.5], [0.93, 0.75], [0.89, 0.94], [0.55, 1.01], [0, 1.01]], TEAM)
    .lathe([[0.88, 0.16], [1.06, 0.2], [1.08, 0.8], [0.9, 0.88]], POUCH, undefined, [150, 210])
    .lathe([[1.09, 0.62], [1.09, 0.7]], LAMP, undefined, [162, 198]);
  for (const yaw of [-38, -12, 14]) mesh.lathe([[0.88, 0.17], [1.02, 0.19], [1.02, 0.38], [0.88, 0.42]], POUCH, undefined, [yaw, yaw + 23]);
  for (const yaw of [-42, 28, 134, 212]) mesh.lathe([[0.9, 0.4], [0.9, 0.5], [0.95, 0.75], [0.91, 0.95], [0.56, 1.02]], WEBBING, undefined, [yaw, yaw + 14]);
  return mesh;
}

// prettier-ignore
export function buildModels() {
  const limb = (top, cover) => new Mesh().lathe([[0, -0.05], [0.72, -0.02], [0.88, 0.1], [1, 0.7], [top, 1], [0, 1.06]], cover);
  const ball = (cover) => new Mesh().lathe([[0, -1], [0.6, -0.8], [0.95, -0.3], [0.95, 0.3], [0.6, 0.8], [0, 1]], cover);
  const glove = new Mesh().bar([-0.04, 0.02], wide(0.026), [-0.04, 0.035], WEBBING, 0.015);
  for (let z = -0.04; z < 0.03; z += 0.019) glove.bar([0.01, 0.046], wide(0.027), [z, z + 0.017], POUCH);
  return {
    rifle: rifle(),
    pistol: pistol(),
    knife: knife(),
    head: head(),
    torso: torso(),
    limb: limb(0.85, CLOTH),
    sleeve: limb(1, finish("#8c8c8c", { tinted: 1, gloss: 0 })).lathe([[0.7, -0.06], [0.92, 0], [0.98, 0.16], [0.88, 0.17]], WEBBING),
    pad: ball(WEBBING),
    shoulder: ball(TEAM),
    boot: new Mesh().bar([-0.09, 0.105], wide(0.064), [0, 0.09], WEBBING, -0.015).bar([-0.085, 0.06], wide(0.066), [0.05, 0.14], WEBBING),
    glove,
    grenade: new Mesh()
      .rod([0, 0, -0.06], [0, 0, 0.06], 0.04, POUCH)
      .rod([0, 0, -0.025], [0, 0, 0.025], 0.042, LAMP)
      .rod([0, 0, 0.06], [0, 0, 0.09], 0.016, BLADE),
    bomb: [-0.07, 0, 0.07]
      .reduce((mesh, y) => mesh.rod([-0.17, y, 0.04], [0.17, y, 0.04], 0.038, finish("#b5483a")), new Mesh())
      .bar([-0.13, -0.1], wide(0.112), [0, 0.084], BLACK)
      .bar([0.1, 0.13], wide(0.112), [0, 0.084], BLACK)
      .bar([-0.085, 0.085], wide(0.07), [0.07, 0.125], STEEL)
      .bar([-0.06, 0.03], wide(0.04), [0.12, 0.13], LAMP)
      .lathe([[0.012, 0], [0.012, 0.02], [0, 0.025]], LAMP, frameAt([0.06, 0, 0.125])),
  };
}
