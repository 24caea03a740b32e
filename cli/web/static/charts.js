// A small line chart over a game's decisions, with a line for each player or power.
"use strict";

const CHART = { width: 280, height: 104, left: 24, right: 92, top: 18, bottom: 6, label: 10 };
const DASHES = ["", "5 2", "2 2", "7 2 2 2"];

class Chart {
  // `points` holds [decision, a value for each line], in order.
  constructor(title, points, layout, onSeek) {
    const { width, height, left, right, top, bottom, label } = CHART;
    const last = Math.max(points.at(-1)[0], 1);
    const most = points.reduce((high, [, values]) => Math.max(high, ...values), 1);
    const y = (value) => height - bottom - (value / most) * (height - top - bottom);
    this.x = (decision) => left + (decision / last) * (width - left - right);
    this.points = points;
    this.names = layout.series.map(([name]) => name);

    const element = svg(byId("charts"), "svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
    const write = (words, attributes) =>
      Object.assign(svg(element, "text", attributes), { textContent: words });
    element.ariaLabel = title;
    write(title, { x: 0, y: 11, "font-weight": "bold", "font-size": 12 });
    for (const value of [0, most]) {
      svg(element, "path", { d: `M${left},${y(value)}H${width - right}`, stroke: "#ddd" });
      write(value, { x: left - 3, y: y(value) + 3, "text-anchor": "end", fill: "#59616b" });
    }
    this.labels = layout.series.map(([, colour], index) => {
      const level = top + 4 + index * label;
      const line = points.map(([decision, values]) => `${this.x(decision)},${y(values[index])}`);
      const d = `M${line.join(" ")} M${width - right + 5},${level}h12`;
      const dashes = DASHES[index % DASHES.length];
      const style = { d, fill: "none", "stroke-dasharray": dashes };
      svg(element, "path", { ...style, stroke: "#1b1f2455", "stroke-width": 2.6 });
      svg(element, "path", { ...style, stroke: colour, "stroke-width": 1.8 });
      return write("", { x: width - right + 20, y: level + 3, "font-size": 8.5 });
    });
    this.cursor = svg(element, "path", { stroke: "#1b1f24" });
    element.onclick = (event) => {
      const across = (event.offsetX / element.clientWidth) * width;
      onSeek(Math.round(((across - left) / (width - left - right)) * last));
    };
  }

  mark(decision) {
    this.cursor.setAttribute("d", `M${this.x(decision)},${CHART.top}V${CHART.height - CHART.bottom}`);
    const [, values] = this.points.findLast(([start]) => start <= decision);
    this.labels.forEach((label, index) => (label.textContent = `${values[index]} ${this.names[index]}`));
  }
}
