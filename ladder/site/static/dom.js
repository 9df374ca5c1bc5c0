// Small parts that every view uses. Strings always become text nodes, so a name can never be markup.

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

export const count = (number) => number.toLocaleString("en");
export const percent = (number) => number.toFixed(2);
export const span = (interval) => (interval ? `${percent(interval[0])} to ${percent(interval[1])}` : "unknown");

// A bot's details hold its opponents by column.
export function opponentsOf({ opponents: { bots, share, battles } }) {
  return bots.map((bot, index) => ({ bot, share: share[index], battles: battles[index] }));
}

export function route() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

// The address of a view of the game and period that are showing.
export function address(changes) {
  const { game, period } = route();
  const given = Object.entries({ game, period, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

// An identity is a name, a space and a version. Each is isolated, so right-to-left text cannot move its neighbours.
export function identity(bot) {
  const cut = bot.lastIndexOf(" ");
  return [el("bdi", {}, bot.slice(0, cut)), " ", el("bdi", { class: "version" }, bot.slice(cut + 1))];
}

export const botLink = (bot) => el("a", { class: "bot", href: address({ bot }) }, identity(bot));
export const provisional = () => el("span", { class: "badge", title: "Too few samples so far" }, "provisional");
export const empty = (...text) => el("p", { class: "empty" }, text);

export function card(title, note, ...content) {
  return el("section", { class: "card" }, el("h2", {}, title), el("p", { class: "quiet" }, note), content.flat());
}

export function tiles(figures) {
  const tile = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  return el("dl", { class: "tiles" }, Object.entries(figures).map(tile));
}

// Columns are { title, cell, key, class, ascending }. One with a key can be sorted by it.
export function table(columns, rows) {
  const body = el("tbody");
  const fill = (sorted) => {
    const line = (row) => el("tr", {}, columns.map((column) => el("td", { class: column.class }, column.cell(row))));
    body.replaceChildren(...sorted.map(line));
  };
  const sortBy = (column, head) => {
    const before = head.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : Boolean(column.ascending);
    for (const each of heads) each.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    fill(rows.toSorted((a, b) => compare(column.key(a), column.key(b)) * (ascending ? 1 : -1)));
  };
  const heads = columns.map((column) => {
    const label = column.key ? el("button", { onclick: () => sortBy(column, head) }, column.title) : column.title;
    const head = el("th", { scope: "col", class: column.class }, label);
    return head;
  });
  fill(rows);
  return el("div", { class: "scroll" }, el("table", { class: "list" }, el("thead", {}, el("tr", {}, heads)), body));
}

export function countColumn(title, field, extra = "") {
  return { title, class: `figure ${extra}`, key: (row) => row[field], cell: (row) => count(row[field]) };
}

export const botColumn = (title) => ({
  title,
  ascending: true,
  key: (row) => row.bot,
  cell: (row) => [botLink(row.bot), " ", row.provisional && provisional()],
});

// A mark at `value` on a scale from 0 to `top`, over a band, with a tick where all would be level.
export function gauge(value, band, even, top) {
  const at = (figure) => `${Math.min((100 * figure) / top, 100)}%`;
  const [low, high] = band ?? [value, value];
  const places = { "--at": at(value), "--low": at(low), "--high": at(high), "--even": at(even) };
  return el("span", { class: "gauge", "aria-hidden": "true", ...places }, el("i"), el("b"));
}

function compare(a, b) {
  return typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
}
