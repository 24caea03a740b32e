// The play page's menu: seats, saving, the review and a new game.
"use strict";

const linkButton = (words, properties) => html("a", { className: "button", ...properties }, words);
const reviewLink = () =>
  linkButton("Review the game", { href: "/api/replay-page", target: "_blank" });

function newGameButton(page) {
  const kept = `This game is kept in a numbered copy of ${page.state.saved_as}.`;
  const warning = page.record.ending || !page.record.last.moment ? "" : kept;
  const begin = () => confirmFirst(warning, "Start a new game", () => page.send("new-game"));
  return button("New game", begin, { className: page.record.ending ? "main" : "" });
}

function openMenu(page) {
  const { layout, state } = page;
  const onchange = () => page.send("seats", { mine: boxes.map((box) => box.checked) });
  const boxes = state.mine.map((checked) => html("input", { type: "checkbox", checked, onchange }));
  const seats = layout.seats.map((seat, index) =>
    html("label", {}, boxes[index], layout.names[seat]),
  );
  const saving = `Every move is saved. To continue later, run: warboard play ${state.saved_as}`;
  const save = linkButton("Download a copy", {
    id: "save",
    href: "/api/saved-game",
    download: `${layout.name}-saved.json`,
  });
  openDialog(
    "Game",
    [
      html("p", {}, `You play those that are ticked, and ${state.agents[0]} plays the rest.`),
      html("div", { id: "seats" }, seats),
      html("p", {}, saving),
    ],
    [save, reviewLink(), newGameButton(page), button("Close")],
  );
}
