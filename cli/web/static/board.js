// What both pages share: the board with its panel, and the log. The pictures come ready drawn.
"use strict";

const byId = (id) => document.getElementById(id);

function html(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

function svg(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

class Board {
  constructor(layout, onPick = () => {}) {
    const [board, panel] = layout.pictures;
    this.layout = layout;
    this.whole = [0, 0, board.width, board.height];
    this.groups = [];
    this.drawn = [];
    this.notes = new Map();
    this.remarks = new Map();
    this.outlines = new Map(layout.places);
    this.element = this.addPicture(board, "board");
    const share = (100 * panel.height) / (board.height + panel.height);
    this.addPicture(panel, "panel").style.maxHeight = `${share}%`;
    // A mask rather than fills, since an island lies on top of its sea.
    this.lit = svg(this.element, "mask", { id: "lit" });
    const { width, height } = board;
    this.glow = svg(this.element, "rect", { class: "glow", width, height, mask: "url(#lit)" });
    this.glow.style.display = "none";
    this.halo = svg(this.element, "g", { class: "halo" });
    this.groups[layout.ground_layers].before(this.glow, this.halo);
    this.note = document.body.appendChild(html("div", { id: "note", hidden: true }));
    this.places = new Map();
    for (const name of this.outlines.keys()) this.addPlace(name, onPick);
    this.look(this.whole);
    if (board.width > board.height) this.allowZoom();
  }

  addPicture({ width, height, background, layers }, name) {
    const element = svg(byId("table"), "svg", { class: name, viewBox: `0 0 ${width} ${height}` });
    element.style.background = background;
    for (let layer = 0; layer < layers; layer++) this.groups.push(svg(element, "g"));
    return element;
  }

  addPlace(name, onPick) {
    const place = svg(this.element, "g", { class: "place", "data-place": name, "aria-label": name });
    for (const points of this.outlines.get(name)) svg(place, "polygon", { points });
    place.onclick = () => this.dragged || onPick(name);
    place.onkeydown = (event) => event.key === "Enter" && onPick(name);
    place.onpointermove = (event) => this.showNote(name, event);
    place.onpointerleave = () => (this.note.hidden = true);
    this.places.set(name, place);
  }

  // Each layer is [SVG markup, the words shown over its place].
  draw(layers) {
    layers.forEach(([markup, note], index) => {
      const [group, place] = [this.groups[index], this.layout.described[index]];
      if (this.drawn[index] === markup + note) return;
      this.drawn[index] = markup + note;
      group.innerHTML = markup;
      if (place) this.notes.set(place, note);
      else if (note) svg(group, "title").textContent = note;
    });
    this.note.hidden = true;
  }

  // `remarks` has the places that may be picked, each with a line for its note.
  highlight(remarks, hinted) {
    this.remarks = remarks;
    this.halo.replaceChildren();
    this.lit.replaceChildren();
    this.glow.style.display = remarks.size ? "" : "none";
    for (const [name, place] of this.places) {
      place.classList.remove("pointed");
      const legal = place.classList.toggle("legal", remarks.has(name));
      place.setAttribute("role", legal ? "button" : "img");
      place.setAttribute("tabindex", legal ? 0 : -1);
      const fill = legal ? "white" : "black";
      for (const points of this.outlines.get(name)) svg(this.lit, "polygon", { points, fill });
    }
    const outline = (name, style) =>
      this.outlines.get(name).forEach((points) => svg(this.halo, "polygon", { points, class: style }));
    for (const style of ["under", "over"]) for (const name of remarks.keys()) outline(name, style);
    if (hinted) outline(hinted, "hinted");
  }

  showNote(name, { clientX, clientY }) {
    const note = this.note;
    const words = [this.notes.get(name), this.remarks.get(name)].filter(Boolean).join("\n");
    note.textContent = words.replace(/(?<=\d) (?=[a-z])/g, "\u00a0"); // a count stays with its unit
    note.hidden = false;
    note.style.left = `${Math.min(clientX + 16, innerWidth - note.offsetWidth - 4)}px`;
    note.style.top = `${Math.min(clientY + 16, innerHeight - note.offsetHeight - 4)}px`;
  }

  look([left, top, width, height]) {
    const [, , fullWidth, fullHeight] = this.whole;
    const within = (start, size, full) => Math.max(0, Math.min(start, full - size));
    this.view = [within(left, width, fullWidth), within(top, height, fullHeight), width, height];
    this.element.setAttribute("viewBox", this.view.join(" "));
  }

  // The smallest view of the pane's shape that holds a box.
  lookAt([left, top, width, height]) {
    const shape = this.element.clientWidth / this.element.clientHeight;
    const wide = Math.min(Math.max(width, height * shape), this.whole[2]);
    const high = Math.min(Math.max(height, width / shape), this.whole[3]);
    this.look([left - (wide - width) / 2, top - (high - height) / 2, wide, high]);
  }

  allowZoom() {
    for (const [name, box] of [["World", this.whole], ...this.layout.views]) {
      byId("views").append(html("button", { textContent: name, onclick: () => this.lookAt(box) }));
    }
    const element = this.element;
    const onWheel = (event) => {
      event.preventDefault();
      const toMap = element.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toMap);
      const [left, top, width, height] = this.view;
      const factor = Math.max(event.deltaY > 0 ? 1.15 : 1 / 1.15, 200 / width);
      this.lookAt([x - (x - left) * factor, y - (y - top) * factor, width * factor, height * factor]);
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    element.onpointerdown = (event) => {
      this.grip = { x: event.clientX, y: event.clientY, view: this.view };
      this.dragged = false;
    };
    element.onpointermove = (event) => {
      if (!event.buttons || !this.grip) return;
      const [across, down] = [event.clientX - this.grip.x, event.clientY - this.grip.y];
      this.dragged ||= Math.hypot(across, down) > 6;
      const scale = element.getScreenCTM().a;
      const [left, top, width, height] = this.grip.view;
      if (this.dragged) this.look([left - across / scale, top - down / scale, width, height]);
    };
  }
}

// A step is [seat, question, answer, lines of the log, the heading of a turn that began].
function showLog(steps) {
  const latest = steps.findLastIndex((step) => step[3].length);
  const items = steps.flatMap(([, , , lines], index) =>
    lines.map((textContent) => {
      const heading = /^Round \d+: /.test(textContent);
      return html("li", { textContent, className: heading ? "heading" : index === latest ? "latest" : "" });
    }),
  );
  byId("log").replaceChildren(...items);
  byId("log").scrollTop = byId("log").scrollHeight;
}

function showQuestion(colour, mover, question) {
  byId("asking").style.borderColor = colour;
  byId("mover").textContent = mover;
  byId("question").textContent = question;
}
