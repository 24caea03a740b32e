// The rules in brief and the key, and the names of units.
"use strict";

const money = (ipcs) => (ipcs === 1 ? "1 IPC" : `${ipcs} IPCs`);

class Guide {
  constructor(layout) {
    this.layout = layout;
    this.units = new Map(layout.units);
    byId("title").textContent = layout.title;
    byId("goal").textContent = layout.goal;
    byId("rules").onclick = () =>
      this.explain("How to play", [["Goal", layout.goal], ...layout.rules]);
    byId("key").onclick = () => this.explain("Key", layout.key, this.unitTable());
  }

  explain(title, sections, more) {
    const terms = sections.flatMap(([term, words]) => [
      html("dt", {}, term),
      html("dd", {}, words),
    ]);
    openDialog(title, [more, html("dl", {}, terms)]);
  }

  unitTable() {
    const units = [...this.units].filter(
      ([kind, unit]) => "cost" in unit && !kind.endsWith("_damaged"),
    );
    const figures = ["cost", "attack", "defence", "move"];
    if (units.some(([, { room }]) => room > 1)) figures.push("room");
    const rows = units.map(([kind, unit]) => [
      [this.label(kind), html("small", {}, unit.note)],
      ...figures.map((figure) => unit[figure]),
    ]);
    return rows.length > 0 && table("figures", ["Counter", ...figures.map(capitalised)], rows);
  }

  label(kind) {
    const { code, name, note } = this.units.get(kind);
    return html("span", { title: note }, html("b", { className: "code" }, code), capitalised(name));
  }

  force(counts) {
    const say = ([kind, count]) =>
      `${count} ${this.units.get(kind)[count === 1 ? "name" : "plural"]}`;
    return Object.entries(counts).map(say).join(", ");
  }

  // By a figure of the units, such as their cost.
  total(counts, figure = () => 1) {
    return Object.entries(counts).reduce(
      (sum, [kind, n]) => sum + n * figure(this.units.get(kind), kind),
      0,
    );
  }
}
