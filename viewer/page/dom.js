// The page changes its elements only through this module. A string only ever becomes a text node, never markup.

export const byId = (id) => document.getElementById(id);

/** Describes an element, as in h("td.name", { title }, "text"). A key such as "--colour" is a CSS variable. */
export function h(selector, attributes, ...children) {
  return { selector, attributes: attributes ?? {}, children };
}

const made = new WeakMap();

/** Gives an element these children, and touches only what differs, so that clicks, focus and scrolling survive. */
export function fill(parent, ...children) {
  let node = parent.firstChild;
  for (const child of children.flat(Infinity)) {
    if (child === null || child === undefined || child === false) continue;
    const fresh = child.selector ? element(node, child) : text(node, String(child));
    if (fresh !== node) node ? node.replaceWith(fresh) : parent.append(fresh);
    node = fresh.nextSibling;
  }
  while (node) {
    const next = node.nextSibling;
    node.remove();
    node = next;
  }
}

function text(node, data) {
  if (!(node instanceof Text)) return new Text(data);
  if (node.data !== data) node.data = data;
  return node;
}

function element(node, { selector, attributes, children }) {
  let before = made.get(node);
  if (before?.selector !== selector) {
    const [tag, ...classes] = selector.split(".");
    node = document.createElement(tag);
    node.classList.add(...classes);
    made.set(node, (before = { selector, attributes: {} }));
  }
  for (const name in before.attributes) if (!(name in attributes)) set(node, name, null);
  for (const name in attributes) if (attributes[name] !== before.attributes[name]) set(node, name, attributes[name]);
  before.attributes = attributes;
  fill(node, children);
  return node;
}

function set(node, name, value) {
  if (name.startsWith("--")) node.style.setProperty(name, value ?? "");
  else if (value === null || value === undefined || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value);
}
