// What the robot is doing, and Stop.

import { byId, setAttribute, setText } from "./dom.js";
import { releaseKeys } from "./drive.js";
import { stop } from "./link.js";
import { state, watch } from "./store.js";

const SPEAK_EVERY = 2000; // ms; a quick simulation changes its status too often to read it all out
const CONNECTING = { tone: "idle", title: "Connecting", detail: "" };
const ENDED = { tone: "idle", title: "The run has ended", detail: "This is its last picture." };
const LOST = { tone: "fault", title: "Connection lost", detail: "Trying again. The robot may still be moving." };
const EXPIRED = { tone: "fault", title: "This address has expired", detail: "Open the one that the new run printed." };

function current({ connected, ended, expired, status }) {
  if (expired) return EXPIRED;
  if (ended) return ENDED;
  if (!status) return CONNECTING;
  return connected ? status : LOST;
}

watch(["status", "connected", "ended", "expired"], () => {
  const { tone, title, detail } = current(state);
  setAttribute(byId("status"), "data-tone", tone);
  setText(byId("status-title"), title);
  setText(byId("status-detail"), detail);
  document.body.classList.toggle("lost", !state.connected && !state.ended);
});

watch(["source"], ({ source }) => {
  setText(byId("source"), source);
  document.title = `${source} · BDPI`;
});

setInterval(() => {
  const { title, detail } = current(state);
  setText(byId("spoken"), `${title}. ${detail}`);
}, SPEAK_EVERY);

function stopNow() {
  stop();
  releaseKeys();
}

// It acts as it is pressed, not as it is let go. A click without a pointer is the keyboard's.
byId("stop").onpointerdown = stopNow;
byId("stop").onclick = (event) => event.detail || stopNow();

// The space bar stops wherever the focus is, and never presses another button.
for (const type of ["keydown", "keyup"]) {
  addEventListener(type, (event) => {
    if (event.key !== " ") return;
    if (event.target.type !== "text") event.preventDefault();
    if (type === "keydown" && !event.repeat) stopNow();
  }, { capture: true });
}
