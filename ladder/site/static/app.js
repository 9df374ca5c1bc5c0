// Chooses the view from the address, and loads what it needs.

import { showActivity } from "./activity.js";
import { showBoard } from "./board.js";
import { showBot } from "./bot.js";
import { address, el, empty, route } from "./dom.js";
import { showMatrix } from "./matrix.js";

const CURRENT = "current";
const VIEWS = {
  ranking: { title: "Ranking", show: showBoard },
  matrix: { title: "Head to head", show: showMatrix },
  activity: { title: "Activity", show: showActivity, onlyCurrent: true },
};
const part = (id) => document.getElementById(id);
const loaded = new Map();
let latestDrawing = 0;

async function load(path) {
  if (!loaded.has(path)) {
    const response = await fetch(`data/${path}.json`, { cache: "no-cache" });
    if (!response.ok) throw new Error(`data/${path}.json gave status ${response.status}`);
    loaded.set(path, await response.json());
  }
  return loaded.get(path);
}

const inUtc = (time, style) => new Date(time).toLocaleString("en-GB", { timeZone: "UTC", ...style });
const isMonth = (period) => period.length === "YYYY-MM".length;
// A board that was saved when its rules changed is named for the day, with a count if they changed again that day.
function periodName(period) {
  if (period === CURRENT) return "Current";
  if (isMonth(period)) return inUtc(`${period}-01`, { month: "long", year: "numeric" });
  const again = period.slice("YYYY-MM-DD-".length);
  return `${inUtc(period.slice(0, "YYYY-MM-DD".length), { dateStyle: "long" })}${again && ` (${again})`}`;
}
const capitalised = (name) => name[0].toUpperCase() + name.slice(1);
const oneOf = (choices, wanted) => (choices.includes(wanted) ? wanted : choices[0]);

function offer(id, choices, chosen, label) {
  part(id).replaceChildren(...choices.map((choice) => new Option(label(choice), choice, false, choice === chosen)));
}

async function content(asked) {
  const index = await load("index");
  const periods = Object.keys(index.periods).sort().reverse(); // "current" sorts after any month
  const period = oneOf(periods, asked.period);
  const game = oneOf(index.periods[period], asked.game);
  const views = Object.keys(VIEWS).filter((name) => period === CURRENT || !VIEWS[name].onlyCurrent);
  const view = asked.bot ? null : oneOf(views, asked.view);

  document.title = asked.bot ? `${asked.bot} · ${index.title}` : index.title;
  part("title").textContent = index.title;
  part("updated").textContent =
    period === CURRENT
      ? `Ranking last updated ${inUtc(index.last_updated, { dateStyle: "long", timeStyle: "short" })} UTC`
      : `As it stood ${isMonth(period) ? "at the end of" : "when its rules changed on"} ${periodName(period)}`;
  offer("game", index.periods[period], game, capitalised);
  offer("period", periods, period, periodName);
  const tab = (name) =>
    el("a", { href: address({ view: name }), "aria-current": name === view ? "page" : null }, VIEWS[name].title);
  part("tabs").replaceChildren(...views.map(tab));

  const data = (name) => load(`${period}/${game}/${name}`);
  return view ? VIEWS[view].show(data) : showBot(data, asked.bot);
}

async function draw() {
  const drawing = ++latestDrawing;
  const nodes = await content(route()).catch((error) => [empty(`The ladder could not be loaded: ${error.message}`)]);
  if (drawing === latestDrawing) part("view").replaceChildren(...nodes);
}

part("game").onchange = ({ target }) => (location.hash = address({ view: route().view, game: target.value }));
part("period").onchange = ({ target }) => (location.hash = address({ ...route(), period: target.value }));
addEventListener("hashchange", () => draw().then(() => scrollTo(0, 0)));
draw();
