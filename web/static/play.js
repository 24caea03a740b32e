// The play page. It knows no rules: it shows what the server sends and posts what is chosen.
"use strict";

const DOUBLE_CLICK = { ms: 300, pixels: 8 };

class PlayPage {
  form = null;
  selected = null; // an answer that was picked on the board, and waits to be confirmed
  lookingBack = false;
  spectating = ""; // once the person is out: "watch" or "hurry", if the game is to go on
  stalled = false; // the agent failed, and is not asked again until something changes
  answeredAt = 0; // the moment of the person's last answer

  constructor(layout, state) {
    this.layout = layout;
    this.connection = new Connection(() => this.showBusy());
    this.viewer = new Viewer(layout, {
      playerOf: (seat) => (this.state.mine[seat] ? "you" : this.state.agents[0]),
      onPick: (place, touched) => this.pick(place, touched),
      onSeek: (stop) => this.lookBack(stop),
      onShow: () => this.panel.show(),
    });
    this.record = this.viewer.record;
    this.panel = new Panel(this);
    this.bindControls();
    this.adopt(state);
    this.goOn();
    document.title = `${layout.title} against ${state.agents[0]}`;
  }

  bindControls() {
    for (const command of ["take-back", "hint", "hand-over"]) {
      byId(command).onclick = () => this.answer(command);
    }
    byId("cancel").onclick = () => this.cancel();
    byId("back").onclick = () => this.lookBeside(-1);
    byId("forward").onclick = () => this.lookBeside(1);
    byId("return").onclick = () => this.resume();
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
      const { serial, known } = this.state;
      const reply = await this.connection.post(command, { ...body, serial, known });
      if (reply.record && reply.session !== this.state.session) return location.reload();
      if (reply.record) this.adopt(reply);
      this.stalled = reply.refused && this.state.serial === serial;
      this.panel.complain(reply.error);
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
      this.panel.complain(reply.error);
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
    this.selected = null;
    if (!state.out && !this.record.ending) this.spectating = "";
    this.form = facts ? new (facts.kind === "buy" ? PurchaseForm : RouteForm)(this, facts) : null;
    byId("scroll").scrollTop = 0;
  }

  // The course of play

  watchAgent() {
    const pace = byId("pace").value;
    if (!this.hurrying) this.viewer.run(pace, this.record.last, () => this.goOn());
    else this.goOn();
  }

  // Show the present, and let the agent play if it is to.
  goOn() {
    const { thinking, prompt } = this.state;
    this.lookingBack = false;
    this.viewer.halt();
    this.viewer.show(this.record.last, { follow: false, unfold: !thinking && !this.record.ending });
    if (prompt) this.followQuestion(prompt);
    if (thinking && !this.stalled && !this.justOut) {
      const stillWanted = () => this.state.thinking && !this.lookingBack;
      this.send("advance", { hurry: this.hurrying }, stillWanted);
    }
    this.showBusy();
  }

  // The map goes to a hint, to what the question is about, or to a power that was not asked before.
  followQuestion({ power, home, focus }) {
    const { advice, choices } = this.state;
    const asked = `${this.record.turns.length} ${power}`;
    const places = [focus, ...(this.form ? [] : choices).map(({ place }) => place)].filter(Boolean);
    if (!places.length && asked !== this.followed) places.push(home);
    this.followed = asked;
    this.viewer.board.reveal(advice?.entries ?? places.map((region) => ({ region })));
  }

  resume() {
    this.stalled = false;
    this.goOn();
  }

  lookBack(stop) {
    this.lookingBack = true;
    this.viewer.halt();
    this.viewer.show(stop);
    this.showBusy();
  }

  lookBeside(direction) {
    const { stop } = this.viewer;
    this.lookBack(this.record.beside(stop, "move", direction) ?? stop);
  }

  spectate(manner) {
    this.spectating = manner;
    this.resume();
  }

  get hurrying() {
    return !byId("pace").value || this.spectating === "hurry";
  }

  get justOut() {
    return this.state.out && !this.spectating;
  }

  get asking() {
    return Boolean(this.state.prompt) && !this.lookingBack && !this.viewer.timer;
  }

  choiceAt(place) {
    return this.state.choices.find((choice) => choice.place === place);
  }

  choose({ action, warning }) {
    confirmFirst(warning, "Do it anyway", () => this.answer("choose", { action }));
  }

  // A tap, or a click on a map, may only mean "show me", so neither completes an order.
  pick(place, touched) {
    if (!this.asking) return;
    this.select(null);
    const choice = this.choiceAt(place);
    const mayBeALook = touched || this.viewer.board.viewport;
    if (this.form) this.form.pick(place);
    else if (choice && !choice.irreversible && !mayBeALook) this.choose(choice);
    else this.stepByStep([place]);
  }

  select(choice) {
    if (choice === this.selected) return;
    this.selected = choice;
    this.panel.show();
  }

  cancel() {
    if (this.selected) this.select(null);
    else if (this.form?.begun) this.form.cancel();
    else this.answer("take-back");
  }

  // Begin an order by the game's own questions, of which it skips those with one answer.
  async stepByStep(places) {
    for (const place of places) {
      const choice = this.choiceAt(place);
      if (choice?.commits) return this.select(choice);
      if (choice) await this.answer("choose", { action: choice.action });
    }
  }

  showBusy() {
    document.body.ariaBusy =
      this.connection.waiting > 0 || Boolean(this.viewer.timer && !this.lookingBack);
  }
}

// The second click would answer the next question, which may stand in the same spot by then.
function ignoreDoubleClicks() {
  let last = null;
  const onClick = (event) => {
    const { timeStamp, clientX, clientY, detail, target } = event;
    if (!detail || target.closest(".stepper, #views, #log, #back, #forward")) return;
    const near =
      last && Math.hypot(clientX - last.clientX, clientY - last.clientY) < DOUBLE_CLICK.pixels;
    const again = detail > 1 || (near && timeStamp - last.timeStamp < DOUBLE_CLICK.ms);
    if (again) event.stopPropagation();
    else last = event;
  };
  addEventListener("click", onClick, { capture: true });
}

async function start() {
  const get = async (path) => (await fetch(path)).json();
  new PlayPage(...(await Promise.all([get("/api/layout"), get("/api/state")])));
}

start();
