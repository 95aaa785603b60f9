// Making and changing elements. Text is only ever set as text, never as markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// These two leave an element alone if nothing changes, which spares the browser a layout.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

/** Mark those of a group's buttons as pressed for which `isPressed` holds. */
export function press(group, isPressed) {
  for (const button of group.children) setAttribute(button, "aria-pressed", isPressed(button));
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number) => Math.round(number).toLocaleString("en");
