// Making elements. Words always go in as text, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(share * 100)}%`;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

// Children that are false, null or empty are left out.
function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

function html(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

function svg(parent, tag, attributes = {}, words = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = words;
  return parent.appendChild(element);
}

const button = (words, onclick, properties = {}) =>
  html("button", { type: "button", onclick, ...properties }, words);

const list = (lines, className = "") =>
  html(
    "ul",
    { className },
    lines.map((line) => html("li", {}, line)),
  );

function table(className, headings, rows) {
  const row = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, typeof cell === "number" ? `${cell}` : cell)),
    );
  const body = html(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  return html("table", { className }, html("thead", {}, row("th", headings)), body);
}

function coloured(element, { colour, ink }) {
  element.style.setProperty("--colour", colour);
  element.style.setProperty("--ink", ink);
  return element;
}

// Any of `buttons` closes it.
function openDialog(title, children, buttons = [button("Close")]) {
  const actions = html("div", { className: "actions", onclick: () => dialog.close() }, buttons);
  const heading = html("h2", { tabIndex: -1, autofocus: true }, title);
  const dialog = html("dialog", { ariaLabel: title }, heading, ...children, actions);
  dialog.onclose = () => dialog.remove();
  document.body.appendChild(dialog).showModal();
}

function confirmFirst(warning, words, action) {
  if (!warning) return action();
  const buttons = [button(words, action), button("Go back", null, { className: "main" })];
  openDialog("Are you sure?", [html("p", {}, warning)], buttons);
}

// Unlike scrollIntoView, it leaves the page itself where it is.
function scrollWithin(pane, element) {
  const [outer, inner] = [pane, element].map((box) => box.getBoundingClientRect());
  pane.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
  pane.scrollLeft += Math.min(inner.left - outer.left, Math.max(inner.right - outer.right, 0));
}

function bindKeys(actions) {
  document.onkeydown = (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const pressing = event.key === " " && event.target.closest("button, summary");
    if (!actions[event.key] || modified || pressing || document.querySelector("dialog")) return;
    event.preventDefault();
    actions[event.key](event);
  };
}
