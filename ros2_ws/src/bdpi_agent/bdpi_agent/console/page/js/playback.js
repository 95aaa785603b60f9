// The pace of a simulation, and the time line of a replay.

import { byId, html, press, setAttribute, setText } from "./dom.js";
import { command } from "./link.js";
import { state, watch } from "./store.js";

const NAMES = { 0: "Pause", null: "Flat out" };
const slider = byId("position");
let speedBeforePause = 1;
let held = false, seeking = false, sought = null;

function clock(seconds) {
  const [whole, two] = [Math.floor(seconds), (number) => String(Math.floor(number)).padStart(2, "0")];
  const minutes = whole < 3600 ? Math.floor(whole / 60) : `${Math.floor(whole / 3600)}:${two((whole / 60) % 60)}`;
  return `${minutes}:${two(whole % 60)}`;
}

/** Nobody can follow or steer a simulation that runs flat out, or stands still. */
export const toRealPace = () => state.pace || command("pace", { pace: 1 });

watch(["paces"], ({ paces }) => {
  byId("pace").replaceChildren(...paces.map((pace) => {
    const button = html("button", { value: pace }, NAMES[pace] ?? `${pace}×`);
    button.onclick = () => command("pace", { pace });
    return button;
  }));
});

watch(["pace", "paces"], ({ pace }) => {
  press(byId("pace"), (button) => button.value === String(pace));
  speedBeforePause = pace || speedBeforePause;
});

watch(["replay", "pace"], ({ replay, pace }) => {
  if (!replay) return;
  const [seconds, duration] = replay;
  setAttribute(slider, "max", duration);
  setAttribute(slider, "aria-valuetext", `${clock(seconds)} of ${clock(duration)}`);
  if (!held && !seeking) slider.value = seconds;
  setText(byId("clock"), `${clock(seconds)} / ${clock(duration)}`);
  setText(byId("play"), pace && seconds < duration ? "Pause" : "Play");
});

byId("play").onclick = async () => {
  const [seconds, duration] = state.replay;
  if (seconds >= duration) await command("seek", { seconds: 0 });
  command("pace", { pace: state.pace && seconds < duration ? 0 : speedBeforePause });
};

/** One seek is under way at a time, and the last one is to where the slider was left. */
async function seek(seconds) {
  sought = seconds;
  if (seeking) return;
  seeking = true;
  while (sought !== null) {
    [seconds, sought] = [sought, null];
    await command("seek", { seconds });
  }
  seeking = false;
}

slider.oninput = () => seek(slider.valueAsNumber);
slider.onpointerdown = () => (held = true);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (held = false));
