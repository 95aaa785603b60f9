// The docks and boxes as they are being edited, and whether the robot fits at each dock.

import { ask } from "./link.js";
import { state, update, watch } from "./store.js";

export const KINDS = ["keep_out", "obstacles", "docks"];
let original = null; // those in force, of which the draft began as a copy
let checking = false, checkAgain = false;

export const shapesOf = (source) => Object.fromEntries(KINDS.map((kind) => [kind, source[kind] ?? []]));
export const isChanged = () => JSON.stringify(state.draft) !== JSON.stringify(original);
export const kindOf = (shape) => KINDS.find((kind) => state.draft[kind].includes(shape));

/** One question is under way at a time, and the last one is about the newest draft. */
async function check() {
  if (checking) return void (checkAgain = true);
  [checking, checkAgain] = [true, false];
  const verdict = await ask("check", state.draft);
  checking = false;
  update({ verdict });
  if (checkAgain) check();
}

export function reset() {
  original = shapesOf(state.world);
  update({ draft: structuredClone(original), selected: null, verdict: null });
}

export function change(shape, values) {
  Object.assign(shape, values);
  update({ edited: shape });
}

export function add(kind, shape) {
  state.draft[kind].push(shape);
  update({ draft: state.draft, selected: shape });
}

export function remove(shape) {
  const list = state.draft[kindOf(shape)];
  list.splice(list.indexOf(shape), 1);
  update({ draft: state.draft, selected: null });
}

watch(["world"], ({ world, draft }) => {
  if (!draft || !isChanged()) return reset();
  // Keep the edits, and take up any dock that was taught meanwhile.
  const known = new Set([...original.docks, ...draft.docks].map((dock) => dock.name));
  original = shapesOf(world);
  draft.docks.push(...structuredClone(original.docks.filter((dock) => !known.has(dock.name))));
  update({ draft });
});
watch(["draft", "edited", "mode", "connected"], ({ mode, connected }) => mode === "edit" && connected && check());
