// The menus beneath the stage. A menu that stays is updated in place, so that it keeps the keyboard's focus.
import { element, menu } from "./dom.js";

export class Menus {
  constructor(parent) {
    this.root = element(parent, "div", "lr-menus");
    this.shown = new Map();
  }

  // Each has a label, options and `onChange`. One without a `value` keeps what the visitor chose.
  show(menus) {
    const wanted = new Map(menus.map((entry) => [JSON.stringify([entry.label, entry.options]), entry]));
    for (const [key, select] of this.shown) {
      if (wanted.has(key)) continue;
      select.parentElement.remove();
      this.shown.delete(key);
    }
    let previous = null;
    for (const [key, { label, options, value, onChange }] of wanted) {
      if (!this.shown.has(key)) {
        this.shown.set(key, menu(this.root, label, options, 0, onChange));
        const wrapper = this.root.lastChild;
        if (previous) previous.after(wrapper);
        else this.root.prepend(wrapper);
      }
      const select = this.shown.get(key);
      if (value !== undefined) select.selectedIndex = value;
      else onChange(select.selectedIndex);
      previous = select.parentElement;
    }
  }
}
