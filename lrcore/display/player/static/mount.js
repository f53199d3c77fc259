// Keeps one view alive for each component, across reruns.
import { Chart } from "./chart.js";
import { Player } from "./player.js";

const views = new WeakMap();
const REPEAT_FOR = 10_000; // milliseconds
const INK = /(colou?r":)"#1c2430"/g; // only as a colour: a class or a column may have the same name
let recent = [];

// Streamlit keeps only the last of several quick messages, so each repeats the events before it, by name.
function withRecent(sender, event) {
  const now = performance.now();
  recent = [...recent.filter((old) => now - old.now < REPEAT_FOR), { sender, now, name: `${Math.random()}`, event }];
  recent = recent.slice(-20);
  return recent.filter((old) => old.sender === sender).map((old) => [old.name, old.event]);
}

export function mount({ parentElement, data, setTriggerValue }) {
  const text = new TextDecoder().decode(data);
  const style = getComputedStyle(parentElement);
  const ink = style.getPropertyValue("--st-text-color").trim();
  let entry = views.get(parentElement);
  if (!entry) {
    entry = { send: null, view: null, text: "" };
    views.set(parentElement, entry);
  }
  const send = (event) => setTriggerValue("events", withRecent(entry, event));
  entry.send = send;

  // Streamlit calls this again when the theme changes; figures are written in the light theme's ink.
  const themed = text.replace(INK, `$1${JSON.stringify(ink)}`);
  if (themed !== entry.text) {
    entry.text = themed;
    const scene = JSON.parse(themed);
    const View = scene.figure ? Chart : Player;
    if (!(entry.view instanceof View)) {
      entry.view?.destroy();
      entry.view = new View(parentElement, (event) => entry.send(event));
    }
    entry.view.show(scene, ink);
  }
  return () => {
    // A call that was overtaken while Plotly loaded is cleaned up late, when the view already serves a newer one.
    if (entry.send !== send) return;
    entry.view.destroy();
    views.delete(parentElement);
  };
}
