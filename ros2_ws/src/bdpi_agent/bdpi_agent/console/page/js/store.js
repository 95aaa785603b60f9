// What the page knows, part by part, and who wants to hear when a part changes.

export const state = { mode: "watch", connected: false, can: [] };
const listeners = [];

/** Call `listener` with the state whenever one of these parts has changed. */
export function watch(parts, listener) {
  listeners.push([parts, listener]);
}

export function update(changes) {
  Object.assign(state, changes);
  for (const [parts, listener] of listeners) {
    if (parts.some((part) => part in changes)) listener(state);
  }
}
