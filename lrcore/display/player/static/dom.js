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

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
