// Watching, taking over or editing, and which controls this kind of run has.

import { byId, press, setText } from "./dom.js";
import { toRealPace } from "./playback.js";
import { update, watch } from "./store.js";

const modes = byId("modes");
const byTouch = matchMedia("(pointer: coarse)").matches;

function homing({ start, docks: [first] }) {
  if (start) return "Put the robot at its start, the dashed outline, and press Home.";
  return `Start the robot’s localiser, or put it ${first ? `in ${first.name}` : "at the map’s origin"} and press Home.`;
}

function hint({ mode, can, armed, pace, pose, world }) {
  if (mode === "drive" && !armed) return "Arm the robot to drive it.";
  if (mode === "drive") return `Hold ${byTouch ? "a button" : "the arrow keys or W, A, S and D"} to drive.`;
  if (mode === "edit") return `Drag a shape, or its handle to turn it.${byTouch ? "" : " Keys: arrows, Q and E."}`;
  if (can.includes("home") && !pose) return homing(world);
  if (!can.includes("place")) return "";
  if (can.includes("teach")) return "Drag the robot anywhere, and choose a dock.";
  return pace === null ? "Slow the pace, and drag the robot anywhere." : "Drag the robot anywhere, and watch it dock.";
}

for (const button of modes.children) {
  button.onclick = () => {
    update({ mode: button.value });
    if (button.value === "drive") toRealPace();
  };
}

watch(["mode", "can"], (state) => {
  for (const element of document.querySelectorAll("[data-needs]")) {
    element.hidden = !state.can.includes(element.dataset.needs);
  }
  modes.style.visibility = state.can.includes("save") ? "" : "hidden";
  press(modes, (button) => button.value === state.mode);
  document.body.dataset.mode = state.mode;
});
watch(["mode", "can", "armed", "pace", "pose"], (state) => setText(byId("hint"), hint(state)));
