// The robot on the map, and carrying a simulated one elsewhere.

import { byId, setText } from "./dom.js";
import { movable } from "./dragging.js";
import { command } from "./link.js";
import { toRealPace } from "./playback.js";
import { extent, grip, put, silhouette } from "./shapes.js";
import { state, watch } from "./store.js";

const robot = byId("robot"), ghost = byId("carried");
let carried = null;

function here() {
  const [x, y, yaw] = state.pose;
  return { x, y, yaw };
}

function carry(pose) {
  carried = pose;
  ghost.style.display = pose ? "" : "none";
  if (pose) put(ghost, pose);
}

const carrying = {
  shape: () => carried ?? here(),
  change: (values) => carry({ ...(carried ?? here()), ...values }),
  cancel: () => carry(null),
  drop() {
    if (carried) {
      toRealPace();
      command("place", carried);
    }
    carry(null);
  },
  stride: 0.05,
};

robot.style.display = "none";
carry(null);

watch(["world"], ({ world: { outline } }) => {
  const { front, side } = extent(outline);
  robot.replaceChildren(...silhouette(outline), grip("turn", front + side / 4, 0));
  ghost.replaceChildren(...silhouette(outline));
});

watch(["pose"], ({ pose }) => {
  robot.style.display = pose ? "" : "none";
  if (pose) put(robot, here());
});

watch(["velocity"], ({ velocity }) => {
  const [linear, angular] = velocity.map((speed) => (speed < 0 ? `−${(-speed).toFixed(2)}` : `\u2007${Math.abs(speed).toFixed(2)}`));
  setText(byId("speed"), `${linear} m/s ${angular} rad/s`);
});

watch(["can", "mode"], ({ can, mode }) => {
  const may = can.includes("place") && mode === "watch";
  robot.classList.toggle("movable", may);
  robot.setAttribute("aria-label", may ? "Robot. The arrow keys, Q and E carry it, and Enter puts it down." : "Robot");
  robot.onpointerdown = robot.onkeydown = null;
  robot.removeAttribute("tabindex");
  carry(null);
  if (!may) return;
  robot.setAttribute("tabindex", 0);
  movable(robot, carrying);
});
