// The replay's views of a whole game. Each returns a function that brings it up to date.
"use strict";

const MOST_SUMMARY_LINES = 3;

const swatch = (power, words) => coloured(html("span", { className: "swatch" }, words), power);

// A list of stops, in which the last one that has been reached stands out.
class StopList {
  constructor(viewer, pane, stops, describe, onSeek) {
    this.items = stops.map((stop, index) => {
      const power = viewer.powers.get(viewer.record.turns[stop.turn].power);
      const link = button(describe(stop, index), () => onSeek(stop), { className: "link" });
      return coloured(html("li", { className: "turn" }, link), power);
    });
    Object.assign(this, { viewer, pane, stops, element: html("ol", {}, this.items) });
    pane.append(this.element);
  }

  sortBy(figure) {
    const indices = [...this.stops.keys()];
    indices.sort((one, other) => figure(this.stops[one]) - figure(this.stops[other]));
    this.element.append(...indices.map((index) => this.items[index]));
    this.pane.scrollTop = 0;
  }

  update() {
    const reached = this.stops.findLastIndex((stop) => order(stop, this.viewer.stop) <= 0);
    this.items.forEach((item, index) => item.classList.toggle("current", index === reached));
    if (reached >= 0) scrollWithin(this.pane, this.items[reached]);
  }
}

function reviewBattles(viewer, onSeek) {
  const { record, guide, layout } = viewer;
  const stops = record.stopsBy("battle");
  const describe = (stop) => {
    const { text, size, lost = {} } = record.entryAt(stop);
    const losses = Object.entries(lost).map(
      ([power, units]) => `${layout.names[power]} ${guide.total(units)}`,
    );
    const facts = [
      `Round ${record.turns[stop.turn].round}`,
      size > 0 && `Size: ${size}`,
      losses.length > 0 && `Lost: ${losses.join(", ")}`,
    ];
    return [text, html("small", {}, facts.filter(Boolean).join(". "))];
  };
  const bySize = html("input", { type: "checkbox" });
  bySize.onchange = () => battles.sortBy((stop) => bySize.checked && -record.entryAt(stop).size);
  const sorting = html("label", { className: "sorting" }, bySize, "Largest first, by units");
  byId("battles").append(stops.length ? sorting : html("p", {}, "There was no battle."));
  const battles = new StopList(viewer, byId("battles"), stops, describe, onSeek);
  return () => battles.update();
}

function reviewLosses(viewer) {
  const { record, guide, layout } = viewer;
  const costly = record.stops.filter((stop) => record.entryAt(stop)?.lost);
  const lostBy = (power, until) => {
    const counts = {};
    for (const stop of costly.filter((stop) => order(stop, until) <= 0)) {
      for (const [kind, count] of Object.entries(record.entryAt(stop).lost[power] ?? {})) {
        counts[kind] = (counts[kind] ?? 0) + count;
      }
    }
    return counts;
  };
  const amount = (counts) => {
    const worth = guide.total(counts, (unit) => unit.cost);
    return [`${guide.total(counts)}`, worth > 0 && html("small", {}, money(worth))];
  };
  return () => {
    const rows = layout.powers.map((power) => {
      const [sofar, all] = [viewer.stop, record.last].map((until) => lostBy(power.id, until));
      const who = [swatch(power, layout.names[power.id]), html("small", {}, guide.force(sofar))];
      return [who, amount(sofar), amount(all)];
    });
    fill(byId("losses"), table("figures", ["Units lost", "So far", "In all"], rows));
  };
}

// A chart with a line of [moment, value] for each power. Returns a function to update its legend.
function powersChart(viewer, onSeek, title, pointsOf) {
  const { record, layout } = viewer;
  const lines = layout.powers.map((power, index) => ({ ...power, points: pointsOf(power, index) }));
  const highest = Math.max(1, ...lines.flatMap(({ points }) => points.map(([, value]) => value)));
  const most = highest + (highest % 2);
  const chart = new Chart(byId("charts"), { title, lines, most, record, onSeek });
  return (valueOf) => {
    const label = (line, index) => swatch(line, `${layout.names[line.id]} ${valueOf(line, index)}`);
    chart.mark(viewer.stop.moment, lines.map(label));
  };
}

// What the log says that each power collected.
function reviewIncome(viewer, onSeek) {
  const entries = viewer.record.turns.flatMap(({ entries }) => entries);
  const payments = entries.filter(({ collected }) => collected);
  if (!payments.length) return () => {};
  const pointsOf = ({ id }) =>
    payments.flatMap(({ at, collected }) => (id in collected ? [[at, collected[id]]] : []));
  const mark = powersChart(viewer, onSeek, "Income, as last collected", pointsOf);
  const latest = ({ points }) => points.findLast(([at]) => at <= viewer.stop.moment)?.[1] ?? "–";
  return () => mark(latest);
}

// The figures of the powers' cards.
function reviewFigures(viewer, onSeek) {
  const { record } = viewer;
  const moments = [0, ...record.turns.map(({ end }) => end)];
  const samples = Array.from(record.slotsAt(moments), (slots) => viewer.cardsIn(slots));
  const updates = Object.keys(samples[0][0].figures).map((title) => {
    const pointsOf = (_, power) =>
      samples.map((cards, index) => [moments[index], cards[power].figures[title]]);
    const mark = powersChart(viewer, onSeek, title, pointsOf);
    return () => mark((_, power) => viewer.cards[power].figures[title]);
  });
  return () => updates.forEach((update) => update());
}

// The chance of winning, over the timeline, and the list of its largest swings.
function reviewChances(viewer, onSeek, { analyst, side, points, swings }) {
  const { record, layout } = viewer;
  const chanceAt = (moment) => points.findLast(([at]) => at <= moment)[1];
  const stops = swings.map(({ at, turn, entry }) => ({ moment: at, turn, entry }));
  const sizeOf = (change) =>
    `${change < 0 ? "−" : "+"}${percent(Math.abs(change))} for ${layout.names[side]}`;
  const describe = (stop, index) => {
    const { cause, change } = swings[index];
    const { round, power, summary } = record.turns[stop.turn];
    const why = cause === "luck" ? "Luck" : `Decisions by ${layout.names[power]}`;
    const entry = record.entryAt(stop);
    const turn = summary.slice(0, MOST_SUMMARY_LINES).join(". ") || "It only moved";
    const told = entry ? `${cause === "luck" ? "" : "Mostly at: "}${entry.text}` : turn;
    const what = `Round ${round}. ${told}`;
    return [html("b", { className: cause }, `${why}: ${sizeOf(change)}`), html("small", {}, what)];
  };
  const decorate = (chart) =>
    stops.forEach((stop, index) => {
      const { cause } = swings[index];
      // One battle can be a swing of both sorts, so they stand on opposite sides of the line.
      const y = chart.y(clamp(chanceAt(stop.moment), 0.1, 0.9)) + (cause === "luck" ? -8 : 7);
      const transform = `translate(${chart.x(stop.moment)} ${y})`;
      const d = cause === "luck" ? "M0,-7L7,0L0,7L-7,0Z" : "M-5,-5H5V5H-5Z";
      const dot = svg(chart.element, "path", { class: `swing ${cause}`, transform, d });
      svg(
        dot,
        "title",
        {},
        describe(stop, index)
          .map((part) => part.textContent)
          .join("\n"),
      );
      dot.onclick = (event) => {
        event.stopPropagation();
        onSeek(stop);
      };
    });
  const title = `${layout.names[side]}: chance of winning, by ${analyst}`;
  const lines = [{ colour: "#1b1f24", points }];
  const chart = new Chart(byId("chances"), {
    title,
    lines,
    most: 1,
    format: percent,
    record,
    onSeek,
    decorate,
  });
  const key = ["luck", "decision"].map((cause) => html("span", { className: cause }, cause));
  if (!stops.length) byId("swings").append(html("p", {}, "The chance of winning never swung."));
  const swingList = new StopList(viewer, byId("swings"), stops, describe, onSeek);
  swings.forEach(({ instead }, index) => {
    if (!instead) return;
    const heading = html("summary", {}, `What ${analyst} would have done: ${sizeOf(instead.change)}`);
    const orders = instead.orders.map((order) => html("li", {}, order));
    swingList.items[index].append(html("details", {}, heading, html("ul", {}, orders)));
  });
  return () => {
    const { moment } = viewer.stop;
    chart.mark(moment, [html("output", {}, percent(chanceAt(moment))), ...key]);
    swingList.update();
  };
}
