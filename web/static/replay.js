// The replay page.
"use strict";

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

class ReplayPage {
  constructor({ layout, players, record, analysis, no_analysis: why }) {
    const onSeek = (stop) => this.seek(stop);
    this.viewer = new Viewer(layout, {
      playerOf: (seat) => players?.[seat],
      onPick: () => {},
      onSeek,
      onShow: () => this.update(),
    });
    this.viewer.merge(record);
    this.record = this.viewer.record;
    this.reviews = [reviewBattles, reviewLosses, reviewIncome, reviewFigures].map((make) =>
      make(this.viewer, onSeek),
    );
    if (analysis) {
      this.reviews.push(reviewChances(this.viewer, onSeek, analysis));
    } else {
      fill(byId("chances"), html("small", {}, `No chance of winning is drawn: ${why}.`));
      byId("tabs").querySelector("[value=swings]").remove();
    }
    this.bindControls();
    this.openTab("log");
  }

  bindControls() {
    const actions = {
      start: () => this.seek(START),
      back: () => this.step(-1),
      run: () => this.toggle(),
      forward: () => this.step(1),
      end: () => this.seek(this.record.last),
      "last-battle": () => this.seek(this.battle(-1)),
      "next-battle": () => this.seek(this.battle(1)),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    bindKeys({
      Home: actions.start,
      ArrowLeft: actions.back,
      " ": actions.run,
      ArrowRight: actions.forward,
      End: actions.end,
      B: actions["last-battle"],
      b: actions["next-battle"],
    });
    byId("timeline").max = this.record.last.moment;
    byId("timeline").oninput = ({ target }) => this.seek(this.record.stopAt(target.valueAsNumber));
    for (const tab of byId("tabs").children) tab.onclick = () => this.openTab(tab.value);
  }

  openTab(name) {
    for (const tab of byId("tabs").children) {
      tab.ariaPressed = tab.value === name;
      byId(tab.value).hidden = tab.value !== name;
    }
    this.viewer.show(this.viewer.stop, { follow: false });
  }

  seek(stop) {
    this.viewer.halt();
    this.viewer.show(stop ?? this.viewer.stop);
  }

  battle(direction) {
    return this.record.beside(this.viewer.stop, "battle", direction);
  }

  step(direction) {
    const next = this.record.beside(this.viewer.stop, byId("unit").value, direction);
    this.seek(next ?? (direction > 0 ? this.record.last : START));
  }

  toggle() {
    if (this.viewer.timer) return this.seek();
    if (this.viewer.atEnd) this.seek(START);
    this.viewer.run(byId("unit").value, this.record.last);
  }

  update() {
    const { viewer, record } = this;
    const { moment } = viewer.stop;
    if (viewer.atEnd && record.ending) viewer.tellEnding();
    else viewer.tell();
    if (byId("unit").value === "decision" && moment && !viewer.atEnd) {
      const first = Math.max(
        record.stops.findLast((stop) => stop.moment < moment).moment + 1,
        moment - 7,
      );
      byId("question").prepend(
        html("p", {}, `Chose: ${record.answers.slice(first, moment + 1).join(" › ")}`),
      );
    }
    byId("timeline").value = moment;
    byId("moment").value = `${moment} of ${record.last.moment}`;
    byId("run").textContent = viewer.timer ? "Pause" : "Play";
    byId("last-battle").disabled = !this.battle(-1);
    byId("next-battle").disabled = !this.battle(1);
    for (const update of this.reviews) update();
  }
}

unpack().then((data) => {
  new ReplayPage(data);
  document.body.ariaBusy = false;
});
