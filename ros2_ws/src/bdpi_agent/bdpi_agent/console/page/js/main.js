// Each module wires itself to the page as it is imported.

import "./status.js";
import "./modes.js";
import "./room.js";
import "./robot.js";
import "./traces.js";
import "./drive.js";
import "./commands.js";
import "./editor.js";
import "./playback.js";
import "./policy.js";
import "./learning.js";
import { byId } from "./dom.js";
import { open } from "./link.js";

byId("theme").onclick = () => {
  const root = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = (root.dataset.theme ?? (dark ? "dark" : "light")) === "dark" ? "light" : "dark";
};

open();
