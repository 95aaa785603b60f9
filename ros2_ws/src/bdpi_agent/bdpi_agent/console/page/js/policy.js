// The actor's probabilities, the mask and the critics' votes.

import { byId, html, percent, setAttribute, setText } from "./dom.js";
import { watch } from "./store.js";

const LEAST_SHOWN = 0.02; // a smaller probability gets no figure in the grid
const table = byId("actions");
let cells = []; // by the action's number

function stepRows(actions) {
  cells = actions.map(() => html("td", { class: "action" }));
  return actions.map((name, number) => html("tr", {}, html("th", { scope: "row" }, name), cells[number], html("td")));
}

/** Laid out as a joystick is: forwards at the top, and left turns on the left. */
function velocityRows({ linear, angular }) {
  const falling = (values) => [...values.keys()].sort((a, b) => values[b] - values[a]);
  const turn = (speed) => (speed > 0 ? `←${speed}` : speed < 0 ? `${-speed}→` : "0");
  const drive = (speed) => (speed > 0 ? `↑ ${speed}` : speed < 0 ? `↓ ${-speed}` : "0");
  const head = (scope, text, title) => html("th", { scope, title }, text);
  cells = linear.flatMap(() => angular.map(() => html("td", { class: "action" })));
  return [
    html("tr", {}, head("col", "", ""), ...falling(angular).map((a) => head("col", turn(angular[a]), `${angular[a]} rad/s`))),
    ...falling(linear).map((l) =>
      html("tr", {}, head("row", drive(linear[l]), `${linear[l]} m/s`), ...falling(angular).map((a) => cells[l * angular.length + a]))),
  ];
}

watch(["world"], ({ world: { actions = [], velocities } }) => {
  table.className = velocities ? "velocities" : "steps";
  table.replaceChildren(...(velocities ? velocityRows(velocities) : stepRows(actions)));
  setText(byId("policy-note"), velocities ? "Probability, by m/s and rad/s" : "Probability of each action");
});

watch(["choice", "world"], ({ choice, world }) => {
  byId("policy").hidden = choice?.probabilities.length !== cells.length;
  if (byId("policy").hidden) return;
  cells.forEach((cell, number) => {
    const [share, votes, masked] = ["probabilities", "votes", "masked"].map((key) => choice[key][number]);
    const marks = { action: true, masked, chosen: number === choice.action, voted: votes > 0, likely: share > 0.55 };
    setAttribute(cell, "class", Object.keys(marks).filter((mark) => marks[mark]).join(" "));
    setAttribute(cell, "title", masked ? "Masked by the guard" : `Preferred by ${percent(votes)} of the critics`);
    cell.style.setProperty("--share", share.toFixed(2));
    cell.style.setProperty("--shade", (share > 0.55 ? 1 : 0.65 * Math.sqrt(share)).toFixed(2));
    cell.style.setProperty("--votes", votes);
    if (world.velocities) setText(cell, masked || share < LEAST_SHOWN ? "" : percent(share));
    else setText(cell.nextSibling, percent(share));
  });
  setAttribute(byId("disagreement-meter"), "value", choice.disagreement);
  setText(byId("disagreement-share"), percent(choice.disagreement));
});
