// Whole orders: a purchase, or a force with its origin and its destination. The server checks them.
"use strict";

const PREVIEW_DELAY_MS = 150;

// A row's controls for one number. `most` is asked each time, as other rows may change it.
class Stepper {
  constructor(name, most, onChange) {
    this.most = most;
    const change = (value) => onChange(clamp(Math.floor(value) || 0, 0, most()));
    this.input = html("input", { type: "number", min: 0, ariaLabel: name });
    this.input.oninput = () => this.input.value && change(this.input.valueAsNumber);
    this.input.onchange = () => change(this.input.valueAsNumber);
    this.input.onfocus = () => this.input.select();
    this.fewer = button("−", () => change(this.value - 1), { ariaLabel: `Fewer ${name}` });
    this.more = button("+", () => change(this.value + 1), { ariaLabel: `More ${name}` });
    this.element = html("span", { className: "stepper" }, this.fewer, this.input, this.more);
  }

  show(value) {
    this.input.value = this.value = value;
    this.fewer.disabled = !value;
    this.more.disabled = value >= this.most();
  }
}

// What the forms share: a force that is being chosen, and the server's opinion of the order.
class OrderForm {
  force = {};
  steppers = new Map();
  opinion = html("div", { className: "opinion" });

  constructor(page, facts) {
    Object.assign(this, { page, facts, guide: page.viewer.guide });
  }

  stepper(kind, most) {
    const onChange = (count) => this.choose({ ...this.force, [kind]: count });
    this.steppers.set(kind, new Stepper(this.guide.units.get(kind).plural, most, onChange));
    return this.steppers.get(kind).element;
  }

  choose(force) {
    this.force = Object.fromEntries(Object.entries(force).filter(([, count]) => count));
    for (const [kind, stepper] of this.steppers) stepper.show(this.force[kind] ?? 0);
    const [order, units] = [this.order, this.guide.total(this.force)];
    this.submit.textContent = this.submitWords(units);
    this.submit.disabled = !units;
    this.opinion.classList.add("stale");
    const current = () => this.asked === order;
    this.asked = order;
    this.preview = this.page.enquire(
      "preview",
      { order },
      PREVIEW_DELAY_MS,
      () => units && current(),
    );
    this.preview.then((preview) => current() && this.showPreview(preview ?? {}));
  }

  showPreview({ refusal, odds, irreversible }) {
    this.opinion.classList.remove("stale");
    this.submit.disabled ||= Boolean(refusal);
    fill(
      this.opinion,
      warningItem(refusal),
      odds && oddsItem("With this order", odds),
      irreversible && html("p", {}, "Nothing else can move after this, so dice follow at once."),
    );
  }

  submitButton() {
    const give = async () => {
      const [order, preview] = [this.asked, await this.preview];
      if (!preview || preview.refusal || this.page.form !== this) return;
      confirmFirst(this.warning(preview), "Do it anyway", () =>
        this.page.answer("order", { order }),
      );
    };
    return (this.submit = button("", give, { id: "submit", className: "main" }));
  }

  warning(preview) {
    return preview.warning;
  }
}

const warningItem = (words) => words && html("p", { className: "warning" }, words);

function oddsItem(title, { chance, aim, note, attackers, defenders }) {
  const sides = `${attackers} against ${defenders || "nobody"}`;
  const forces = attackers && html("small", { className: "forces" }, sides);
  const bar = html("meter", { value: chance, low: 0.4, high: 0.7, optimum: 1 });
  const heading = html("p", {}, `${title}: `, html("b", {}, percent(chance)), ` ${aim}`);
  return html("div", { className: "odds" }, heading, bar, forces, note && html("small", {}, note));
}

class PurchaseForm extends OrderForm {
  begun = false;
  prices = new Map(this.facts.prices);
  purse = html("p", { id: "purse" });

  get order() {
    return { order: "buy", force: this.force };
  }

  get left() {
    return (
      this.facts.cash +
      this.facts.aid -
      this.guide.total(this.force, (_, kind) => this.prices.get(kind))
    );
  }

  get roomNeeded() {
    const room = (force) => this.guide.total(force, (unit) => unit.room);
    return room(this.force) + room(this.facts.unplaced);
  }

  render() {
    const rows = [...this.prices].map(([kind, price]) => {
      const { attack, defence, move } = this.guide.units.get(kind);
      const most = () => (this.force[kind] ?? 0) + Math.floor(this.left / price);
      return [this.guide.label(kind), price, attack, defence, move, this.stepper(kind, most)];
    });
    const figures = table("figures", ["Unit", "Cost", "Att", "Def", "Move", ""], rows);
    const actions = [this.purse, this.opinion, this.submitButton()];
    this.choose(this.force);
    return { body: [figures], actions, offers: [] };
  }

  choose(force) {
    super.choose(force);
    const { cash, aid, room, unplaced } = this.facts;
    const waiting = this.guide.force(unplaced);
    this.begun = this.guide.total(this.force) > 0;
    fill(
      this.purse,
      html("b", {}, `${this.left} of ${money(cash + aid)} left`),
      aid > 0 && ` (${aid} is Lend-Lease, not for infantry)`,
      html(
        "span",
        { className: this.roomNeeded > room ? "warning" : "" },
        `. Room used: ${this.roomNeeded} of ${room}`,
      ),
      waiting && html("small", {}, `Waiting to be placed: ${waiting}`),
    );
    this.page.panel.showTools();
  }

  submitWords(units) {
    return units ? `Buy ${units} unit${units > 1 ? "s" : ""} and go on` : "Buy";
  }

  warning() {
    if (this.roomNeeded <= this.facts.room) return "";
    return "You have no room to place all of these this turn. The rest will wait, off the board.";
  }

  cancel() {
    this.choose({});
  }

  pick() {}
}

// A move takes an origin, a destination and then a force. A placement has no origin.
class RouteForm extends OrderForm {
  origin = "";
  destination = "";
  obstacle = null; // to the last place that was picked: its `text`, and `regions` to outline
  destinations = this.facts.kind === "place" ? this.facts.places : [];

  get begun() {
    return Boolean(this.origin || this.destination);
  }

  get order() {
    return { ...this.way.order, force: this.force };
  }

  async pick(place) {
    if (place === this.origin) return this.cancel();
    const otherOrigin = !this.origin || this.facts.places.includes(place);
    if (this.destinations.includes(place) || !otherOrigin) await this.pickDestination(place);
    else if (this.facts.kind === "move") await this.pickOrigin(place);
    this.page.panel.show();
  }

  // Units that have no move can be picked too, to learn why a destination is closed to them.
  async pickOrigin(place) {
    const reply = await this.page.enquire("destinations", { origin: place });
    if (!reply || !(reply.own || reply.places.length)) return;
    Object.assign(this, { origin: place, destination: "", obstacle: reply.obstacle });
    this.destinations = reply.places;
    this.page.viewer.board.reveal([{ region: place }]);
  }

  async pickDestination(place) {
    const reply = await this.page.enquire("ways", { origin: this.origin, destination: place });
    if (!reply) return;
    const { ways, direct, barred, obstacle } = reply;
    this.obstacle = obstacle;
    if (!ways) return;
    if (!ways.length) return this.page.stepByStep([this.origin, place]);
    Object.assign(this, { destination: place, ways, way: ways[0], direct, barred });
    this.page.viewer.board.reveal([{ origin: this.origin, region: place }]);
  }

  cancel() {
    if (this.origin) this.destinations = [];
    this.origin = this.destination = "";
    this.obstacle = null;
    this.page.panel.show();
  }

  render() {
    if (this.destination) return this.renderForce();
    const { places, unplaced, unfinished } = this.facts;
    const obstacles = [this.obstacle, unfinished].filter(Boolean);
    const advice = this.destinations.length
      ? "Choose a marked region."
      : "Nothing there can move now. Choose a region to see why not.";
    const waiting =
      this.facts.kind === "place" && html("p", {}, `To place: ${this.guide.force(unplaced)}`);
    return {
      question: this.origin && `From ${this.origin} to where? ${advice}`,
      body: [waiting],
      actions: obstacles.map(({ text }) => warningItem(text)),
      offers: (this.origin ? this.destinations : places)
        .toSorted((one, other) => one.localeCompare(other, "en", { numeric: true }))
        .map((place) => ({ place, label: place })),
      chosen: this.origin ? [this.origin] : [],
      urgent: obstacles.flatMap(({ regions }) => regions),
    };
  }

  renderForce() {
    const { origin, destination, ways, way } = this;
    const tabs = ways.map((other) => {
      const select = () => {
        this.way = other;
        this.page.panel.show();
      };
      return button(other.label, select, { ariaPressed: other === way });
    });
    const title = "Answer the game's own questions, to choose a route, a ship or a second port";
    const stepwise = button("Step by step", () => this.page.stepByStep([origin, destination]), {
      title,
    });
    this.steppers.clear();
    const rows = way.limits.map(([kind, most]) => [
      this.guide.label(kind),
      this.stepper(kind, () => most),
      `of ${most}`,
    ]);
    const amounts = [
      button("None", () => this.choose({})),
      button("All", () => this.choose(way.force)),
    ];
    const notes = [way.note, this.barred].filter(Boolean).join(" ");
    const actions = [fill(this.opinion), this.submitButton()];
    this.choose(way === this.shownWay ? this.force : way.usual);
    this.shownWay = way;
    return {
      question: origin
        ? `From ${origin} to ${destination}: with what?`
        : `Place what in ${destination}?`,
      body: [
        origin && html("nav", {}, tabs, this.direct && stepwise),
        notes && html("small", {}, notes),
        table("figures force", ["Unit", amounts, ""], rows),
      ],
      actions,
      offers: this.destinations.map((place) => ({ place })),
      chosen: [origin, destination].filter(Boolean),
    };
  }

  submitWords(units) {
    return `${this.way.label}: ${units} unit${units === 1 ? "" : "s"}`;
  }
}
