// The learning curve, and what the run has taken so far.

import { byId, count, percent, setText, svg } from "./dom.js";
import { watch } from "./store.js";
import { roundUp } from "./viewport.js";

const RECENT = 10; // episodes
const LEFT = 38, RIGHT = 326, TOP = 6, BOTTOM = 112; // the plot, within the picture

function duration(seconds) {
  if (typeof seconds !== "number") return "–";
  const [whole, minutes] = [Math.floor(seconds), Math.floor(seconds / 60)];
  if (whole < 60) return `${whole} s`;
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${count(Math.floor(minutes / 60))} h ${minutes % 60} min`;
}

watch(["run"], ({ run }) => {
  byId("learning").hidden = !run;
  if (!run) return;
  setText(byId("learning-title"), run.learning ? "Learning" : "Learning is off");
  setText(byId("learning-note"), run.solved_at ? `Solved at step ${count(run.solved_at)}` : "");
  setText(byId("robot-time"), duration(run.robot_seconds));
  setText(byId("steps"), count(run.steps));
  setText(byId("episodes"), count(run.episodes));
  setText(byId("docked"), `Docked ${run.episodes ? percent(run.docking_rate) : ""}`);
  setText(byId("unaided"), `Unaided ${run.episodes ? percent(run.unaided_rate) : ""}`);
  setText(byId("recent"), run.episodes ? `of the last ${Math.min(run.episodes, RECENT)}` : "");
});

/** Each point as the mean of about the last ten episodes. One point may stand for several. */
function smoothed(values, episodes) {
  const width = Math.max(Math.round((RECENT * values.length) / Math.max(episodes, values.length)), 1);
  return values.map((_, n) => values.slice(Math.max(n + 1 - width, 0), n + 1)).map((some) => some.reduce((a, b) => a + b) / some.length);
}

watch(["curve"], ({ curve, run }) => {
  const steps = curve?.steps ?? [], most = Math.max(steps.at(-1) ?? 0, 1000);
  const tick = roundUp(most / 5), ticks = Math.ceil(most / tick);
  const x = (step) => (LEFT + ((RIGHT - LEFT) * step) / (tick * ticks)).toFixed(1);
  const y = (share) => (BOTTOM - (BOTTOM - TOP) * share).toFixed(1);
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, dy: 3.5, "text-anchor": anchor }, words);
  const short = (step) => step.toLocaleString("en", { notation: "compact" }).replace("K", "k");
  const parts = [0, 0.5, 1].flatMap((share) => [
    svg("path", { class: "rule", d: `M${LEFT} ${y(share)}H${RIGHT}` }),
    text(LEFT - 5, y(share), "end", percent(share)),
  ]);
  for (let n = 0; n <= ticks; n++) parts.push(text(x(n * tick), BOTTOM + 13, n ? "middle" : "start", n ? short(n * tick) : "steps"));
  if (run?.solved_at) parts.push(svg("path", { class: "solved", d: `M${x(run.solved_at)} ${TOP}V${BOTTOM}` }));
  if (!steps.length) parts.push(text((LEFT + RIGHT) / 2, y(0.75), "middle", "No episode has ended yet"));
  for (const key of steps.length ? ["docking_rate", "unaided_rate"] : []) {
    const shares = smoothed(curve[key], run?.episodes ?? 0);
    parts.push(svg("path", { class: key, d: `M${steps.map((step, n) => `${x(step)} ${y(shares[n])}`).join("L")}h0` }));
  }
  byId("curve").replaceChildren(...parts);
});
