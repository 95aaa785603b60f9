// What stands still on the map: the arena or the walls, the boxes and the docks.
// The draft is shown only while it is edited, so that otherwise the map shows what is in force.

import { byId, setText, svg } from "./dom.js";
import { KINDS, change, remove, shapesOf } from "./draft.js";
import { movable } from "./dragging.js";
import { extent, grip, heading, put, rectangle, silhouette } from "./shapes.js";
import { state, update, watch } from "./store.js";

export const TITLES = { docks: "Dock", obstacles: "Box", keep_out: "Keep-out" };
const drawn = new Map(); // each shape's kind, element and label

export const focusOn = (shape) => drawn.get(shape).element.focus({ preventScroll: true });

function drawArena({ arena, start, outline }) {
  const { width, height, margin, edge } = arena;
  const around = (kind, gap) => svg("rect", { class: kind, x: -gap, y: -gap, width: width + 2 * gap, height: height + 2 * gap });
  byId("floor").append(around("margin", margin), around("arena", 0));
  byId("walls").append(around("arena-edge", 0), put(svg("polygon", { class: "start", points: outline.join(" ") }), start));
  if (edge === "wall") byId("walls").append(around("arena-wall", margin));
}

function drawWalls({ origin: [x, y, yaw], resolution, width, height, picture }) {
  const image = svg("image", { href: picture, width, height, transform: `scale(${resolution})` });
  byId("walls").append(put(svg("g", {}, image), { x, y, yaw }));
}

function parts(kind, shape) {
  const { outline, arena } = state.world;
  if (kind !== "docks") {
    const { length, width } = shape;
    return [rectangle("outline", length, width), grip("turn", length / 2, 0), grip("resize", -length / 2, -width / 2)];
  }
  if (arena) {
    // Its tolerance is along the arena's own axes.
    const square = put(rectangle("outline", 2 * shape.tolerance, 2 * shape.tolerance), { x: 0, y: 0, yaw: -shape.yaw });
    return [square, heading(0.35 * shape.tolerance, 0.45 * shape.tolerance), grip("turn", 2 * shape.tolerance, 0)];
  }
  const { front, rear, side } = extent(outline), { charger } = shape;
  const found = [...silhouette(outline), grip("turn", front + side / 2, 0)];
  if (!charger) return found;
  const middle = charger.end === "front" ? front + charger.length / 2 : rear - charger.length / 2;
  return [rectangle("charger", charger.length, charger.width, middle), ...found];
}

/** A name stands above its dock and any charger, whichever way they point. */
function labelPlace({ x, y, yaw, tolerance, charger }) {
  if (state.world.arena) return { x, y: y + tolerance };
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  const { front, rear } = extent(state.world.outline);
  const beyond = charger ? [[charger.end === "front" ? front + charger.length : rear - charger.length, 0]] : [];
  const top = Math.max(...[...state.world.outline, ...beyond].map(([ahead, left]) => sin * ahead + cos * left));
  return { x: x + (cos * (front + rear)) / 2, y: y + top };
}

function redraw(shape) {
  const { kind, element, label } = drawn.get(shape);
  put(element, shape).replaceChildren(...parts(kind, shape));
  element.setAttribute("aria-label", `${TITLES[kind]} ${shape.name ?? ""}`.trim());
  if (label) setText(put(label, labelPlace(shape)).firstChild, shape.name);
}

function makeEditable(element, shape) {
  element.setAttribute("tabindex", 0);
  element.addEventListener("focus", () => update({ selected: shape }));
  element.onkeyup = ({ key }) => key === "Delete" && !state.world.arena && remove(shape);
  movable(element, { shape: () => shape, change: (values) => change(shape, values), stride: 0.01 });
}

function highlight({ mode, selected, verdict, draft, goal }) {
  const editing = mode === "edit";
  for (const [shape, { kind, element, label }] of drawn) {
    const misfit = editing && kind === "docks" && Boolean(verdict?.misfits?.[draft.docks.indexOf(shape)]);
    element.classList.toggle("selected", editing && shape === selected);
    element.classList.toggle("goal", !editing && shape.name === goal);
    for (const each of [element, label]) each?.classList.toggle("misfit", misfit);
  }
}

watch(["world"], ({ world }) => {
  byId("floor").replaceChildren();
  byId("walls").replaceChildren();
  if (world.arena) drawArena(world);
  if (world.map) drawWalls(world.map);
  byId("legend").querySelector(".key-dock").hidden = !world.docks;
});

watch(["draft", "mode"], ({ world, draft, mode }) => {
  if (!world) return;
  const shapes = mode === "edit" ? draft : shapesOf(world);
  drawn.clear();
  for (const kind of KINDS) {
    for (const shape of shapes[kind]) {
      const element = svg("g", { class: kind, role: "img" });
      const label = kind === "docks" && !world.arena ? svg("g", { class: kind }, svg("text", { y: -7 })) : null;
      drawn.set(shape, { kind, element, label });
      redraw(shape);
      if (mode === "edit") makeEditable(element, shape);
    }
  }
  byId("shapes").replaceChildren(...[...drawn.values()].map(({ element }) => element));
  byId("labels").replaceChildren(...[...drawn.values()].flatMap(({ label }) => label ?? []));
});

watch(["edited"], ({ edited }) => redraw(edited));
watch(["draft", "mode", "selected", "verdict", "goal"], highlight);
