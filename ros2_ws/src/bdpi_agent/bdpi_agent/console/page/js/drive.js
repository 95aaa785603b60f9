// Taking over, with keys or with the buttons on the map. It drives only while one is held.

import { byId } from "./dom.js";
import { steer } from "./link.js";
import { state, watch } from "./store.js";

const KEYS = {
  ArrowUp: "ahead", ArrowDown: "back", ArrowLeft: "left", ArrowRight: "right",
  KeyW: "ahead", KeyS: "back", KeyA: "left", KeyD: "right",
};
const buttons = [...byId("pad").children];
const held = new Map(); // the direction of each key and each finger

function tell() {
  const on = new Set(held.values());
  for (const button of buttons) button.classList.toggle("held", on.has(button.value));
  steer(on.has("ahead") - on.has("back"), on.has("left") - on.has("right"));
}

function hold(source, direction) {
  if (state.mode !== "drive" || !state.connected) return;
  held.set(source, direction);
  tell();
}

const release = (source) => held.delete(source) && tell();

/** A key that is still down then counts for nothing until it is pressed again. */
export function releaseKeys() {
  held.clear();
  tell();
}

addEventListener("keydown", (event) => {
  // A system's shortcut may swallow the release of a key.
  if (event.ctrlKey || event.metaKey || event.altKey) return releaseKeys();
  if (state.mode !== "drive" || !(event.code in KEYS) || event.target.matches("input")) return;
  event.preventDefault();
  if (!event.repeat) hold(event.code, KEYS[event.code]);
});
addEventListener("keyup", (event) => release(event.code));

for (const button of buttons) {
  button.onpointerdown = (event) => {
    if (event.button) return;
    button.setPointerCapture(event.pointerId);
    hold(event.pointerId, button.value);
  };
  button.onlostpointercapture = (event) => release(event.pointerId);
  button.onkeydown = (event) => event.key === "Enter" && !event.repeat && hold(event.code, button.value);
  button.oncontextmenu = (event) => {
    event.preventDefault(); // a long touch
    event.stopPropagation();
  };
}

for (const type of ["blur", "pagehide", "visibilitychange", "contextmenu"]) addEventListener(type, releaseKeys);
watch(["mode", "connected"], releaseKeys);
watch(["armed"], ({ armed }) => armed || releaseKeys());
