// The play page's panel: the open question with its answers, or else what is being watched.
"use strict";

const MOST_PLACE_BUTTONS = 40;
const FEW_PLACE_BUTTONS = 8;
const IRREVERSIBLE = "This rolls dice or turns a card, so it cannot be taken back.";

const answerWords = ({ label, remark }) => (remark ? `${label} (${remark})` : label);

function markIrreversible(element, irreversible) {
  if (irreversible) Object.assign(element, { title: IRREVERSIBLE }).classList.add("irreversible");
  return element;
}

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
    const { asking, state, form, selected, lookingBack } = this.page;
    const begun = asking && Boolean(form?.begun);
    const halfEntered = state.half_entered && state.can_take_back;
    byId("tools").hidden = lookingBack;
    byId("looking-back").hidden = !lookingBack;
    byId("cancel").disabled = !asking || !(begun || selected || halfEntered);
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
    if (present && page.justOut) return this.out();
    viewer.tell();
    if (present && !page.stalled) byId("question").prepend(html("p", {}, "Playing…"));
    const retry = button("Try again", () => page.resume(), { className: "main" });
    const skip = page.spectating === "watch" && this.skipButton();
    return { actions: [page.stalled && retry, skip] };
  }

  out() {
    const { page, viewer } = this;
    viewer.head(undefined, "You are out");
    const words = "You have nothing left to play, but the game is not over for the others.";
    fill(byId("question"), words);
    const watch = button("Watch the rest", () => page.spectate("watch"));
    return { actions: [watch, this.skipButton(), newGameButton(page)] };
  }

  skipButton() {
    return button("Skip to the end", () => this.page.spectate("hurry"), { className: "main" });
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
    const { form, state, selected } = this.page;
    const { prompt, choices, battles, advice } = state;
    const offers = choices.filter(({ place }) => place);
    const plain = { body: [], actions: [], offers, chosen: prompt.focus ? [prompt.focus] : [] };
    const parts = form?.render() ?? plain;
    const others = choices.filter(({ place, in_form }) => !place && !(form && in_form));
    const places = parts.offers.length > MOST_PLACE_BUTTONS ? [] : parts.offers;
    const all = [...others, ...places].filter(({ label }) => label);
    // The foot is always in view, however long the story of a battle is.
    const inBattle = !form && battles.length > 0;
    const atFoot = ({ closes, place }) => closes || inBattle || Boolean(form && !place);
    const buttons = (foot) =>
      all.filter((one) => atFoot(one) === foot).map((one) => this.answerButton(one));
    const size = places.length > FEW_PLACE_BUTTONS ? "many" : "";
    const answers = html("nav", { className: size }, buttons(false));
    const odds = battles.map((battle) => oddsItem(battle.region, battle));
    const body = form?.begun
      ? [...parts.body, answers]
      : [this.news(), ...parts.body, answers, ...odds];

    this.viewer.head(prompt.power, `${this.viewer.fullName(prompt.power)}: ${prompt.title}`);
    fill(byId("question"), parts.question || prompt.text);
    this.showMarks(advice?.entries ?? []);
    return {
      ...parts,
      body: [advice && this.adviceItem(advice), ...body],
      actions: [selected && this.confirmation(selected), ...parts.actions, ...buttons(true)],
      chosen: selected ? [selected.place] : parts.chosen,
    };
  }

  confirmation(choice) {
    const confirm = button(`Confirm: ${answerWords(choice)}`, () => this.page.choose(choice));
    confirm.classList.add("main", "wide");
    return markIrreversible(confirm, choice.irreversible);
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

  adviceItem({ lines, odds, irreversible, warning }) {
    const answer = () => this.page.answer("follow-hint");
    const follow = () => confirmFirst(warning, "Do it anyway", answer);
    return html(
      "div",
      { id: "advice" },
      html("b", {}, `Hint from ${this.page.state.agents[1]}`),
      list(lines.map(capitalised)),
      odds && oddsItem("With this order", odds),
      odds && !irreversible && html("p", {}, "Later orders can send more units to this battle."),
      irreversible && warningItem(IRREVERSIBLE),
      markIrreversible(button("Do that", follow), irreversible),
    );
  }

  // Its `action` is undefined if it is a form's place.
  answerButton(choice) {
    const { action, place, irreversible, closes } = choice;
    const onclick = () => (action === undefined ? this.page.pick(place) : this.page.choose(choice));
    const element = markIrreversible(button(answerWords(choice), onclick), irreversible);
    element.classList.toggle("choice", !closes);
    if (action !== undefined) element.dataset.action = action;
    const shape = this.viewer.board.places.get(place);
    element.onpointerenter = () => shape?.classList.add("pointed");
    element.onpointerleave = () => shape?.classList.remove("pointed");
    return element;
  }
}
