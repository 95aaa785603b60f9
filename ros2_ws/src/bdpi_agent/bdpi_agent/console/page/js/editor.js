// The card in which docks and boxes are added, typed, applied and saved.

import { byId, setText } from "./dom.js";
import { add, change, isChanged, kindOf, remove, reset } from "./draft.js";
import { degrees, radians } from "./dragging.js";
import { command } from "./link.js";
import { notify } from "./notice.js";
import { focusOn } from "./room.js";
import { extent } from "./shapes.js";
import { state, update, watch } from "./store.js";
import { middle } from "./viewport.js";

const fields = byId("fields"), save = byId("save");

/** A new dock is like the selected one, or else like the first. */
function newDock() {
  const { docks } = state.draft;
  let number = docks.length + 1;
  while (docks.some(({ name }) => name === `dock_${number}`)) number++;
  return { ...structuredClone(docks.includes(state.selected) ? state.selected : docks[0]), name: `dock_${number}` };
}

for (const button of byId("add").children) {
  button.onclick = () => {
    const side = Math.round(20 * extent(state.world.outline).side) / 10;
    const [x, y] = Object.values(middle()).map((metres) => Math.round(10 * metres) / 10);
    const shape = { ...(button.value === "docks" ? newDock() : { length: side, width: side }), x, y, yaw: 0 };
    add(button.value, shape);
    focusOn(shape);
  };
}

fields.onsubmit = (event) => event.preventDefault();
fields.oninput = ({ target }) => {
  if (!target.validity.valid) return;
  const number = target.name === "yaw" ? radians(target.valueAsNumber) : target.valueAsNumber;
  change(state.selected, { [target.name]: target.name === "name" ? target.value.trim() : number });
};
byId("remove").onclick = () => remove(state.selected);
byId("discard").onclick = reset;

byId("apply").onclick = async () => {
  if (!(await command("edit", state.draft)).ok) return;
  reset();
  update({ mode: "watch" });
  notify("The changes are in force until this run ends. Save them to keep them.");
};

save.onsubmit = async (event) => {
  event.preventDefault();
  const { ok, detail } = await command("save", { ...state.draft, file: save.elements.file.value.trim() });
  setText(byId("saved"), ok ? detail : "");
};

watch(["selected", "edited", "world"], ({ selected, world }) => {
  byId("add").hidden = byId("remove").hidden = Boolean(world.arena);
  fields.hidden = !selected;
  for (const input of selected ? fields.querySelectorAll("input") : []) {
    const value = input.name === "yaw" ? degrees(selected.yaw) : selected[input.name];
    input.parentElement.hidden = value === undefined || (input.name === "name" && Boolean(world.arena));
    if (input !== document.activeElement) input.value = value ?? "";
  }
});

function verdictInWords({ verdict, draft, selected }) {
  if (!verdict) return ["idle", "Checking whether the robot fits."];
  if (!verdict.ok) return ["fault", verdict.detail];
  const own = selected && kindOf(selected) === "docks" && verdict.misfits[draft.docks.indexOf(selected)];
  const misfit = own || verdict.misfits.find(Boolean);
  if (misfit) return ["fault", misfit];
  if (!draft.docks.length) return ["idle", "There is no dock yet."];
  return ["good", `The robot fits at ${draft.docks.length > 1 ? "every" : "the"} dock.`];
}

watch(["verdict", "selected"], () => {
  const [tone, text] = verdictInWords(state);
  byId("verdict").dataset.tone = tone;
  setText(byId("verdict"), text);
});

watch(["draft", "edited"], () => {
  byId("apply").disabled = byId("discard").disabled = !isChanged();
  byId("modes").classList.toggle("changed", isChanged());
  setText(byId("saved"), "");
});
