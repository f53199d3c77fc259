// A picture that is one canvas, under a title and with a control that saves it.
import { element, setText } from "./dom.js";
import { offerPanel } from "./save.js";

// Sizes the canvas to its box, which clears it. The pen then counts in device pixels, so that edges are sharp.
export function penOf(canvas, density = devicePixelRatio) {
  canvas.width = Math.round(canvas.clientWidth * density);
  canvas.height = Math.round(canvas.clientHeight * density);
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
    this.onLayout = onLayout;
    offerPanel(this);
    this.observer = new ResizeObserver(() => this.layOut());
    this.observer.observe(this.canvas);
  }

  layOut(density = devicePixelRatio) {
    const { fontSize, fontFamily } = getComputedStyle(this.canvas);
    this.em = Number.parseFloat(fontSize) * density;
    this.pen = Object.assign(penOf(this.canvas, density), {
      font: `${this.em}px ${fontFamily}`,
      textBaseline: "middle",
    });
    this.onLayout();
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
