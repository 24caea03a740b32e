// A line chart along a game, with its rounds on the axis. A click goes to that moment.
"use strict";

const PLOT = { left: 36, right: 10, top: 8, bottom: 18, tick: 26 };
const DASHES = ["", "5 2", "2 2", "7 2 2 2"];

class Chart {
  // A line is {colour, points}, and a point is [moment, value]. `decorate` may draw more.
  constructor(
    parent,
    { title, lines, most, format = String, record, onSeek, decorate = () => {} },
  ) {
    Object.assign(this, { lines, most, format, record, decorate, now: 0 });
    this.legend = html("div", { className: "legend" });
    const figure = html("figure", {}, html("figcaption", {}, html("b", {}, title), this.legend));
    this.element = svg(parent.appendChild(figure), "svg", { role: "img", "aria-label": title });
    this.element.onclick = ({ clientX }) => {
      const across = clientX - this.element.getBoundingClientRect().left - PLOT.left;
      onSeek(record.stopAt(Math.round((across / this.width) * record.last.moment)));
    };
    new ResizeObserver(() => this.draw()).observe(figure);
  }

  x(moment) {
    return PLOT.left + (moment / (this.record.last.moment || 1)) * this.width;
  }

  y(value) {
    return PLOT.top + (1 - value / this.most) * this.height;
  }

  path(points) {
    const step = ([at, value], index) =>
      `${index ? "L" : "M"}${this.x(at).toFixed(1)},${this.y(value).toFixed(1)}`;
    return points.map(step).join("");
  }

  draw() {
    const { element } = this;
    const { width, height } = element.getBoundingClientRect();
    if (!width) return;
    this.width = width - PLOT.left - PLOT.right;
    this.height = height - PLOT.top - PLOT.bottom;
    element.replaceChildren();
    for (const value of [0, this.most / 2, this.most]) {
      svg(element, "path", { class: "grid", d: `M${PLOT.left},${this.y(value)}h${this.width}` });
      svg(
        element,
        "text",
        { class: "value", x: PLOT.left - 4, y: this.y(value) + 3 },
        this.format(value),
      );
    }
    this.drawRounds(height - 4);
    this.lines.forEach(({ colour, points }, index) => {
      const style = { d: this.path(points), "stroke-dasharray": DASHES[index % DASHES.length] };
      svg(element, "path", { ...style, class: "rim" });
      svg(element, "path", { ...style, class: "line", stroke: colour });
    });
    this.cursor = svg(element, "path", { class: "cursor" });
    this.decorate(this);
    this.moveCursor();
  }

  drawRounds(baseline) {
    const { turns } = this.record;
    const starts = turns.filter(({ round }, index) => round !== turns[index - 1]?.round);
    const every =
      [1, 2, 5, 10, 20, 50].find((step) => (starts.length / step) * PLOT.tick <= this.width) ?? 100;
    let free = PLOT.left;
    svg(this.element, "text", { x: 0, y: baseline }, "Round");
    for (const { round, start } of starts.filter(
      ({ round }, index) => !index || round % every === 0,
    )) {
      const x = this.x(start);
      if (x < free) continue;
      svg(this.element, "path", { class: "grid", d: `M${x},${PLOT.top}v${this.height + 4}` });
      svg(this.element, "text", { class: "round", x, y: baseline }, round);
      free = x + 0.7 * PLOT.tick;
    }
  }

  mark(moment, legend) {
    this.now = moment;
    fill(this.legend, legend);
    this.moveCursor();
  }

  moveCursor() {
    this.cursor?.setAttribute("d", `M${this.x(this.now)},${PLOT.top}v${this.height}`);
  }
}
