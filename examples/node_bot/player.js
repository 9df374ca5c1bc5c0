// Plants at site A, and defuses. It never shoots. With no floor plan, it walks in straight lines.
const WALL = 32767;
const STEP_CM = 45;
const RUN_SPEED = 5.5;
const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];

const centreOf = (site) => ({ x: (site.min_x + site.max_x) / 2, y: (site.min_y + site.max_y) / 2 });

/** Where this seat should go, or null to stand still. */
function goalOf({ me, bomb, sites }) {
  if (me.has_bomb) return centreOf(sites[0]);
  if (me.attacking) return bomb.phase === "dropped" ? bomb : null;
  if (bomb.phase !== "planted") return null;
  // A defender learns the site at the plant, and the very spot only on seeing it.
  return bomb.x === null ? centreOf(sites.find((site) => site.letter === bomb.site)) : bomb;
}

/** It keeps nothing about a seat, so one plays them all. */
export class Player {
  #routes = new Map();

  constructor({ setup, rules }) {
    this.plan = setup?.floorPlan;
    this.stride = (RUN_SPEED * rules.step) / rules.tickRate; // Metres run between two decisions.
  }

  /** From a decoded snapshot to a command. docs/wire/defusal.md lists the fields of both. */
  act(seen) {
    const { me } = seen;
    if (me.can_use) return { use: true };
    const goal = goalOf(seen);
    if (goal === null || me.health === 0) return {};
    const { x, y } = this.plan ? this.#waypoint(me, goal) : goal;
    // A body that is met exactly head on stops us dead, so set off at a slant.
    const slant = Math.hypot(me.vx, me.vy) < 0.5 ? 0.5 : 0;
    const heading = Math.atan2(y - me.y, x - me.x) + slant;
    const pace = Math.min(1, Math.hypot(x - me.x, y - me.y) / this.stride); // Do not overshoot a turning.
    return { move_x: pace * Math.cos(heading), move_y: pace * Math.sin(heading), yaw: (heading * 180) / Math.PI };
  }

  #waypoint(me, goal) {
    const { columns, cellCm } = this.plan;
    const cell = cellCm / 100;
    const [from, to] = [me, goal].map(({ x, y }) => Math.floor(y / cell) * columns + Math.floor(x / cell));
    if (!this.#routes.has(to)) this.#routes.set(to, routesTo(to, this.plan));
    const next = this.#routes.get(to).get(from);
    if (next === undefined || next === to) return goal;
    return { x: ((next % columns) + 0.5) * cell, y: (Math.floor(next / columns) + 0.5) * cell };
  }
}

/** For each cell that can walk to the goal, the next cell on the way: a breadth-first search, backwards. */
function routesTo(goal, { columns, rows, heightsCm }) {
  const next = new Map([[goal, goal]]);
  // A Map's iterator also visits what is added on the way, so it is the queue.
  for (const cell of next.keys()) {
    for (const [east, north] of SIDES) {
      const [column, row] = [(cell % columns) + east, Math.floor(cell / columns) + north];
      const from = row * columns + column;
      const floor = column >= 0 && column < columns && row >= 0 && row < rows ? heightsCm[from] : WALL;
      if (floor !== WALL && heightsCm[cell] - floor <= STEP_CM && !next.has(from)) next.set(from, cell);
    }
  }
  return next;
}
