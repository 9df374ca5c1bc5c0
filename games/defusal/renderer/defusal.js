// Defusal's renderer: the map from above. docs/viewer.md has the contract.

import { Camera, INK, NIGHT, colourOf } from "fusewire/kit";
import { Effects } from "./effects.js";
import { drawBomb, drawCone, drawFog, drawPlayer, radians, shape } from "./figures.js";
import { beyondSurroundings, drawSites, drawSurroundings, eyeHeight, groundOf } from "./ground.js";
import { command } from "./hands.js";
import { Hud, marker } from "./hud.js";
import { blend, extrapolate, eyesOf, playersIn } from "./motion.js";
import { learnRules } from "./rules.js";

const FOLLOW_METRES = 22; // from the player to the nearest edge of the picture
const AIM_METRES = { mapped: 60, unmapped: 8 };
const RADAR = { share: 0.3, inset: 12 }; // of the picture's height, and pixels from its corner

function create(host) {
  learnRules(host);
  const { context, camera, playing } = host;
  const ground = host.setup.floorPlan && groundOf(host.setup.floorPlan);
  const [effects, hud] = [new Effects(host), new Hud(host)];
  let seenBox = null; // for a spectator with no floor plan: all that has been seen so far

  function framing({ me, sites }, players, eyes) {
    if (me && (playing || !ground)) return around([eyes ?? me], FOLLOW_METRES);
    if (ground) return ground.box;
    const corners = sites.flatMap((site) => [
      { x: site.min_x, y: site.min_y },
      { x: site.max_x, y: site.max_y },
    ]);
    return (seenBox = around([...players, ...corners], 4, seenBox));
  }

  function isCovered(eyes, player, { surroundings }) {
    return ground ? ground.covers(eyes, player) : beyondSurroundings(eyes, player, surroundings);
  }

  /** A seat is not sent its own shots, so the line of aim stands in for them. */
  function drawAim(me) {
    const yaw = radians(me.yaw);
    const reach = ground?.reach(me, eyeHeight(me), yaw, AIM_METRES.mapped) ?? AIM_METRES.unmapped;
    const firing = me.ready_in > 0 && me.activity === "nothing" && me.weapon !== "knife";
    Object.assign(context, {
      strokeStyle: firing ? "#fff3b8" : `${colourOf(me.team)}60`,
      lineWidth: firing ? 1.75 : 1,
    });
    context.beginPath();
    for (const gone of [0, reach])
      context.lineTo(camera.x(me.x + gone * Math.cos(yaw)), camera.y(me.y + gone * Math.sin(yaw)));
    context.stroke();
  }

  /** The whole map in a corner, since the picture follows the player. */
  function drawRadar({ sites, bomb }, players) {
    const side = Math.round(camera.height * RADAR.share);
    const radar = Object.assign(new Camera(), { width: side, height: side });
    radar.show(ground.box);
    context.translate(RADAR.inset, RADAR.inset);
    context.beginPath();
    context.roundRect(0, 0, side, side, 6);
    Object.assign(context, { fillStyle: `${NIGHT}f0`, strokeStyle: "#252f3d", lineWidth: 1 }).fill();
    context.stroke();
    ground.radar.draw(context, radar);
    drawSites(context, radar, sites);
    for (const { team, x, y, eye } of players) {
      shape(context, team, radar.x(x), radar.y(y), 3);
      Object.assign(context, { fillStyle: eye ? INK : colourOf(team) }).fill();
    }
    drawBomb(context, radar, bomb);
  }

  return {
    frame(view) {
      const { snapshot } = view;
      const players = playersIn(snapshot);
      const eyes = eyesOf(snapshot, players);
      camera.show(framing(snapshot, players, eyes));
      ground?.picture.draw(context, camera);
      if (snapshot.me && ground) drawFog(context, camera, ground, eyes);
      if (eyes && !(playing && ground)) drawSurroundings(context, camera, eyes, snapshot.surroundings, !ground);
      drawSites(context, camera, snapshot.sites);
      for (const player of players) if (!player.onRadar || player === eyes) drawCone(context, camera, ground, player);
      if (snapshot.me?.health > 0) drawAim(snapshot.me);
      effects.draw(view);
      for (const player of players) {
        const own = player === eyes;
        const unseen = player.onRadar && !own;
        const covered = unseen && (!eyes || isCovered(eyes, player, snapshot));
        drawPlayer(context, camera, player, { own, covered, faint: unseen && !covered });
      }
      drawBomb(context, camera, snapshot.bomb);
      if (playing && ground) drawRadar(snapshot, players);
    },

    effect(record, at) {
      effects.add(record, at);
      hud.add(record, at);
    },

    hud: (view) => hud.read(view),
    command,
  };
}

/** The box that holds these places with a margin, and any earlier box. */
function around(places, margin, earlier) {
  const [xs, ys] = [places.map((place) => place.x), places.map((place) => place.y)];
  return {
    west: Math.min(Math.min(...xs) - margin, earlier?.west ?? Infinity),
    south: Math.min(Math.min(...ys) - margin, earlier?.south ?? Infinity),
    east: Math.max(Math.max(...xs) + margin, earlier?.east ?? -Infinity),
    north: Math.max(Math.max(...ys) + margin, earlier?.north ?? -Infinity),
  };
}

export default { create, blend, extrapolate, marker };
