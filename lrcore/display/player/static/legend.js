// A figure's title and legend: on the page as HTML, which wraps where Plotly's would overlap, and for a saved picture.
import { element } from "./dom.js";

const MARKS = {
  circle: "●",
  "circle-open": "○",
  "diamond-open": "◇",
  "square-open": "□",
  "triangle-up-open": "△",
  "triangle-down-open": "▽",
  x: "✕",
  cross: "✚",
  star: "★",
};
const DASHES = { dot: "dotted", dash: "dashed", dashdot: "dashed", longdash: "dashed" };
const POINTING = " (point at one for its name)";
const HINTS = [POINTING, ": click a point to use it", ": drag to turn it"];

const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
export const markOf = (marker) => MARKS[marker.symbol] ?? "■";

export function writeCaption(caption, { layout, data }) {
  caption.replaceChildren();
  element(caption, "strong", "", { textContent: unescaped(layout.title.text) });
  for (const { showlegend, name, marker, line } of data) {
    if (!showlegend) continue;
    const key = element(caption, "span", "lr-key");
    if (line) element(key, "i", "lr-stroke").style.borderTop = `3px ${DASHES[line.dash] ?? "solid"} ${line.color}`;
    else element(key, "i", "", { textContent: markOf(marker) }).style.color = marker.color;
    key.append(unescaped(name));
  }
}

// Nobody can point at a saved picture, so its title drops such a hint, and its legend names what pointing would.
export function savedCaption({ layout, data }) {
  const title = unescaped(layout.title.text);
  const hint = HINTS.find((ending) => title.endsWith(ending)) ?? "";
  const named = data.filter((trace) => trace.showlegend || (hint === POINTING && trace.name));
  return {
    title: title.slice(0, title.length - hint.length),
    keys: named.map((trace) => ({ ...trace, name: unescaped(trace.name) })),
  };
}
