// The replay's views of a whole game. Each returns a function that brings it up to date.
"use strict";

const swatch = (power, words) => coloured(html("span", { className: "swatch" }, words), power);

// A list of stops, in which the last one that has been reached stands out.
function stopList(viewer, pane, stops, describe, onSeek) {
  const items = stops.map((stop, index) => {
    const power = viewer.powers.get(viewer.record.turns[stop.turn].power);
    const link = button(describe(stop, index), () => onSeek(stop), { className: "link" });
    return coloured(html("li", { className: "turn" }, link), power);
  });
  pane.append(html("ol", {}, items));
  return () => {
    const current = items[stops.findLastIndex((stop) => order(stop, viewer.stop) <= 0)];
    for (const item of items) item.classList.toggle("current", item === current);
    if (current) scrollWithin(pane, current);
  };
}

function reviewBattles(viewer, onSeek) {
  const { record, guide, layout } = viewer;
  const stops = record.stopsBy("battle");
  const describe = (stop) => {
    const { text, lost = {} } = record.entryAt(stop);
    const losses = Object.entries(lost).map(
      ([power, units]) => `${layout.names[power]} ${guide.total(units)}`,
    );
    const round = `Round ${record.turns[stop.turn].round}`;
    return [
      text,
      html("small", {}, losses.length ? `${round}. Lost: ${losses.join(", ")}` : round),
    ];
  };
  if (!stops.length) byId("battles").append(html("p", {}, "There was no battle."));
  return stopList(viewer, byId("battles"), stops, describe, onSeek);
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

function reviewFigures(viewer, onSeek) {
  const { record, layout } = viewer;
  const moments = [0, ...record.turns.map(({ end }) => end)];
  const samples = Array.from(record.slotsAt(moments), (slots) => viewer.cardsIn(slots));
  const figure = (card, which) => card[2][which][1];
  const charts = samples[0][0][2].map(([title], which) => {
    const lines = layout.powers.map(({ colour }, power) => ({
      colour,
      points: samples.map((cards, index) => [moments[index], figure(cards[power], which)]),
    }));
    const highest = Math.max(1, ...lines.flatMap(({ points }) => points.map(([, value]) => value)));
    return new Chart(byId("charts"), {
      title,
      lines,
      most: highest + (highest % 2),
      record,
      onSeek,
    });
  });
  return () =>
    charts.forEach((chart, which) => {
      const label = (power, index) =>
        `${layout.names[power.id]} ${figure(viewer.cards[index], which)}`;
      chart.mark(
        viewer.stop.moment,
        layout.powers.map((power, index) => swatch(power, label(power, index))),
      );
    });
}

// The chance of winning, over the timeline, and the list of its largest swings.
function reviewChances(viewer, onSeek, { analyst, side, points, swings }) {
  const { record, layout } = viewer;
  const chanceAt = (moment) => points.findLast(([at]) => at <= moment)[1];
  const stops = swings.map(({ at, turn, entry }) => ({ moment: at, turn, entry }));
  const describe = (stop, index) => {
    const { cause, change, left } = swings[index];
    const { round, power } = record.turns[stop.turn];
    const size = `${change > 0 ? "+" : "−"}${percent(Math.abs(change))} for ${layout.names[side]}`;
    const why = cause === "luck" ? "Luck" : `Decisions by ${layout.names[power]}`;
    const entry = `${cause === "luck" ? "" : "Mostly at: "}${record.entryAt(stop).text}`;
    const what = `Round ${round}. ${left ? "Mostly in what the turn left undone or open" : entry}`;
    return [html("b", { className: cause }, `${why}: ${size}`), html("small", {}, what)];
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
  const markList = stopList(viewer, byId("swings"), stops, describe, onSeek);
  return () => {
    const { moment } = viewer.stop;
    chart.mark(moment, [html("output", {}, percent(chanceAt(moment))), ...key]);
    markList();
  };
}
