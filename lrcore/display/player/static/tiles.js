// Headline numbers. Each is a label, a value and a note.
import { element, setText } from "./dom.js";

export class Tiles {
  constructor(parent) {
    this.root = element(parent, "div", "lr-tiles");
  }

  show(tiles) {
    for (const [place, texts] of tiles.entries()) {
      const tile = this.root.children[place] ?? this.#add();
      for (const [part, text] of texts.entries()) setText(tile.children[part], text);
    }
  }

  #add() {
    const tile = element(this.root, "div", "lr-tile");
    for (const tag of ["span", "strong", "span"]) element(tile, tag);
    return tile;
  }
}
