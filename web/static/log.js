// The log: every turn with its summary, and within it each order and battle.
"use strict";

const SHORT_TURN = 3; // so few entries need no summary

class Log {
  constructor(viewer, onSeek) {
    Object.assign(this, { viewer, onSeek, element: byId("log"), items: [] });
  }

  // The turns from `first` on have changed.
  update(first) {
    for (const { item } of this.items.splice(first)) item.remove();
    for (let turn = first; turn < this.viewer.record.turns.length; turn++) {
      this.items.push(this.turnItem(turn));
      this.element.append(this.items[turn].item);
    }
  }

  turnItem(turn) {
    const { record } = this.viewer;
    const { power, start, entries, summary } = record.turns[turn];
    const short = entries.length <= SHORT_TURN;
    const watch = () => {
      this.onSeek({ moment: start, turn, entry: -1 });
      this.viewer.run("move", record.endOf(turn));
    };
    const heading = html(
      "h3",
      {},
      button(this.viewer.turnName(turn), () => this.onSeek(record.endOf(turn)), {
        className: "link",
      }),
      !short && button("Watch", watch),
    );
    const lines = html("ol", { className: "entries" });
    const expand = () => {
      if (lines.children.length) return;
      fill(
        lines,
        entries.map((told, entry) => this.entryItem(told, { moment: told.at, turn, entry })),
      );
    };
    const all = html("summary", {}, `All ${entries.length} events`);
    const details = short
      ? html("div", {}, lines)
      : html("details", { ontoggle: expand }, all, lines);
    if (short) expand();
    const item = html(
      "li",
      { className: "turn" },
      heading,
      !short && list(summary, "summary"),
      details,
    );
    return { item: coloured(item, this.viewer.powers.get(power)), details, lines, expand };
  }

  entryItem({ text, lines, course, mark }, stop) {
    const dice =
      course?.length > 0 && html("details", {}, html("summary", {}, "Blow by blow"), list(course));
    const link = button(text, () => this.onSeek(stop), { className: "link" });
    return html("li", { className: mark ?? "" }, link, lines && list(lines), dice);
  }

  // With `unfold`, the turn's entries are shown even at its end.
  mark({ turn, entry }, unfold) {
    const { item, details, lines, expand } = this.items[turn];
    const within = entry >= 0 && entry < this.viewer.record.turns[turn].entries.length;
    if (this.unfolded && this.unfolded !== details) this.unfolded.open = false;
    if (within || unfold) {
      expand();
      if (!details.open) this.unfolded = Object.assign(details, { open: true });
    }
    for (const old of this.element.querySelectorAll(".current")) old.classList.remove("current");
    const current = within ? lines.children[entry] : item;
    current.classList.add("current");
    scrollWithin(this.element, (unfold && !within && lines.lastChild) || current);
  }
}
