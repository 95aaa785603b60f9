// The parts from which the robot, the docks and the boxes are drawn, each in its own frame.

import { setAttribute, svg } from "./dom.js";

export function put(element, { x, y, yaw = 0 }) {
  setAttribute(element, "transform", `translate(${x} ${y}) rotate(${(yaw * 180) / Math.PI})`);
  return element;
}

export const rectangle = (kind, length, width, middle = 0) =>
  svg("rect", { class: kind, x: middle - length / 2, y: -width / 2, width: length, height: width });

export function extent(outline) {
  const ahead = outline.map(([x]) => x);
  return { front: Math.max(...ahead), rear: Math.min(...ahead), side: Math.max(...outline.map(([, y]) => Math.abs(y))) };
}

/** An arrowhead whose tip is at `tip` on the x axis. */
export const heading = (tip, size) =>
  svg("path", { class: "heading", d: `M${tip - size} ${size}L${tip} 0L${tip - size} ${-size}` });

export function silhouette(outline) {
  const { front, side } = extent(outline);
  return [svg("polygon", { class: "outline", points: outline.join(" ") }), heading(front - 0.3 * side, 0.38 * side)];
}

/** A handle, by which a shape is turned or resized. */
export const grip = (job, x, y) =>
  put(svg("g", { class: `grip ${job}` }, svg("circle", { class: "reach" }), svg("circle")), { x, y });
