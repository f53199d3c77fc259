// Text goes in through textContent only, so users' names are never read as markup.
export function element(parent, tag, className = "", properties = {}) {
  const made = Object.assign(document.createElement(tag), { className }, properties);
  parent.append(made);
  return made;
}

export function menu(parent, label, options, value, onChange) {
  const wrapper = element(parent, "label", "lr-menu", { textContent: label });
  const select = element(wrapper, "select");
  for (const option of options) element(select, "option", "", { textContent: option });
  select.selectedIndex = value;
  select.onchange = () => onChange(select.selectedIndex);
  return select;
}

// Changes the text node in place. A new node would make the browser match every :has() rule of the page again.
export function setText(node, text) {
  if (!node.firstChild) node.append("");
  if (node.firstChild.data !== text) node.firstChild.data = text;
}
