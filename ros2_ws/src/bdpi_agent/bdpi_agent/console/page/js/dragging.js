// Moving, turning and resizing a shape on the map, by pointer or by keys.

import { ARROWS, inMetres } from "./viewport.js";

const TURNS = { q: 1, e: -1 };
const DEGREE = Math.PI / 180;
const SLACK = 4; // pixels by which a click may slip

const centimetres = (metres) => Math.round(100 * metres) / 100;
export const radians = (degrees) => Math.round(1e4 * (degrees - 360 * Math.round(degrees / 360)) * DEGREE) / 1e4;
export const degrees = (angle) => Math.round((10 * angle) / DEGREE) / 10;

function dragged(shape, job, from, to) {
  const [dx, dy] = [to.x - shape.x, to.y - shape.y];
  if (job === "turn") {
    const angle = Math.atan2(dy, dx) / DEGREE, square = 90 * Math.round(angle / 90);
    return { yaw: radians(Math.abs(angle - square) < 3 ? square : Math.round(angle)) };
  }
  if (job === "resize") {
    const [cos, sin] = [Math.cos(shape.yaw), Math.sin(shape.yaw)];
    const side = (half) => Math.max(centimetres(2 * Math.abs(half)), 0.02);
    return { length: side(cos * dx + sin * dy), width: side(cos * dy - sin * dx) };
  }
  return { x: centimetres(shape.x + to.x - from.x), y: centimetres(shape.y + to.y - from.y) };
}

/** `shape` gives the present values, and `change` takes new ones. `stride` is a key's, in metres. */
export function movable(element, { shape, change, drop, cancel, stride }) {
  element.onpointerdown = (down) => {
    if (down.button) return;
    down.stopPropagation();
    element.focus({ preventScroll: true });
    element.setPointerCapture(down.pointerId);
    const [before, from] = [{ ...shape() }, inMetres(down)];
    const job = ["turn", "resize"].find((name) => down.target.closest(`.${name}`));
    let moved = false;
    element.onpointermove = (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK;
      if (moved) change(dragged(before, job, from, inMetres(event)));
    };
    element.onpointerup = element.onpointercancel = (event) => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      (moved && event.type === "pointerup" ? drop : cancel)?.();
    };
  };
  element.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { x, y, yaw } = shape(), times = event.shiftKey ? 10 : 1;
    const [arrow, turn] = [ARROWS[event.key], TURNS[event.key.toLowerCase()]];
    if (arrow) change({ x: centimetres(x + arrow[0] * stride * times), y: centimetres(y + arrow[1] * stride * times) });
    else if (turn) change({ yaw: radians(Math.round(degrees(yaw)) + turn * times * 100 * stride) });
    else if (event.key === "Enter") drop?.();
    else if (event.key === "Escape") cancel?.();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
}
