// What a turn has done, drawn over the board: arrows, crosses, flags and rings.
"use strict";

const SYMBOLS = {
  battle: "m-4,-4l8,8m-8,0l8,-8",
  capture: "m-4,6v-13l10,4l-10,4",
  place: "m-5,0a5,5 0 1,0 10,0a5,5 0 1,0 -10,0",
};

class Marks {
  constructor(parent, layout) {
    this.layout = layout;
    this.anchors = new Map(layout.anchors);
    this.width = layout.board.width;
    this.group = svg(parent, "g", { class: "marks" });
  }

  // Entries are the log's. One of them may stand out from the rest.
  draw(entries, latest) {
    this.group.replaceChildren();
    const different = new Map();
    for (const entry of entries.filter(({ mark }) => this.layout.marks.includes(mark))) {
      const key = [entry.mark, entry.origin, entry.region].join();
      if (!latest || different.get(key) !== latest) different.set(key, entry);
    }
    for (const entry of different.values()) {
      const faded = latest?.mark && entry !== latest;
      const group = svg(this.group, "g", { class: `${entry.mark}${faded ? " faded" : ""}` });
      coloured(group, this.layout.powers.find(({ id }) => id === entry.power) ?? {});
      const d = entry.mark === "move" ? this.arrows(entry) : this.symbol(entry);
      for (const style of ["rim", "core"]) svg(group, "path", { d, class: style });
    }
  }

  // A place at both edges of the map has two anchors. The nearest pair is taken.
  pointsOf({ origin, region }) {
    if (!region) return [];
    const ends = this.anchors.get(region);
    if (!origin) return [ends[0]];
    const pairs = this.anchors.get(origin).flatMap((start) => ends.map((end) => [start, end]));
    const length = ([start, end]) => Math.hypot(end[0] - start[0], end[1] - start[1]);
    return pairs.reduce((best, pair) => (length(pair) < length(best) ? pair : best));
  }

  symbol({ mark, region, outcome }) {
    const [x, y] = this.anchors.get(region)[0];
    const [across, down] = this.layout.marks_at;
    const beside = mark === "place" ? 15 : 0;
    return `M${x + across + beside},${y + down}${SYMBOLS[outcome === "taken" ? "capture" : mark]}`;
  }

  // A move round the back of the world leaves at one edge and comes in at the other.
  arrows(entry) {
    const [[x, y], [endX, endY]] = this.pointsOf(entry).map(([x, y]) => [
      x,
      y + this.layout.marks_at[1],
    ]);
    const wrap = Math.round((x - endX) / this.width) * this.width;
    const copies = wrap ? [0, -wrap] : [0];
    return copies.map((shift) => arrow(x + shift, y, endX + wrap + shift, endY)).join("");
  }
}

// It bends to its right, so that the way there and the way back lie apart.
function arrow(x, y, endX, endY) {
  const length = Math.hypot(endX - x, endY - y) || 1;
  const [across, down] = [(endX - x) / length, (endY - y) / length];
  const at = (along, aside) => [
    x + across * along - down * aside,
    y + down * along + across * aside,
  ];
  const [gap, bend] = [Math.min(10, length / 5), length / 8];
  const tip = length - gap;
  const head = `M${at(tip - 6, 8)}L${at(tip, 2)}L${at(tip - 8, -1)}`;
  return `M${at(gap, 2)}Q${at(length / 2, bend + 2)} ${at(tip, 2)}${head}`;
}
