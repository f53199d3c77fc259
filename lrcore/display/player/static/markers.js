// Each marker is drawn once and then copied, which is several times as fast as a path for every row.
const SIZE = 19;

function sprite(density, draw, size = SIZE) {
  const canvas = document.createElement("canvas");
  canvas.width = canvas.height = Math.ceil(size * density);
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(density, density);
  draw(pen);
  return canvas;
}

export class Markers {
  // `zoom` follows the size of the type, and `density` is the canvas's pixels to a CSS pixel.
  constructor(colours, ink, rows, zoom, density) {
    const radius = rows <= 400 ? 4.5 : 3.5;
    const make = (colour, lineWidth, draw) =>
      sprite(zoom * density, (pen) => {
        Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth });
        draw(pen);
      });
    const dot = (pen) => {
      pen.arc(0, 0, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    const diamond = (pen) => {
      pen.rotate(Math.PI / 4);
      pen.strokeRect(-0.75 * radius, -0.75 * radius, 1.5 * radius, 1.5 * radius);
    };
    const ring = (pen) => {
      pen.arc(0, 0, radius + 3.5, 0, 2 * Math.PI);
      pen.stroke();
    };
    this.train = colours.map((colour) => make(colour, 0, dot));
    this.test = colours.map((colour) => make(colour, 2, diamond));
    this.ring = make(ink, 1.5, ring);
    this.thinRing = make(ink, 0.6, ring);
    this.added = make(ink, 1.5, (pen) => pen.strokeRect(-6, -6, 12, 12));
    Object.assign(this, { zoom, density, discs: new Map() });
  }

  // A disc in a colour that does not change, to the nearest half pixel.
  disc(colour, wanted) {
    const radius = Math.round(2 * wanted) / 2;
    const draw = (pen) => {
      pen.fillStyle = colour;
      pen.arc(0, 0, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    if (!this.discs.has(radius)) this.discs.set(radius, sprite(this.zoom * this.density, draw, 2 * radius + 1));
    return this.discs.get(radius);
  }

  stamp(pen, marker, { x, y }) {
    const side = marker.width / this.density;
    pen.drawImage(marker, x - side / 2, y - side / 2, side, side);
  }
}
