// Watching, taking over or editing, and which controls this kind of run has.

import { byId, press, setText } from "./dom.js";
import { update, watch } from "./store.js";

const modes = byId("modes");
const byTouch = matchMedia("(pointer: coarse)").matches;

function hint({ mode, can }) {
  if (mode === "drive") return `Hold ${byTouch ? "a button" : "the arrow keys or W, A, S and D"} to drive.`;
  if (mode === "edit") return `Drag a shape, or its handle to turn it.${byTouch ? "" : " Keys: arrows, Q and E."}`;
  return can.includes("place") ? "Drag the robot anywhere, and watch it dock." : "";
}

for (const button of modes.children) button.onclick = () => update({ mode: button.value });

watch(["mode", "can"], (state) => {
  for (const element of document.querySelectorAll("[data-needs]")) {
    element.hidden = !state.can.includes(element.dataset.needs);
  }
  press(modes, (button) => button.value === state.mode);
  document.body.dataset.mode = state.mode;
  setText(byId("hint"), hint(state));
});
