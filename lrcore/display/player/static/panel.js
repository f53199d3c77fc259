// A picture that is one canvas, under a title and with a control that saves it.
import { element, setText } from "./dom.js";
import { offerCanvas } from "./save.js";

// Sizes the canvas to its box, which clears it. The pen then counts in device pixels, so that edges are sharp.
export function penOf(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  return canvas.getContext("2d");
}

export class Panel {
  // `onLayout` is called when the canvas is blank and has a new `pen`. `em` is its type's size.
  constructor(parent, className, onLayout) {
    this.root = element(parent, "figure", `lr-chart lr-panel ${className}`);
    const caption = element(this.root, "figcaption");
    this.heading = element(caption, "strong");
    this.note = element(caption, "span");
    this.canvas = element(element(this.root, "div", "lr-frame"), "canvas", "", { role: "img" });
    offerCanvas(this.root, () => this);
    this.observer = new ResizeObserver(() => {
      const { fontSize, fontFamily } = getComputedStyle(this.canvas);
      this.em = Number.parseFloat(fontSize) * devicePixelRatio;
      this.pen = Object.assign(penOf(this.canvas), { font: `${this.em}px ${fontFamily}`, textBaseline: "middle" });
      onLayout();
    });
    this.observer.observe(this.canvas);
  }

  caption(title, note, description) {
    this.title = note ? `${title} (${note})` : title;
    setText(this.heading, title);
    setText(this.note, note);
    this.canvas.ariaLabel = description;
  }

  destroy() {
    this.observer.disconnect();
    this.root.remove();
  }
}
