// The play page. It knows no rules: it shows what the server sends and posts what is chosen.
"use strict";

const MOST_PLACE_BUTTONS = 40;
const DOUBLE_CLICK = { ms: 300, pixels: 8 };

class PlayPage {
  form = null;
  lookingBack = false;
  stalled = false; // the agent failed, and is not asked again until something changes
  answeredAt = 0; // the moment of the person's last answer

  constructor(layout, state) {
    this.layout = layout;
    this.connection = new Connection(() => this.showBusy());
    this.viewer = new Viewer(layout, {
      playerOf: (seat) => (this.state.mine[seat] ? "you" : this.state.agents[0]),
      onPick: (place) => this.pick(place),
      onSeek: (stop) => this.lookBack(stop),
      onWatch: (from, to) => (this.lookBack(from), this.viewer.run("move", to)),
      onShow: () => this.showPanel(),
    });
    this.record = this.viewer.record;
    this.bindControls();
    this.adopt(state);
    this.goOn();
    document.title = `${layout.title} against ${state.agents[0]}`;
  }

  bindControls() {
    for (const command of ["take-back", "hint", "hand-over"])
      byId(command).onclick = () => this.answer(command);
    byId("cancel").onclick = () => (this.form?.begun ? this.form.cancel() : this.answer("cancel"));
    byId("menu").onclick = () => openMenu(this);
    const press = (id) => (event) => event.repeat || byId(id).click();
    const leave = (event) => (this.lookingBack ? this.goOn() : press("cancel")(event));
    bindKeys({ u: press("take-back"), h: press("hint"), f: press("hand-over"), Escape: leave });
    byId("asking").onkeydown = (event) => {
      if (event.key === "Enter" && event.target.matches("input")) press("submit")(event);
    };
    ignoreDoubleClicks();
  }

  // Talking to the server

  // An answer holds only for the position in which it was given.
  answer(command, body) {
    const { serial } = this.state;
    this.answeredAt = this.record.last.moment;
    return this.send(command, body, () => serial === this.state.serial);
  }

  send(command, body = {}, stillWanted = () => true) {
    return this.connection.inTurn(async () => {
      if (!stillWanted()) return;
      const { serial, mark } = this.state;
      const reply = await this.connection.post(command, { ...body, serial, known: mark });
      if (reply.record) this.adopt(reply);
      this.stalled = reply.refused && this.state.serial === serial;
      this.complain(reply.error);
      if (command !== "advance" || reply.refused) this.goOn();
      else if (!this.lookingBack) this.watchAgent();
    });
  }

  // Null if it failed, or was no longer wanted after the delay.
  enquire(name, body, delay = 0, stillWanted = () => true) {
    const { serial } = this.state;
    return this.connection.track(async () => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      if (!stillWanted()) return null;
      const reply = await this.connection.post(`options/${name}`, { ...body, serial });
      if (serial !== this.state.serial) return null;
      this.complain(reply.error);
      // Any command with the old serial is refused, and brings the game as it now stands.
      if ((reply.serial ?? serial) !== serial) this.send("advance");
      return reply.refused ? null : reply;
    });
  }

  adopt(state) {
    const [old, facts] = [this.state, state.prompt?.form];
    this.state = state;
    this.viewer.merge(state.record);
    if (`${old?.mine}` !== `${state.mine}`) this.viewer.log.update(0);
    if (old?.serial === state.serial) return;
    this.form = facts ? new (facts.kind === "buy" ? PurchaseForm : RouteForm)(this, facts) : null;
    byId("scroll").scrollTop = 0;
  }

  // The course of play

  watchAgent() {
    const pace = byId("pace").value;
    if (pace) this.viewer.run(pace, this.record.last, () => this.goOn());
    else this.goOn();
  }

  // Show the present, and let the agent play if it is to.
  goOn() {
    const { thinking, prompt } = this.state;
    this.lookingBack = false;
    this.viewer.halt();
    this.viewer.show(this.record.last, { follow: false, unfold: !thinking && !this.record.ending });
    if (prompt) this.followQuestion(prompt);
    if (thinking && !this.stalled)
      this.send("advance", {}, () => this.state.thinking && !this.lookingBack);
    this.showBusy();
  }

  followQuestion({ power, home, focus }) {
    const { board } = this.viewer;
    const { turns } = this.record;
    const places = this.form
      ? []
      : this.state.choices.filter(({ place }) => place).map(({ place }) => place);
    const arrived = this.followed !== `${turns.length} ${power}`;
    const regions = focus
      ? [focus, ...places]
      : places.length
        ? places
        : arrived && home
          ? [home]
          : [];
    this.followed = `${turns.length} ${power}`;
    board.reveal(
      this.state.advice?.filter(({ region }) => region) ?? regions.map((region) => ({ region })),
    );
  }

  lookBack(stop) {
    this.lookingBack = true;
    this.viewer.halt();
    this.viewer.show(stop);
    this.showBusy();
  }

  get asking() {
    return Boolean(this.state.prompt) && !this.lookingBack && !this.viewer.timer;
  }

  pick(place) {
    if (!this.asking) return;
    if (this.form) this.form.pick(place);
    else this.stepByStep([place]);
  }

  // Begin an order by the game's own questions, of which it skips those with one answer.
  async stepByStep(places) {
    for (const place of places) {
      const choice = this.state.choices.find((choice) => choice.place === place);
      if (choice) await this.answer("choose", { action: choice.action });
    }
  }

  // The panel

  showBusy() {
    document.body.ariaBusy =
      this.connection.waiting > 0 || Boolean(this.viewer.timer && !this.lookingBack);
  }

  complain(error) {
    byId("error").hidden = !error;
    byId("error").textContent = error ?? "";
  }

  showTools() {
    const { asking, state, form } = this;
    byId("cancel").hidden = !asking || !(form?.begun || state.can_cancel);
    byId("take-back").disabled = !state.can_take_back || this.lookingBack;
    byId("hint").disabled = byId("hand-over").disabled = !asking;
    for (const closing of byId("actions").querySelectorAll("[data-action]"))
      closing.hidden = Boolean(form?.begun);
  }

  showPanel() {
    const focused = byId("asking").contains(document.activeElement);
    const {
      body = [],
      actions = [],
      offers = [],
      ...marked
    } = this.asking ? this.question() : this.interlude();
    fill(byId("choices"), body);
    fill(byId("actions"), actions);
    this.viewer.board.offer(offers, marked);
    this.showTools();
    if (focused && document.activeElement === document.body)
      byId("mover").focus({ preventScroll: true });
  }

  // While nobody is asking the person anything.
  interlude() {
    const { viewer, record } = this;
    if (record.ending && viewer.atEnd && !this.lookingBack) {
      viewer.tellEnding(this.verdict());
      return { actions: [reviewLink(), newGameButton(this)] };
    }
    viewer.tell();
    if (viewer.atEnd && this.state.thinking && !this.lookingBack && !this.stalled) {
      byId("question").prepend(html("p", {}, "Playing…"));
    }
    const step = (words, direction) =>
      button(words, () =>
        this.lookBack(record.beside(viewer.stop, "move", direction) ?? viewer.stop),
      );
    const resume = (words) =>
      button(words, () => ((this.stalled = false), this.goOn()), { className: "main" });
    if (this.lookingBack)
      return { actions: [step("Back", -1), step("Next", 1), resume("Return to the game")] };
    return { actions: [this.stalled && resume("Try again")] };
  }

  verdict() {
    const { winners } = this.record.ending;
    const sides = new Set(this.layout.sides.filter((_, seat) => this.state.mine[seat]));
    if (sides.size !== 1 || !winners.length) return undefined;
    if (!winners.includes(...sides)) return "You lose";
    return winners.length > 1 ? "You share the win" : "You win";
  }

  question() {
    const { prompt, choices, battles, advice } = this.state;
    const { viewer, form } = this;
    const places = choices.filter(({ place }) => place);
    const parts = form?.render() ?? {
      body: [],
      actions: [],
      offers: places,
      chosen: prompt.focus ? [prompt.focus] : [],
    };
    const others = choices.filter(({ place, in_form }) => !place && !(form && in_form));
    const listed = parts.offers.filter(
      ({ label }) => label && parts.offers.length <= MOST_PLACE_BUTTONS,
    );
    const [atFoot, inBody] = [true, false].map((foot) =>
      others.filter(({ closes }) => Boolean(closes || form) === foot),
    );
    viewer.head(prompt.power, `${viewer.fullName(prompt.power)}: ${prompt.title}`);
    fill(byId("question"), parts.question || prompt.text);
    this.showMarks(advice);
    return {
      ...parts,
      body: [
        advice && this.adviceItem(advice),
        ...(form?.begun ? [] : this.news()),
        ...parts.body,
        html(
          "nav",
          {},
          [...inBody, ...listed].map((choice) => this.choiceButton(choice, listed.length)),
        ),
        ...(form?.begun ? [] : battles.map((odds) => oddsItem(odds.region, odds))),
      ],
      actions: [...parts.actions, ...atFoot.map((choice) => this.choiceButton(choice))],
    };
  }

  // A hint's order; or else the turn so far, or if that has left no mark, the one before.
  showMarks(advice) {
    const [now, before = []] = this.record.turns
      .slice(-2)
      .reverse()
      .map(({ entries }) => entries);
    const small = !this.viewer.board.viewport;
    const entries = small && !now.some(({ mark }) => mark) ? before : now;
    this.viewer.board.marks.draw([...entries, ...(advice ?? [])], advice?.[0]);
  }

  // This turn's battles since the person's last answer.
  news() {
    const fresh = ({ mark, at }) => mark === "battle" && at > this.answeredAt;
    const item = ({ text, lines }) =>
      html("div", { className: "news" }, html("b", {}, text), list(lines));
    const battles = this.record.turns.at(-1).entries.filter(fresh);
    return battles.slice(-1).map(item);
  }

  adviceItem(advice) {
    const follow = button("Do that", () => this.answer("follow-hint"));
    const heading = html("b", {}, `Hint from ${this.state.agents[1]}`);
    return html("div", { id: "advice" }, heading, list(advice.map(({ text }) => text)), follow);
  }

  choiceButton({ action, label, place, final, remark, warning, closes }, amongPlaces = 0) {
    const choose = () =>
      confirmFirst(warning, "Finish anyway", () => this.answer("choose", { action }));
    const words = [remark ? `${label} (${remark})` : label];
    const element = button(words, place ? () => this.pick(place) : choose);
    element.className = closes ? "" : place && amongPlaces > 8 ? "minor" : "choice";
    element.classList.toggle("final", Boolean(final));
    if (final) element.title = "Rolls dice or turns a card, so it cannot be taken back";
    if (action !== undefined) element.dataset.action = action;
    if (place) {
      const point = (on) => () =>
        this.viewer.board.places.get(place).classList.toggle("pointed", on);
      Object.assign(element, { onpointerenter: point(true), onpointerleave: point(false) });
    }
    return element;
  }
}

// The second click would answer the next question, which may stand in the same spot by then.
function ignoreDoubleClicks() {
  let last = null;
  const onClick = (event) => {
    const { timeStamp, clientX, clientY, detail, target } = event;
    if (!detail || target.closest(".stepper, #views, #log")) return;
    const near =
      last && Math.hypot(clientX - last.clientX, clientY - last.clientY) < DOUBLE_CLICK.pixels;
    if (detail === 2 || (near && timeStamp - last.timeStamp < DOUBLE_CLICK.ms))
      event.stopPropagation();
    else last = event;
  };
  addEventListener("click", onClick, { capture: true });
}

async function start() {
  const get = async (path) => (await fetch(path)).json();
  new PlayPage(...(await Promise.all([get("/api/layout"), get("/api/state?record")])));
}

start();
