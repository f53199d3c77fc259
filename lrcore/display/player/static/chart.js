// One Plotly figure under an HTML title and legend, which wrap on a narrow screen where Plotly's would overlap.
import { element } from "./dom.js";

const MARKS = {
  circle: "●",
  "circle-open": "○",
  "diamond-open": "◇",
  "square-open": "□",
  "triangle-up-open": "△",
  x: "✕",
  cross: "✚",
  star: "★",
};
const DASHES = { dot: "dotted", dash: "dashed", dashdot: "dashed", longdash: "dashed" };
const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export class Chart {
  // `fills`: take the height that the parent gives, not the figure's own.
  constructor(parent, send, { fills = false, still = false, onLayout = () => {} } = {}) {
    Object.assign(this, { send, fills, still, onLayout, drawn: "" });
    this.root = element(parent, "figure", "lr-chart");
    this.caption = element(this.root, "figcaption");
    this.frame = element(this.root, "div", "lr-frame");
    this.plot = element(this.frame, "div", "lr-plot");
    this.observer = new ResizeObserver(() => this.#resized());
    this.observer.observe(this.frame);
  }

  show({ figure, pickable }) {
    const text = JSON.stringify(figure);
    if (text === this.drawn) return;
    Object.assign(this, { figure, pickable, drawn: text });
    const { height, scene } = figure.layout;
    // A 3D scene is fitted to its height, so it must not be taller than it is wide.
    if (scene) Object.assign(this.frame.style, { aspectRatio: 1.1, maxHeight: `${height}px`, width: "100%" });
    else if (!this.fills) this.frame.style.height = `${height}px`;
    this.#writeCaption();
    this.#draw();
  }

  // The plotting area within the frame. Charts that the player draws on have fixed margins.
  get area() {
    const { l, r, t, b } = this.figure.layout.margin;
    return { left: l, top: t, width: Math.max(1, this.width - l - r), height: Math.max(1, this.height - t - b) };
  }

  destroy() {
    this.observer.disconnect();
    Plotly.purge(this.plot);
    this.root.remove();
  }

  #resized() {
    if (this.figure && (this.frame.clientWidth !== this.width || this.frame.clientHeight !== this.height)) this.#draw();
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    Object.assign(this, { width, height });
    if (!width || !height) return;
    const layout = { ...this.figure.layout, title: undefined, showlegend: false, width, height };
    // The axes' text does not shrink with a small scene, so the camera steps back to make room for it.
    if (layout.scene) {
      const back = Math.max(1, (640 / width) ** 0.55);
      const eye = Object.fromEntries(Object.entries(layout.scene.camera.eye).map(([axis, at]) => [axis, at * back]));
      layout.scene = { ...layout.scene, camera: { ...layout.scene.camera, eye } };
    }
    const traces = this.figure.data.filter((trace) => trace.x?.[0] !== null); // the others are legend entries only
    Plotly.react(this.plot, traces, layout, { displayModeBar: false, showSendToCloud: false, staticPlot: this.still });
    if (this.pickable) {
      this.plot.removeAllListeners("plotly_click");
      this.plot.on("plotly_click", ({ points }) => this.send({ x: points[0].x }));
    }
    this.onLayout();
  }

  #writeCaption() {
    this.caption.replaceChildren();
    element(this.caption, "strong", "", { textContent: unescaped(this.figure.layout.title.text) });
    for (const { showlegend, name, marker, line } of this.figure.data) {
      if (!showlegend) continue;
      const key = element(this.caption, "span", "lr-key");
      if (line) element(key, "i", "lr-stroke").style.borderTop = `3px ${DASHES[line.dash] ?? "solid"} ${line.color}`;
      else element(key, "i", "", { textContent: MARKS[marker.symbol] ?? "■" }).style.color = marker.color;
      key.append(unescaped(name));
    }
  }
}
