// The replay page. Moment n is the position after n decisions.
"use strict";

const LOG_STEPS = 300;
const PAUSE_MS = { decision: 150, turn: 600, round: 1000 };

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function watch({ layout, players, result, looks, changes, steps, rounds, samples }) {
  const last = steps.length - 1;
  const board = new Board(layout);
  const charts = Object.keys(samples[0][1]).map((title) => {
    const points = samples.map(([moment, figures]) => [moment, figures[title]]);
    return new Chart(title, points, layout, seek);
  });
  const begins = {
    decision: () => true,
    turn: (moment) => steps[moment][4],
    round: (moment) => rounds[moment] !== rounds[moment - 1],
  };
  let now = 0;
  let timer = null;

  function seek(moment) {
    now = Math.max(0, Math.min(moment, last));
    const layers = [];
    for (const changed of changes.slice(0, now + 1)) {
      for (let i = 0; i < changed.length; i += 2) layers[changed[i]] = looks[changed[i]][changed[i + 1]];
    }
    board.draw(layers);
    const past = steps.slice(0, now + 1);
    const [seat, question, answer] = steps[now];
    const heading = past.findLast((step) => step[4])[4];
    const decision = answer ? `${question} → ${answer}` : "The start";
    showQuestion(layout.colours[seat], heading, now === last ? result : decision);
    showLog(past.slice(-LOG_STEPS));
    charts.forEach((chart) => chart.mark(now));
    byId("timeline").value = now;
    byId("moment").value = `${now} of ${last}`;
  }

  function step(direction) {
    let moment = now + direction;
    while (moment > 0 && moment < last && !begins[byId("unit").value](moment)) moment += direction;
    seek(moment);
  }

  function run(running) {
    clearTimeout(timer);
    timer = null;
    if (running) {
      const next = () => (step(1), run(now < last));
      timer = setTimeout(next, PAUSE_MS[byId("unit").value]);
    }
    byId("run").textContent = running ? "Pause" : "Play";
  }

  byId("timeline").max = last;
  byId("timeline").oninput = (event) => seek(Number(event.target.value));
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  byId("run").onclick = () => {
    if (timer === null && now === last) seek(0);
    run(timer === null);
  };
  const keys = {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    Home: () => seek(0),
    End: () => seek(last),
    " ": () => byId("run").click(),
  };
  document.onkeydown = (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  layout.seats.forEach((seat, index) => {
    byId("seats").append(html("span", { textContent: players ? `${seat}: ${players[index]}` : seat }));
  });
  seek(0);
  document.body.ariaBusy = false;
}

unpack().then(watch);
