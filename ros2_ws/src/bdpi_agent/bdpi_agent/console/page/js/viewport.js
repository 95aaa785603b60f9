// Which part of the map is in view: panning, zooming, the grid and the scale bar.

import { byId, setAttribute, setText } from "./dom.js";
import { extent } from "./shapes.js";
import { state, watch } from "./store.js";

const LEAST_SCALE = 0.5, MOST_SCALE = 4000; // pixels in a metre
const BORDER = 28; // pixels round everything
const ROBOT = 40; // pixels in the length of a robot that is followed, at least
const GRID = 48; // pixels between two lines, at least
const map = byId("map");
const view = { x: 0, y: 0, scale: 100 }; // the middle of the window, in metres
const fingers = new Map();
let size = byId("window").getBoundingClientRect();
let bounds = null;
let showsAll = true, follows = false;

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
export const middle = () => ({ x: view.x, y: view.y });

export function inMetres({ clientX, clientY }) {
  const { left, top } = map.getBoundingClientRect();
  return {
    x: view.x + (clientX - left - size.width / 2) / view.scale,
    y: view.y - (clientY - top - size.height / 2) / view.scale,
  };
}

/** The least of 1, 2, 5, 10 and so on, also below 1, that is at least this. */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value);
}

function legibleScale() {
  const { front, rear } = extent(state.world.outline);
  return ROBOT / (front - rear);
}

function drawGrid() {
  const step = roundUp(GRID / view.scale);
  const [dx, dy] = [size.width / view.scale / 2, size.height / view.scale / 2];
  const [left, right, low, high] = [view.x - dx, view.x + dx, view.y - dy, view.y + dy];
  let lines = "";
  for (let x = Math.ceil(left / step) * step; x < right; x += step) lines += `M${x} ${low}V${high}`;
  for (let y = Math.ceil(low / step) * step; y < high; y += step) lines += `M${left} ${y}H${right}`;
  byId("grid").setAttribute("d", lines);
  byId("scale").style.width = `${step * view.scale}px`;
  setText(byId("scale"), step < 1 ? `${Math.round(100 * step)} cm` : `${step} m`);
}

function draw() {
  if (showsAll && bounds) {
    const [[left, low], [right, high]] = bounds;
    const scale = Math.min((size.width - 2 * BORDER) / (right - left), (size.height - 2 * BORDER) / (high - low));
    Object.assign(view, { x: (left + right) / 2, y: (low + high) / 2, scale: Math.max(scale, LEAST_SCALE) });
  }
  if (follows && state.pose) [view.x, view.y] = state.pose;
  const { x, y, scale } = view;
  const [left, top] = [size.width / 2 - x * scale, size.height / 2 + y * scale];
  byId("metres").setAttribute("transform", `matrix(${scale} 0 0 ${-scale} ${left} ${top})`);
  map.style.setProperty("--px", 1 / scale);
  map.classList.toggle("close", scale * state.world?.map?.resolution > 2);
  setAttribute(byId("follow"), "aria-pressed", follows);
  drawGrid();
}

function pan(right, down) {
  view.x -= right / view.scale;
  view.y += down / view.scale;
  showsAll = follows = false;
  draw();
}

function zoom(factor, fixed = middle()) {
  const scale = Math.min(Math.max(view.scale * factor, LEAST_SCALE), MOST_SCALE);
  view.x = fixed.x + ((view.x - fixed.x) * view.scale) / scale;
  view.y = fixed.y + ((view.y - fixed.y) * view.scale) / scale;
  [view.scale, showsAll] = [scale, false];
  draw();
}

map.onpointerdown = (event) => {
  if (event.button) return;
  map.setPointerCapture(event.pointerId);
  fingers.set(event.pointerId, event);
};
map.onlostpointercapture = (event) => fingers.delete(event.pointerId);
map.onpointermove = (event) => {
  const last = fingers.get(event.pointerId);
  if (!last) return;
  fingers.set(event.pointerId, event);
  const other = [...fingers.values()].find((finger) => finger !== event);
  if (!other) return pan(event.clientX - last.clientX, event.clientY - last.clientY);
  const gap = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
  zoom(gap(event) / gap(last), inMetres(other));
};
map.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), inMetres(event));
}, { passive: false });
map.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in ARROWS && state.mode !== "drive") pan(-60 * ARROWS[event.key][0], 60 * ARROWS[event.key][1]);
  else if (["+", "=", "-"].includes(event.key)) zoom(event.key === "-" ? 1 / 1.4 : 1.4);
  else return;
  event.preventDefault();
};
byId("zoom-in").onclick = () => zoom(1.4);
byId("zoom-out").onclick = () => zoom(1 / 1.4);
byId("zoom-all").onclick = () => {
  [showsAll, follows] = [true, false];
  draw();
};
byId("follow").onclick = () => {
  [showsAll, follows] = [false, !follows];
  if (follows) view.scale = Math.max(view.scale, legibleScale());
  draw();
};

new ResizeObserver(([entry]) => {
  size = entry.contentRect;
  draw();
}).observe(byId("window"));

// The first view of a task shows all of it, unless the robot would then be a speck.
watch(["world"], ({ world }) => {
  const first = !bounds;
  bounds = world.bounds;
  if (bounds && first) [showsAll, follows] = [true, false];
  draw();
  if (first && (!bounds || view.scale < legibleScale() / 4)) {
    [showsAll, follows, view.scale] = [false, true, legibleScale()];
    draw();
  }
});
watch(["pose"], () => follows && draw());
