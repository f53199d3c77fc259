// A picture laid out for saving: its title and legend in SVG, with room for the picture beneath them.
import { embedded } from "./fonts.js";
import { markOf } from "./legend.js";

const DASHES = { dot: "3 3", dash: "7 4", dashdot: "7 3 2 3", longdash: "12 4" };
const pen = document.createElement("canvas").getContext("2d");

// XML has no way to write most control characters, and a column's name may hold one.
export const printable = (text) => text.replace(/\p{Cc}/gu, " ");

// Text is appended as text, so users' names are never read as markup.
export function shape(parent, tag, attributes = {}, content = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(content);
  parent?.append(made);
  return made;
}

export class Sheet {
  // `style` is the computed style of the picture's place on the page. `keys` are the traces that the legend names.
  constructor(style, { title, keys, width, height }) {
    const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
    Object.assign(this, { rem, family: style.fontFamily, room: width, y: 0, widest: width });
    this.paper = style.getPropertyValue("--st-background-color");
    const look = { "font-family": this.family, fill: style.color };
    this.caption = shape(null, "g", { transform: `translate(${rem} ${rem})`, ...look });
    this.#writeTitle(title);
    this.#writeLegend(keys);
    this.corner = { left: rem, top: Math.round(this.y + 1.7 * rem) }; // the picture's
    this.width = Math.ceil(this.widest + 2 * rem);
    this.height = Math.ceil(this.corner.top + height + rem);
  }

  // The text of an SVG file, with `plot` in the picture's place. Without `paper` it can be laid over canvases.
  async svg(plot, paper = "none") {
    const { width, height, corner } = this;
    const svg = shape(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}` });
    shape(svg, "style", {}, await embedded(this.family));
    shape(svg, "rect", { width, height, fill: paper });
    svg.append(this.caption);
    if (plot) shape(svg, "g", { transform: `translate(${corner.left} ${corner.top})` }, plot);
    return printable(new XMLSerializer().serializeToString(svg));
  }

  #writeTitle(title) {
    const size = 1.15 * this.rem;
    const lines = [];
    for (const word of title.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.#measure(longer, size, 600) <= this.room) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    lines.forEach((line, place) => {
      this.y = size * (0.8 + 1.3 * place);
      this.widest = Math.max(this.widest, this.#measure(line, size, 600));
      shape(this.caption, "text", { y: this.y, "font-size": size, "font-weight": 600 }, line);
    });
  }

  #writeLegend(keys) {
    const size = 0.9 * this.rem;
    let x = Infinity;
    for (const { name, line, marker } of keys) {
      const indent = (line ? 1.8 : 1.1) * size;
      const width = indent + this.#measure(name, size, 400);
      if (x + width > this.room) [x, this.y] = [0, this.y + 1.45 * size];
      const key = shape(this.caption, "g", { transform: `translate(${x} ${this.y})`, "font-size": size });
      if (line) {
        const stroke = { stroke: line.color, "stroke-width": 3, "stroke-dasharray": DASHES[line.dash] ?? "none" };
        shape(key, "path", { d: `M0 ${-0.3 * size}h${1.5 * size}`, ...stroke });
      } else shape(key, "text", { fill: marker.color }, markOf(marker));
      shape(key, "text", { x: indent }, name);
      this.widest = Math.max(this.widest, width);
      x += width + size;
    }
  }

  #measure(text, size, weight) {
    pen.font = `${weight} ${size}px ${this.family}`;
    return pen.measureText(text).width;
  }
}
