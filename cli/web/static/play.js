// The play page. It knows no rules: it shows what the server sends and posts what is clicked.
"use strict";

const PAUSE_MS = 200; // between an agent's turns, so that they can be followed
const MOST_PLACE_BUTTONS = 40;

let layout, board, state, timer;
let queue = Promise.resolve();

const percent = (share) => `${Math.round(share * 100)}%`;

// Commands go one at a time. A choice holds only for the position in which it was clicked.
function send(command, body = {}) {
  const clickedAt = state.serial;
  clearTimeout(timer);
  document.body.ariaBusy = true;
  queue = queue.then(async () => {
    if (command === "choose" && clickedAt !== state.serial) return show();
    try {
      const response = await fetch(`/api/${command}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ ...body, serial: state.serial }),
      });
      const reply = await response.json();
      state = reply.layers ? reply : { ...state, error: reply.error };
      state.stalled = !response.ok && command === "advance" && state.serial === clickedAt;
    } catch {
      state = { ...state, error: "The server has stopped.", stalled: true };
    }
    show();
  });
}

function choiceButton({ action, name, place, final, remark }) {
  const button = html("button", {
    textContent: remark ? `${name} (${remark})` : name,
    title: final ? "Rolls dice or turns a card, so it cannot be taken back" : "",
    onclick: () => send("choose", { action }),
  });
  button.dataset.action = action;
  button.classList.toggle("minor", place !== null);
  button.classList.toggle("final", final);
  button.classList.toggle("hinted", action === state.hint);
  if (place !== null) {
    button.onpointerenter = () => board.places.get(place).classList.add("pointed");
    button.onpointerleave = () => board.places.get(place).classList.remove("pointed");
  }
  return button;
}

function showChoices() {
  const places = state.choices.filter((choice) => choice.place !== null);
  const others = state.choices.filter((choice) => choice.place === null);
  const listed = places.filter(
    (choice) => places.length <= MOST_PLACE_BUTTONS || choice.action === state.hint,
  );
  byId("choices").replaceChildren(...[...others, ...listed].map(choiceButton));
  board.highlight(
    new Map(places.map((choice) => [choice.place, choice.remark])),
    places.find((choice) => choice.action === state.hint)?.place,
  );
}

function showBattles() {
  const table = byId("battles");
  table.hidden = !state.battles.length;
  table.tBodies[0].replaceChildren();
  for (const { region, shares } of state.battles) {
    const row = table.tBodies[0].insertRow();
    for (const text of [region, ...shares.map(percent)]) row.insertCell().textContent = text;
  }
}

function show() {
  const { seat, thinking, result } = state;
  board.draw(state.layers);
  if (result) showQuestion("", "Game over", result);
  else if (thinking) showQuestion(layout.colours[seat], layout.seats[seat], `${thinking} is playing…`);
  else showQuestion(layout.colours[seat], `You: ${layout.seats[seat]}`, state.question);
  byId("error").hidden = !state.error;
  byId("error").textContent = state.error ?? "";
  showChoices();
  showBattles();
  byId("take-back").disabled = !state.can_take_back;
  byId("hint").disabled = byId("hand-over").disabled = !state.choices.length;
  seatBoxes().forEach((box, index) => (box.checked = state.mine[index]));
  showLog(state.steps);

  const goesOn = Boolean(thinking) && !state.stalled;
  document.body.ariaBusy = goesOn;
  clearTimeout(timer);
  if (goesOn) timer = setTimeout(() => send("advance"), PAUSE_MS);
}

const seatBoxes = () => [...byId("seats").querySelectorAll("input")];

function pick(place) {
  const choice = state.choices.find((choice) => choice.place === place);
  if (choice) send("choose", { action: choice.action });
}

async function start() {
  const get = async (path) => (await fetch(path)).json();
  [layout, state] = await Promise.all([get("/api/layout"), get("/api/state")]);
  document.title = `${layout.name} against ${layout.opponent}`;
  board = new Board(layout, pick);
  for (const seat of layout.seats) {
    const onchange = () => send("seats", { mine: seatBoxes().map((box) => box.checked) });
    byId("seats").appendChild(html("label")).append(html("input", { type: "checkbox", onchange }), seat);
  }
  byId("save").download = `${layout.name}-saved.json`;
  const keys = { u: "take-back", h: "hint", f: "hand-over" };
  for (const command of Object.values(keys)) byId(command).onclick = () => send(command);
  document.onkeydown = (event) => {
    if (keys[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) byId(keys[event.key]).click();
  };
  show();
}

start();
