// An SVG cannot reach the page's fonts. Another font has other widths, and its labels would be cut off.

// The page's own upright face of this family, as CSS that holds the font. Without one, the system's is used.
export async function embedded(family) {
  const readable = [...document.styleSheets].filter(({ href }) => href?.startsWith(`${location.origin}/`));
  const face = readable
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule && rule.style.fontStyle !== "italic")
    .find((rule) => family.startsWith(rule.style.fontFamily));
  if (!face) return "";
  const [, address] = face.cssText.match(/url\("(.*?)"\)/);
  const response = await fetch(new URL(address, face.parentStyleSheet.href)).catch(() => null);
  return response?.ok ? face.cssText.replace(address, await dataUrl(await response.blob())) : "";
}

function dataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}
