// Loads `report` into a frame and writes down all that is wrong with it. Each of `names` must be
// the whole text of some element.
const frame = document.createElement("iframe");
frame.style.width = "1100px";
frame.srcdoc = report;
frame.onload = () => {
  const page = frame.contentDocument;
  const all = [...page.querySelectorAll("*")];
  const faults = [];
  for (const element of all) {
    const attributes = element.getAttributeNames();
    if (element.matches("script, img, link, iframe, b, [src], [href]:not([href^='#'])")) {
      faults.push(`element ${element.localName}`);
    }
    faults.push(...attributes.filter((name) => name.startsWith("on")).map((name) => `attribute ${name}`));
    if (attributes.some((name) => /NaN|\binf\b/.test(element.getAttribute(name)))) {
      faults.push(`no number in ${element.localName}`);
    }
  }
  faults.push(...names.filter((name) => !all.some((element) => element.textContent === name)).map((name) => `lost ${name}`));
  if (/NaN/.test(page.body.textContent)) faults.push("NaN in the text");
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) faults.push("too wide");
  for (const text of page.querySelectorAll("svg text")) {
    const [inner, outer] = [text, text.closest("svg")].map((element) => element.getBoundingClientRect());
    const overhang = Math.max(outer.left - inner.left, inner.right - outer.right, outer.top - inner.top, inner.bottom - outer.bottom);
    if (overhang > 1) faults.push(`clipped ${text.textContent}`);
  }
  document.title = `${page.querySelectorAll("svg").length} drawings; faults: ${faults.join(", ") || "none"}`;
};
document.body.append(frame);
