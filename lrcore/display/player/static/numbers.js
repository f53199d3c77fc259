// Numbers for reading, with a real minus sign.

export function number(value, digits = 3) {
  const size = Math.abs(value);
  let text = size.toPrecision(digits);
  if (size === 0) text = "0";
  else if (size >= 10 ** digits && size < 1e7) text = Math.round(size).toLocaleString("en");
  return value < 0 ? `−${text}` : text;
}

export function signed(value, decimals = 2) {
  const size = Math.abs(value);
  return `${value < 0 ? "−" : "+"}${size < 1e5 ? size.toFixed(decimals) : number(size)}`;
}

// A value from the table, without the zeros that its precision would add.
export function cell(value) {
  return `${Number(value.toPrecision(Math.abs(value) < 1e5 ? 6 : 10))}`.replace("-", "−");
}

export function loss(value) {
  return value < 100 ? value.toFixed(4) : number(value);
}
