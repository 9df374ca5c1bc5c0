// The view from above, and the radar, which is the same map made small.

import { Camera, INK, NIGHT, colourOf } from "fusewire/kit";
import { Effects } from "./effects.js";
import { drawBlindness, drawBomb, drawCone, drawFog, drawGrenades, drawPlayer, drawSmokes, shape } from "./figures.js";
import { drawSites, drawSurroundings, eyeHeight, isCovered } from "./ground.js";
import { eyesOf, playersIn } from "./motion.js";
import { radians } from "./rules.js";

const FOLLOW_METRES = 22; // from the player to the nearest edge of the picture
const AIM_METRES = { mapped: 60, unmapped: 8 };
const RADAR = { share: 0.3, inset: 12 }; // of the picture's height, and pixels from its corner

export class Above {
  #host;
  #ground;
  #effects;
  #seenBox = null; // for a spectator with no floor plan: all that has been seen so far

  constructor(host, ground) {
    [this.#host, this.#ground, this.#effects] = [host, ground, new Effects(host)];
  }

  add(record, at) {
    this.#effects.add(record, at);
  }

  draw(view) {
    const [{ context, camera, playing }, ground, { snapshot }] = [this.#host, this.#ground, view];
    const players = playersIn(snapshot);
    const eyes = eyesOf(snapshot, players);
    camera.show(this.#framing(snapshot, players, eyes));
    ground?.picture.draw(context, camera);
    if (snapshot.me && ground) drawFog(context, camera, ground, eyes);
    if (eyes && !(playing && ground)) drawSurroundings(context, camera, eyes, snapshot.surroundings, !ground);
    drawSites(context, camera, snapshot.sites);
    for (const player of players) if (!player.onRadar || player === eyes) drawCone(context, camera, ground, player);
    if (snapshot.me?.health > 0) this.#drawAim(snapshot.me);
    drawSmokes(context, camera, snapshot);
    drawBlindness(context, camera, snapshot, 0.6);
    this.#effects.draw(view);
    const carried = snapshot.bomb.phase === "carried";
    if (!carried) drawBomb(context, camera, snapshot.bomb); // under whoever stands on it
    for (const player of players) {
      const own = player === eyes;
      const unseen = player.onRadar && !own;
      const covered = unseen && (!eyes || isCovered(ground, eyes, player, snapshot));
      drawPlayer(context, camera, player, { own, covered, faint: unseen && !covered });
    }
    if (carried) drawBomb(context, camera, snapshot.bomb);
    drawGrenades(context, camera, snapshot);
    if (playing && ground) drawRadar(this.#host, ground, snapshot, players);
  }

  #framing({ me, sites }, players, eyes) {
    if (me && (this.#host.playing || !this.#ground)) return around([eyes ?? me], FOLLOW_METRES);
    if (this.#ground) return this.#ground.box;
    const corners = sites.flatMap((site) => [
      { x: site.min_x, y: site.min_y },
      { x: site.max_x, y: site.max_y },
    ]);
    return (this.#seenBox = around([...players, ...corners], 4, this.#seenBox));
  }

  /** It lights up with each shot, since a seat is sent only the impacts that it sees. */
  #drawAim(me) {
    const { context, camera } = this.#host;
    const yaw = radians(me.yaw);
    const reach = this.#ground?.reach(me, eyeHeight(me), yaw, AIM_METRES.mapped) ?? AIM_METRES.unmapped;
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
}

/** The whole map in a corner, with a wedge for the way that `eyes` look. */
export function drawRadar({ context, camera }, ground, snapshot, players, eyes = eyesOf(snapshot, players)) {
  const side = Math.round(Math.min(camera.width, camera.height) * RADAR.share);
  const radar = Object.assign(new Camera(), { width: side, height: side });
  radar.show(ground.box);
  context.save();
  context.translate(RADAR.inset, RADAR.inset);
  context.beginPath();
  context.roundRect(0, 0, side, side, 6);
  Object.assign(context, { fillStyle: `${NIGHT}e0`, strokeStyle: "#252f3d", lineWidth: 1 }).fill();
  context.stroke();
  context.clip();
  ground.radar.draw(context, radar);
  drawSites(context, radar, snapshot.sites);
  drawSmokes(context, radar, snapshot);
  drawBomb(context, radar, snapshot.bomb, 5);
  if (eyes) {
    const [x, y, yaw] = [radar.x(eyes.x), radar.y(eyes.y), -radians(eyes.yaw)];
    context.beginPath();
    context.moveTo(x, y);
    context.arc(x, y, side / 9, yaw - 0.7, yaw + 0.7);
    Object.assign(context, { fillStyle: `${INK}50` }).fill();
  }
  for (const { seat, team, x, y } of players) {
    shape(context, team, radar.x(x), radar.y(y), 3);
    Object.assign(context, { fillStyle: seat === eyes?.seat ? INK : colourOf(team) }).fill();
  }
  context.restore();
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
