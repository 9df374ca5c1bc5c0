// Defusal's renderer. docs/viewer.md has the contract.

import { Above } from "./above.js";
import { painterFor } from "./first-person/painter.js";
import { FirstPerson } from "./first-person/view.js";
import { groundOf } from "./ground.js";
import { command } from "./hands.js";
import { Hud, marker } from "./hud.js";
import { blend, extrapolate } from "./motion.js";
import { learnRules } from "./rules.js";

function create(host) {
  learnRules(host);
  const ground = host.setup.floorPlan && groundOf(host.setup.floorPlan);
  const [above, hud] = [new Above(host, ground), new Hud(host)];
  const firstPerson = ground && new FirstPerson(host, ground);
  let planted = null; // where the seat last saw this round's planted bomb

  /** A defender is sent the bomb's place only while it is in view. Once planted it cannot move, so it is remembered. */
  function withKnownBomb(view) {
    const { bomb, match } = view.snapshot;
    if (bomb.site === null || planted?.round !== match.round) planted = null;
    if (bomb.site !== null && bomb.x !== null) planted = { round: match.round, x: bomb.x, y: bomb.y, z: bomb.z };
    if (!planted || bomb.x !== null) return view;
    return { ...view, snapshot: { ...view.snapshot, bomb: { ...bomb, ...planted } } };
  }

  return {
    frame: (view) => above.draw(withKnownBomb(view)),
    prepare: (gl) => painterFor(gl, ground),
    firstPerson: firstPerson && ((view) => firstPerson.draw(withKnownBomb(view))),

    effect(record, at) {
      withKnownBomb(at);
      above.add(record, at);
      firstPerson?.add(record, at);
      hud.add(record, at);
    },

    hud: (view) => hud.read(view),
    command,
  };
}

export default { create, blend, extrapolate, marker };
