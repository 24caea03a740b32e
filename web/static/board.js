// The board, whose layers come ready drawn, with what can be picked and what is known of a place.
"use strict";

class Board {
  constructor(layout, onPick) {
    const picture = layout.board;
    const { width, height } = picture;
    this.layout = layout;
    this.outlines = new Map(layout.places);
    this.drawn = [];
    this.notes = new Map();
    this.offers = new Map();
    this.element = svg(byId("table"), "svg", { class: "board", viewBox: `0 0 ${width} ${height}` });
    this.element.style.background = picture.background;
    this.groups = picture.layers.map(() => svg(this.element, "g"));
    // An island lies on top of its sea, so each ground has its own glow just above it.
    const grounds = this.groups.slice(0, layout.ground_layers);
    this.glows = grounds.map((ground) =>
      ground.insertAdjacentElement("afterend", svg(this.element, "g", { class: "glow" })),
    );
    this.halo = svg(this.element, "g", { class: "halo" });
    const goals = svg(this.element, "g", { class: "halo" });
    for (const name of layout.goal_places) this.outline(goals, name, { class: "goal" });
    this.groups[layout.ground_layers].before(this.halo, goals);
    this.marks = new Marks(this.element, layout);
    this.badges = svg(this.element, "g", { class: "badges" });
    this.places = new Map(
      [...this.outlines.keys()].map((name) => [name, this.addPlace(name, onPick)]),
    );
    this.offer([]);
    byId("table").classList.add(width > height ? "map" : "squares");
    if (width > height) this.allowZoom(picture);
  }

  outline(parent, name, attributes) {
    for (const points of this.outlines.get(name)) svg(parent, "polygon", { points, ...attributes });
  }

  addPlace(name, onPick) {
    const place = svg(this.element, "g", {
      class: "place",
      "data-place": name,
      "aria-label": name,
    });
    this.outline(place, name);
    const describe = (event) => {
      const words = [this.notes.get(name), this.offers.get(name)?.remark];
      showNote(words.filter(Boolean).join("\n"), event);
    };
    let touched = false; // not every browser's click says so
    place.onpointerdown = ({ pointerType }) => (touched = pointerType !== "mouse");
    place.onclick = () => this.viewport?.dragged || onPick(name, touched);
    place.onkeydown = (event) => event.key === "Enter" && !event.repeat && onPick(name);
    explainOnPointing(place, (event) => (event.buttons ? hideNote() : describe(event)));
    return place;
  }

  allowZoom(picture) {
    const viewport = (this.viewport = new Viewport(this.element, picture));
    const views = [["World", [0, 0, picture.width, picture.height]], ...this.layout.views];
    fill(
      byId("views"),
      button("+", () => viewport.zoom(1.5), { ariaLabel: "Zoom in" }),
      button("−", () => viewport.zoom(1 / 1.5), { ariaLabel: "Zoom out" }),
      views.map(([name, box]) => button(name, () => viewport.lookAt(box))),
    );
  }

  // Each layer is [SVG markup, the words about its place].
  draw(layers) {
    this.groups.forEach((group, index) => {
      if (this.drawn[index] === layers[index]) return;
      const [markup, note] = (this.drawn[index] = layers[index]);
      group.innerHTML = markup;
      this.notes.set(this.layout.board.layers[index], note);
      hideNote();
    });
  }

  // An offer has a `place` that may be picked, and perhaps a `remark` and a `badge`.
  offer(offers, { chosen = [], urgent = [] } = {}) {
    this.offers = new Map(offers.map((offer) => [offer.place, offer]));
    for (const group of [this.halo, this.badges, ...this.glows]) group.replaceChildren();
    [...this.places].forEach(([name, place], depth) => {
      place.classList.remove("pointed");
      const legal = place.classList.toggle("legal", this.offers.has(name));
      place.setAttribute("role", legal ? "button" : "img");
      place.setAttribute("tabindex", legal ? 0 : -1);
      if (legal) this.outline(this.glows[depth] ?? this.glows.at(-1), name);
    });
    const legal = [...this.offers.keys()];
    for (const [style, names] of Object.entries({
      under: legal,
      over: legal,
      urgent,
      beneath: chosen,
      chosen,
    })) {
      for (const name of names) this.outline(this.halo, name, { class: style });
    }
    for (const { place, badge } of offers.filter((offer) => offer.badge)) {
      const [x, y] = this.marks.anchors.get(place)[0];
      svg(this.badges, "text", { x, y: y + 26 }, badge);
    }
  }

  // Anything with a `region`, and perhaps an `origin`.
  reveal(entries) {
    this.viewport?.reveal(entries.flatMap((entry) => this.marks.pointsOf(entry)));
  }
}

// A mouse explains what it is over, and a finger what it has tapped.
function explainOnPointing(element, explain) {
  element.onpointermove = element.onpointerup = explain;
  element.onpointerleave = (event) => event.pointerType === "mouse" && hideNote();
}

function showNote(words, { clientX, clientY, pointerType }) {
  const note = byId("note");
  note.textContent = words.replace(/(?<=\d) (?=[a-z])/gi, "\u00a0"); // a count stays with its unit
  note.hidden = false;
  const table = byId("table").getBoundingClientRect();
  const clear =
    clientY < table.top + table.height / 2 ? table.bottom - note.offsetHeight : table.top;
  const [left, top] = pointerType === "mouse" ? [clientX + 16, clientY + 16] : [table.left, clear];
  note.style.left = `${clamp(left, 4, innerWidth - note.offsetWidth - 4)}px`;
  note.style.top = `${clamp(top, 4, innerHeight - note.offsetHeight - 4)}px`;
}

function hideNote() {
  byId("note").hidden = true;
}

addEventListener("pointerdown", hideNote);
addEventListener("scroll", hideNote);
