// The numbers of protocol/defusal/tuning.py that the picture needs, in metres, seconds and degrees.

export const RULES = {
  tickRate: 64,
  fuseSeconds: 40,
  fullHealth: 100,
  riflePrice: 2700,
  armourPrice: 1000,
  kitPrice: 400,
  fullArmour: 100,
  walkSpeed: 2.86,
  runSpeed: 5.5,
  stepHeight: 0.45,
  halfView: 53.13,
  eyeHeight: [1.65, 1.15], // standing, then crouched
  neckHeight: [1.5, 1],
  hipHeight: [0.85, 0.45],
};
