// Homing, arming, docking, undocking and teaching.

import { byId, html, setText } from "./dom.js";
import { command } from "./link.js";
import { notify } from "./notice.js";
import { state, watch } from "./store.js";

const DONE = { home: "The robot is homed.", reset_stops: "The stops are reset." };
const arming = byId("arming"), docks = byId("docks"), teach = byId("teach");

for (const button of document.querySelectorAll(":is(#arming, #requests) > button")) {
  button.onclick = async () => {
    const { ok } = await command(button.value);
    if (ok && DONE[button.value]) notify(DONE[button.value]);
  };
}

watch(["armed", "can", "connected"], ({ armed, can, connected }) => {
  const hidden = armed || !connected || !can.includes("arm");
  if (hidden && arming.contains(document.activeElement)) byId("stop").focus();
  arming.hidden = hidden;
});

// One of the two stands there at a time.
watch(["busy", "can"], ({ busy, can }) => {
  const [undock, cancel] = byId("requests").querySelectorAll("button");
  undock.hidden = busy || !can.includes("undock");
  cancel.hidden = !busy || !can.includes("cancel");
});

function dockButton({ name }) {
  const button = html("button", { value: name, "aria-label": `Dock at ${name}` }, name);
  button.onclick = () => command("dock", { name });
  return button;
}

watch(["world"], ({ world }) => docks.replaceChildren(...(world.docks ?? []).map(dockButton)));

watch(["world", "can", "goal", "docked"], ({ can, goal, docked }) => {
  for (const button of docks.children) {
    button.classList.toggle("docked", button.value === docked);
    button.classList.toggle("goal", button.value === goal);
  }
  setText(byId("commands-title"), can.includes("teach") ? "Dock at" : "Practise at");
});

teach.onsubmit = async (event) => {
  event.preventDefault();
  const [name, charger] = [teach.elements.name.value.trim(), teach.elements.charger.value];
  const known = state.world.docks.some((dock) => dock.name === name);
  if (known && teach.dataset.warned !== name) {
    teach.dataset.warned = name;
    return notify(`There is a dock called ${name}. Press Teach again to move it here.`, "held");
  }
  delete teach.dataset.warned;
  if ((await command("teach", charger ? { name, charger } : { name })).ok) {
    notify(`This place is now the dock ${name}.`);
    teach.reset();
  }
};
