// What both pages share: a game's record, shown at one stop on the board, the cards and the log.
"use strict";

const PAUSE_MS = { decision: 150, move: 700, turn: 1500, round: 1500 };
const QUIET_PAUSE_MS = 350; // after a short turn

class Viewer {
  // The page gives `playerOf(seat)`, `onPick(place)`, `onSeek(stop)` and `onShow()`.
  constructor(layout, page) {
    Object.assign(this, { layout, page, record: new GameRecord(), stop: START, timer: null });
    this.powers = new Map(layout.powers.map((power) => [power.id, power]));
    this.guide = new Guide(layout);
    this.board = new Board(layout, page.onPick);
    this.log = new Log(this, page.onSeek);
  }

  merge(news) {
    const { turn, entry } = this.stop;
    const told = this.record.turns[turn]?.entries.length ?? 0;
    this.stop = { ...this.stop, entry: Math.min(entry, told - 1) }; // its turn may have gone on
    this.record.merge(news);
    this.log.update(news.first.turn);
  }

  get atEnd() {
    return order(this.stop, this.record.last) >= 0;
  }

  playerOf(power) {
    return this.page.playerOf(this.powers.get(power).seat);
  }

  fullName(power) {
    const player = this.playerOf(power);
    return this.layout.names[power] + (player ? ` (${player})` : "");
  }

  turnName(turn) {
    const { round, power } = this.record.turns[turn];
    return `Round ${round}: ${this.fullName(power)}`;
  }

  cardsIn(slots) {
    return slots
      .slice(this.board.groups.length + 1)
      .map(([line, details, figures]) => ({ line, details, figures: Object.fromEntries(figures) }));
  }

  show(stop, { follow = true, unfold = false } = {}) {
    this.stop = stop;
    const [slots] = this.record.slotsAt([stop.moment]);
    const { round, power, entries } = this.record.turns[stop.turn];
    const [score] = slots[this.board.groups.length];
    const latest = entries[stop.entry];
    const done = entries.slice(0, stop.entry + 1);
    this.cards = this.cardsIn(slots);
    this.board.draw(slots);
    this.board.marks.draw(done, latest);
    if (follow) this.board.reveal(latest ? [latest] : done);
    fill(byId("status"), html("b", {}, `Round ${round} of ${this.layout.rounds}`), score);
    this.showCards(power);
    this.log.mark(stop, unfold);
    this.page.onShow();
  }

  showCards(mover) {
    const cards = this.layout.powers.map((power, index) => {
      const { line, details } = this.cards[index];
      const [name, side] = [power.id, this.layout.sides[power.seat]].map(
        (id) => this.layout.names[id],
      );
      const player = [side !== name && side, this.playerOf(power.id)].filter(Boolean).join(": ");
      const parts = [html("b", {}, name), html("span", {}, line), html("small", {}, player)];
      const card = html("li", { className: power.id === mover ? "moving" : "" }, parts);
      explainOnPointing(card, (event) =>
        showNote([this.fullName(power.id), ...details].join("\n"), event),
      );
      return coloured(card, power);
    });
    scrollWithin(fill(byId("powers"), cards), byId("powers").querySelector(".moving"));
  }

  // The panel's heading, in the colour of the power that it is about.
  head(power, words) {
    coloured(byId("asking"), this.powers.get(power) ?? { colour: "", ink: "" });
    byId("mover").textContent = words;
  }

  // What happened at this stop.
  tell() {
    const { power, summary, entries } = this.record.turns[this.stop.turn];
    const entry = this.record.entryAt(this.stop);
    const whole = entries.length > SHORT_TURN ? summary : entries.map(({ text }) => text);
    this.head(power, this.turnName(this.stop.turn));
    if (entry) fill(byId("question"), entry.text, entry.lines && list(entry.lines));
    else fill(byId("question"), this.stop.entry < 0 ? "The turn begins." : list(whole));
  }

  // `verdict` may put it from the reader's side.
  tellEnding(verdict) {
    const { winners, decided, why } = this.record.ending;
    const seats = (side) =>
      this.layout.seats.flatMap((_, seat) => (this.layout.sides[seat] === side ? [seat] : []));
    const named = winners.map((side) => {
      const players = [...new Set(seats(side).map(this.page.playerOf))].filter(Boolean).join(", ");
      return this.layout.names[side] + (players ? ` (${players})` : "");
    });
    const shared = named.length > 1 ? "Shared win" : "Winner";
    const result = named.length
      ? `${shared}: ${named.join(" and ")}`
      : decided
        ? "A draw"
        : "No result";
    this.head(winners[0], verdict ?? result);
    fill(byId("question"), verdict && html("p", {}, `${result}.`), html("p", {}, why));
  }

  // Step on by one unit after another as far as `goal`, and then call `onEnd`.
  run(unit, goal, onEnd = () => {}) {
    this.halt();
    const next = this.record.beside(this.stop, unit, 1) ?? goal;
    const there = unit === "decision" ? next.moment >= goal.moment : order(next, goal) >= 0;
    const quiet = unit === "turn" && this.record.turns[next.turn].entries.length <= SHORT_TURN;
    if (!there) {
      this.timer = setTimeout(
        () => this.run(unit, goal, onEnd),
        quiet ? QUIET_PAUSE_MS : PAUSE_MS[unit],
      );
    }
    this.show(there ? goal : next);
    if (there) onEnd();
  }

  halt() {
    clearTimeout(this.timer);
    this.timer = null;
  }
}
