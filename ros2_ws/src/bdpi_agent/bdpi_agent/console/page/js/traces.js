// The robot's path, its route and its scan.

import { byId, setAttribute, svg } from "./dom.js";
import { watch } from "./store.js";

// The path is kept in pieces, of which the older fade and the oldest go.
const POINTS = 125, PIECES = 16;
const path = byId("path");
let piece = [], last = null;

const line = (points) => (points.length ? `M${points.join(" ")}` : "");

function beginPiece() {
  piece = last ? [`M${last}`] : [];
  path.append(svg("path"));
  if (path.childElementCount > PIECES) path.firstChild.remove();
  [...path.children].reverse().forEach((each, age) => each.setAttribute("stroke-opacity", 0.7 * 0.85 ** age));
}

// A point is null where the robot was carried.
watch(["path"], ({ path: { anew, points } }) => {
  if (anew) {
    last = null;
    path.replaceChildren();
    beginPiece();
  }
  for (const point of points) {
    if (point) piece.push(`${last ? "L" : "M"}${point}`);
    last = point;
    if (piece.length >= POINTS) {
      path.lastChild.setAttribute("d", piece.join(""));
      beginPiece();
    }
  }
  path.lastChild.setAttribute("d", piece.join(""));
});

watch(["route"], ({ route }) => setAttribute(byId("route"), "d", line(route)));
watch(["scan"], ({ scan }) => setAttribute(byId("scan"), "d", scan.map((point) => `M${point}h0`).join("")));
watch(["world"], ({ world }) => {
  for (const key of byId("legend").querySelectorAll(".key-route, .key-scan")) key.hidden = !world.velocities;
});
