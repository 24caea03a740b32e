// A game's past, as record.py sends it. Moment n is the position after n decisions.
// A stop is a place where the viewer can pause: {moment, turn, entry}. It is just after that entry
// of that turn's log, or at the turn's end if `entry` is one past the last. A moment alone is too
// coarse, since one decision can cause many entries.
"use strict";

const START = { moment: 0, turn: 0, entry: -1 };
const order = (a, b) => a.turn - b.turn || a.entry - b.entry;

class GameRecord {
  contents = [];
  changes = [];
  answers = [];
  turns = [];

  merge({ first, contents, changes, answers, turns, ending }) {
    this.contents = this.contents.slice(0, first.content).concat(contents);
    this.changes = this.changes.slice(0, first.moment).concat(changes);
    this.answers = this.answers.slice(0, first.moment).concat(answers);
    this.turns = this.turns.slice(0, first.turn).concat(turns);
    this.ending = ending;
    const stopsOf = ({ entries, end }, turn) =>
      [...entries.map(({ at }) => at), end].map((moment, entry) => ({ moment, turn, entry }));
    this.stops = [START, ...this.turns.flatMap(stopsOf)];
  }

  get last() {
    return this.stops.at(-1);
  }

  entryAt({ turn, entry }) {
    return this.turns[turn].entries[entry];
  }

  endOf(turn) {
    const { end, entries } = this.turns[turn];
    return { moment: end, turn, entry: entries.length };
  }

  stopAt(moment) {
    if (moment <= 0) return START;
    if (moment >= this.last.moment) return this.last;
    const turn = this.turns.findIndex(({ end }) => end >= moment);
    const { end, entries } = this.turns[turn];
    const entry = moment === end ? entries.length : entries.findLastIndex(({ at }) => at <= moment);
    return { moment, turn, entry };
  }

  // The stops of one unit: a move, a battle, a turn or a round.
  stopsBy(unit) {
    const endsTurn = (stop) => stop.entry === this.turns[stop.turn].entries.length;
    const tests = {
      move: (stop) => this.entryAt(stop),
      battle: (stop) => this.entryAt(stop)?.mark === "battle",
      turn: endsTurn,
      round: (stop) =>
        endsTurn(stop) && this.turns[stop.turn + 1]?.round !== this.turns[stop.turn].round,
    };
    return this.stops.filter(tests[unit]);
  }

  // Undefined if there is no such stop in that direction.
  beside(stop, unit, direction) {
    if (unit === "decision") return this.stopAt(stop.moment + direction);
    const stops = this.stopsBy(unit);
    if (direction > 0) return stops.find((other) => order(other, stop) > 0);
    return stops.findLast((other) => order(other, stop) < 0);
  }

  // The content of every slot, at each of the moments in turn.
  *slotsAt(moments) {
    const slots = [];
    let next = 0;
    for (const moment of moments) {
      for (; next <= moment; next++) {
        const changed = this.changes[next];
        for (let i = 0; i < changed.length; i += 2) {
          slots[changed[i]] = this.contents[changed[i + 1]];
        }
      }
      yield slots;
    }
  }
}
