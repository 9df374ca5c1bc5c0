// The numbers of the rules, as the match's setup gives them: in metres, seconds and degrees.

export const RULES = {};

export function learnRules({ setup, tickRate }) {
  for (const [name, { value }] of Object.entries(setup.facts.rules)) RULES[name] = value;
  RULES.tick_rate = tickRate;
  RULES.half_view = (Math.atan2(...RULES.view_width) * 180) / Math.PI;
}
