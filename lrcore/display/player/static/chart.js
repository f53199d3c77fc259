// One Plotly figure under its title and legend, with a control that saves it.
import { element } from "./dom.js";
import { writeCaption } from "./legend.js";
import { offerChart } from "./save.js";

const REM = 16; // the root font size, in pixels, that figures are written for
const currentZoom = () => Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / REM;

// A copy of part of a figure, with every font's size multiplied. Arrays of data are shared, not copied.
function zoomed(part, zoom, name = "") {
  if (Array.isArray(part)) return part[0]?.constructor === Object ? part.map((item) => zoomed(item, zoom)) : part;
  if (part?.constructor !== Object) return part;
  if (name.endsWith("font") && part.size) return { ...part, size: part.size * zoom };
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, zoomed(value, zoom, key)]));
}

export class Chart {
  #density = null;

  // `fills`: take the height that the parent gives, not the figure's own.
  constructor(parent, send, { fills = false, still = false, onLayout = () => {} } = {}) {
    Object.assign(this, { send, fills, still, onLayout, drawn: "", zoom: 1 });
    this.root = element(parent, "figure", "lr-chart");
    this.caption = element(this.root, "figcaption");
    offerChart(this);
    this.frame = element(this.root, "div", "lr-frame");
    this.plot = element(this.frame, "div", "lr-plot");
    this.observer = new ResizeObserver(() => this.#resized());
    this.observer.observe(this.frame);
    this.observer.observe(this.caption); // it grows with the root font size
  }

  show({ figure, pickable }) {
    const text = JSON.stringify(figure);
    if (text === this.drawn) return;
    Object.assign(this, { figure, pickable, drawn: text });
    const { height, scene } = figure.layout;
    // A 3D scene is fitted to its height, so it must not be taller than it is wide.
    if (scene) Object.assign(this.frame.style, { aspectRatio: 1.1, maxHeight: `${height / REM}rem`, width: "100%" });
    else if (!this.fills) this.frame.style.height = `${height / REM}rem`;
    writeCaption(this.caption, figure);
    this.#draw();
  }

  // The plotting area within the frame. Charts that the player draws on have fixed margins.
  get area() {
    const { l, r, t, b } = this.#margin;
    return { left: l, top: t, width: Math.max(1, this.width - l - r), height: Math.max(1, this.height - t - b) };
  }

  // Lays an element over the plotting area.
  cover(layer) {
    for (const [side, pixels] of Object.entries(this.area)) layer.style[side] = `${pixels}px`;
  }

  // Device pixels to a CSS pixel. Whoever draws on the frame sizes their canvases by it, in `onLayout`.
  get density() {
    return this.#density ?? devicePixelRatio;
  }

  // The result of `look`, which sees the canvases drawn at another density.
  atDensity(density, look) {
    try {
      this.#density = density;
      this.onLayout();
      return look();
    } finally {
      this.#density = null;
      this.onLayout();
    }
  }

  destroy() {
    this.observer.disconnect();
    Plotly.purge(this.plot);
    this.root.remove();
  }

  get #margin() {
    const { margin } = this.figure.layout;
    return {
      ...margin,
      ...Object.fromEntries([..."lrtb"].map((side) => [side, Math.round(margin[side] * this.zoom)])),
    };
  }

  #resized() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    if (this.figure && (width !== this.width || height !== this.height || currentZoom() !== this.zoom)) this.#draw();
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    Object.assign(this, { width, height, zoom: currentZoom() });
    if (!width || !height) return;
    const figure = zoomed(this.figure, this.zoom);
    const layout = { ...figure.layout, margin: this.#margin, title: undefined, showlegend: false, width, height };
    layout.datarevision = performance.now(); // else Plotly would skip its calculations for the copied traces
    // The axes' text does not shrink with a small scene, so the camera steps back to make room for it.
    if (layout.scene) {
      const back = Math.max(1, ((640 * this.zoom) / width) ** 0.55);
      const eye = Object.fromEntries(Object.entries(layout.scene.camera.eye).map(([axis, at]) => [axis, at * back]));
      layout.scene = { ...layout.scene, camera: { ...layout.scene.camera, eye } };
    }
    const traces = figure.data.filter((trace) => trace.x?.[0] !== null); // the others are legend entries only
    Plotly.react(this.plot, traces, layout, { displayModeBar: false, showSendToCloud: false, staticPlot: this.still });
    if (this.pickable) {
      this.plot.removeAllListeners("plotly_click");
      this.plot.on("plotly_click", ({ points }) => this.send({ x: points[0].x }));
    }
    this.onLayout();
  }
}
