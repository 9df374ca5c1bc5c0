// The numbers of the rules, as the match's setup gives them: in metres, seconds and degrees.

export const RULES = {};

export const radians = (angle) => (angle * Math.PI) / 180;
export const degrees = (rise, run) => (Math.atan2(rise, run) * 180) / Math.PI;

const mapValues = (table, change) =>
  Object.fromEntries(Object.entries(table).map(([key, each]) => [key, change(each)]));
const valuesOf = (facts) => mapValues(facts, (fact) => fact.value);

export function learnRules({ setup: { facts }, tickRate }) {
  Object.assign(RULES, valuesOf(facts.rules));
  RULES.weapons = mapValues(facts.weapons, valuesOf);
  RULES.earshot = valuesOf(facts.earshot);
  RULES.tick_rate = tickRate;
  RULES.half_view = degrees(...RULES.view_width);
  RULES.half_view_height = degrees(...RULES.view_height);
}
