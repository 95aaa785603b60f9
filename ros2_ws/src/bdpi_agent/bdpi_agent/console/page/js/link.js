// The connection to the console node. Each frame is answered, and only then does the next one come,
// so nothing queues up behind a slow page. All that the page asks carries the time of the newest
// frame, by which the node knows a stale request.

import { notify, retract } from "./notice.js";
import { state, update, watch } from "./store.js";

const LOST_AFTER = 700; // ms without a frame
const GIVE_UP_AFTER = 3000; // ms, after which a silent socket is replaced
const RETRY_AFTER = 400; // ms
const UNCONFIRMED = "Stop was not confirmed.";

let socket = null, watchdog = null;
let heardAt = performance.now();
let seen = 0;
let keys = [0, 0];
let asked = 0;
const awaited = new Map();

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...message, seen }));
}

/** Ask the node for something. The answer has `ok`, and a `detail` in words. */
export function ask(verb, args = {}) {
  return new Promise((resolve) => {
    if (!state.connected) return resolve({ ok: false, detail: "There is no connection." });
    awaited.set(++asked, resolve);
    send({ id: asked, verb, args });
  });
}

/** Likewise, and show the reason for a refusal. */
export async function command(verb, args) {
  const answer = await ask(verb, args);
  if (!answer.ok) notify(answer.detail, "fault");
  return answer;
}

/** Say which way the held keys point: ahead and to the left, each as -1, 0 or 1. */
export function steer(ahead, left) {
  keys = [ahead, left];
  send({ keys });
}

/** Stop goes by the stream and by a request of its own, so that neither can hold it up. */
export async function stop() {
  if (state.ended) return;
  send({ verb: "stop" });
  const answer = await fetch("stop", { method: "POST", keepalive: true, signal: AbortSignal.timeout(3000) })
    .then((response) => response.json())
    .catch(() => ({ ok: false, detail: "The console does not answer." }));
  if (!answer.ok) notify(`${UNCONFIRMED} ${answer.detail} Use the emergency stop.`, "fault");
}

watch(["armed"], ({ armed }) => armed || retract(UNCONFIRMED));

function receive(event) {
  const { at, id, ...parts } = JSON.parse(event.data);
  if (id) {
    awaited.get(id)?.(parts);
    awaited.delete(id);
    return;
  }
  [seen, heardAt] = [at, performance.now()];
  send({ keys, next: true });
  update(state.connected ? parts : { ...parts, connected: true, expired: false });
  if (parts.ended) end();
}

/** The secret ends with its run, so there is nothing to come back to. */
function end() {
  clearInterval(watchdog);
  socket.onclose = null;
  update({ connected: false, mode: "watch", can: [] });
}

async function reconnect() {
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  for (const resolve of awaited.values()) resolve({ ok: false, detail: "The connection was lost." });
  awaited.clear();
  update({ connected: false });
  // A socket does not say why it was refused.
  const response = await fetch("icon.svg", { signal: AbortSignal.timeout(1000) }).catch(() => null);
  update({ expired: response?.status === 403 });
  setTimeout(connect, RETRY_AFTER);
}

function connect() {
  socket = new WebSocket(new URL("stream", location.href.replace(/^http/, "ws")));
  socket.onmessage = receive;
  socket.onclose = reconnect;
  heardAt = performance.now();
}

export function open() {
  connect();
  watchdog = setInterval(() => {
    const silence = performance.now() - heardAt;
    if (silence > LOST_AFTER && state.connected) update({ connected: false });
    if (silence > GIVE_UP_AFTER && socket) reconnect();
  }, 100);
}
