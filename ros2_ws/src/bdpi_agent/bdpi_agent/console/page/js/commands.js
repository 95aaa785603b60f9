// Homing, arming, docking, undocking and teaching.

import { byId, html, setAttribute, setText } from "./dom.js";
import { command } from "./link.js";
import { notify } from "./notice.js";
import { state, watch } from "./store.js";

const DONE = { home: "The robot is homed.", reset_stops: "The stops are reset." };
const card = byId("commands"), teach = byId("teach");

// A button that is `disabled` would lose the focus.
for (const button of card.querySelectorAll("button[value]")) {
  button.onclick = async () => {
    if (button.getAttribute("aria-disabled") === "true") return;
    const { ok } = await command(button.value);
    if (ok && DONE[button.value]) notify(DONE[button.value]);
  };
}

watch(["armed"], ({ armed }) => {
  for (const verb of ["arm", "home"]) setAttribute(card.querySelector(`[value=${verb}]`), "aria-disabled", armed);
  setText(card.querySelector("[value=arm]"), armed ? "Armed" : "Arm");
});

function dockRow({ name }) {
  const button = html("button", { "aria-label": `Dock at ${name}` }, "Dock");
  button.onclick = () => command("dock", { name });
  return html("li", {}, html("span", { class: "name", title: name }, name), html("span", { class: "note" }), button);
}

watch(["world", "can"], ({ world, can }) => {
  byId("docks").replaceChildren(...(can.includes("dock") ? world.docks.map(dockRow) : []));
});

watch(["world", "can", "goal", "docked"], ({ world, goal, docked }) => {
  byId("docks").querySelectorAll(".note").forEach((note, number) => {
    const { name } = world.docks[number];
    setText(note, name === docked ? "Docked here" : name === goal ? "On its way" : "");
    note.dataset.tone = name === docked ? "good" : "active";
  });
});

teach.onsubmit = async (event) => {
  event.preventDefault();
  const name = teach.elements.name.value.trim();
  const known = state.world.docks.some((dock) => dock.name === name);
  if (known && teach.dataset.warned !== name) {
    teach.dataset.warned = name;
    return notify(`There is a dock called ${name}. Press Teach again to move it here.`, "fault");
  }
  delete teach.dataset.warned;
  if ((await command("teach", { name })).ok) {
    notify(`This place is now the dock ${name}.`);
    teach.reset();
  }
};
