// A message that stands over the page for some seconds.

import { byId } from "./dom.js";

const SECONDS = { good: 4, held: 10, fault: 10 };
let timer;

/** Take back the message that begins so, if it still stands. */
export function retract(beginning) {
  if (byId("notice").textContent.startsWith(beginning)) byId("notice").replaceChildren();
}

export function notify(text, tone = "good") {
  const notice = byId("notice");
  notice.textContent = text;
  notice.dataset.tone = tone;
  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), 1000 * SECONDS[tone]);
}
