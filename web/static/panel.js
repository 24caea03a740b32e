// The play page's panel: the open question with its answers, or else what is being watched.
"use strict";

const MOST_PLACE_BUTTONS = 40;
const FEW_PLACE_BUTTONS = 8;

class Panel {
  constructor(page) {
    Object.assign(this, { page, viewer: page.viewer, record: page.viewer.record });
  }

  // Its parts are a `body` and `actions` to show, and the board's `offers`, `chosen` and `urgent`.
  show() {
    const hadFocus = byId("asking").contains(document.activeElement);
    const parts = this.page.asking ? this.question() : this.interlude();
    fill(byId("choices"), parts.body);
    fill(byId("actions"), parts.actions);
    this.viewer.board.offer(parts.offers ?? [], parts);
    this.showTools();
    if (hadFocus && document.activeElement === document.body) {
      byId("mover").focus({ preventScroll: true });
    }
  }

  showTools() {
    const { asking, state, form, lookingBack } = this.page;
    const begun = asking && Boolean(form?.begun);
    byId("cancel").hidden = byId("cancel").disabled = !(begun || (asking && state.can_cancel));
    byId("take-back").disabled = !state.can_take_back || lookingBack;
    byId("hint").disabled = byId("hand-over").disabled = !asking;
    for (const other of byId("actions").querySelectorAll("[data-action]")) other.hidden = begun;
  }

  complain(error) {
    byId("error").hidden = !error;
    byId("error").textContent = error ?? "";
  }

  interlude() {
    const { page, viewer, record } = this;
    const present = viewer.atEnd && !page.lookingBack;
    if (present && record.ending) {
      viewer.tellEnding(this.verdict());
      return { actions: [reviewLink(), newGameButton(page)] };
    }
    viewer.tell();
    if (present && !page.stalled) byId("question").prepend(html("p", {}, "Playing…"));
    const beside = (direction) => record.beside(viewer.stop, "move", direction) ?? viewer.stop;
    const step = (words, direction) => button(words, () => page.lookBack(beside(direction)));
    const resume = (words) => button(words, () => page.resume(), { className: "main" });
    if (!page.lookingBack) return { actions: [page.stalled && resume("Try again")] };
    return { actions: [step("Back", -1), step("Next", 1), resume("Return to the game")] };
  }

  // Undefined unless the person has played just one side, and somebody has won.
  verdict() {
    const { winners } = this.record.ending;
    const sides = new Set(this.viewer.layout.sides.filter((_, seat) => this.page.state.mine[seat]));
    if (sides.size !== 1 || !winners.length) return undefined;
    if (!winners.includes(...sides)) return "You lose";
    return winners.length > 1 ? "You share the win" : "You win";
  }

  question() {
    const { form, state } = this.page;
    const { prompt, choices, battles, advice } = state;
    const offers = choices.filter(({ place }) => place);
    const plain = { body: [], actions: [], offers, chosen: prompt.focus ? [prompt.focus] : [] };
    const parts = form?.render() ?? plain;
    const others = choices.filter(({ place, in_form }) => !place && !(form && in_form));
    const atFoot = others.filter(({ closes }) => closes || form);
    const places = parts.offers.length > MOST_PLACE_BUTTONS ? [] : parts.offers;
    const listed = [...others.filter((choice) => !atFoot.includes(choice)), ...places];
    const buttons = (some) =>
      some.filter(({ label }) => label).map((one) => this.answerButton(one));
    const size = places.length > FEW_PLACE_BUTTONS ? "many" : "";
    const answers = html("nav", { className: size }, buttons(listed));
    const odds = battles.map((battle) => oddsItem(battle.region, battle));
    const body = form?.begun
      ? [...parts.body, answers]
      : [this.news(), ...parts.body, answers, ...odds];

    this.viewer.head(prompt.power, `${this.viewer.fullName(prompt.power)}: ${prompt.title}`);
    fill(byId("question"), parts.question || prompt.text);
    this.showMarks(advice ?? []);
    const actions = [...parts.actions, ...buttons(atFoot)];
    return { ...parts, body: [advice && this.adviceItem(advice), ...body], actions };
  }

  // The turn so far and any hint. A small board has room for the turn before, too.
  showMarks(advice) {
    const { board } = this.viewer;
    const turns = this.record.turns.slice(board.viewport ? -1 : -2);
    board.marks.draw([...turns.flatMap(({ entries }) => entries), ...advice], advice[0]);
  }

  // The battles since the person's last answer: the latest in full, and the others' results.
  news() {
    const fresh = ({ mark, at }) => mark === "battle" && at > this.page.answeredAt;
    const battles = this.record.turns.at(-1).entries.filter(fresh);
    if (!battles.length) return null;
    const headlines = battles.map(({ text }) => html("div", {}, html("b", {}, text)));
    return html("div", { className: "news" }, headlines, list(battles.at(-1).lines));
  }

  adviceItem(advice) {
    const follow = button("Do that", () => this.page.answer("follow-hint"));
    const heading = html("b", {}, `Hint from ${this.page.state.agents[1]}`);
    return html("div", { id: "advice" }, heading, list(advice.map(({ text }) => text)), follow);
  }

  answerButton({ action, label, place, final, remark, warning, closes }) {
    const choose = () => this.page.answer("choose", { action });
    const onclick = () =>
      place ? this.page.pick(place) : confirmFirst(warning, "Finish anyway", choose);
    const element = button(remark ? `${label} (${remark})` : label, onclick);
    element.classList.toggle("choice", !closes);
    element.classList.toggle("final", Boolean(final));
    if (final) element.title = "Rolls dice or turns a card, so it cannot be taken back";
    if (action !== undefined) element.dataset.action = action;
    const shape = this.viewer.board.places.get(place);
    element.onpointerenter = () => shape?.classList.add("pointed");
    element.onpointerleave = () => shape?.classList.remove("pointed");
    return element;
  }
}
