// What every chart has: a width that follows the page, a legend, tips by pointer and by keyboard, and a file.

const paperWidth = 700;
const buttonWidth = 92;
const allFigures = [];
let printing = false;

function showTip(lines, clientX, clientY) {
  const tip = d3.select("#tip");
  const shown = (lines ?? []).filter(Boolean);
  tip.property("hidden", shown.length === 0).text("");
  for (const line of shown) tip.append("div").text(line);
  const { offsetWidth, offsetHeight } = tip.node();
  const left = Math.max(0, Math.min(clientX + 14, window.innerWidth - offsetWidth - 20));
  const top = clientY + offsetHeight + 20 > window.innerHeight ? clientY - offsetHeight - 10 : clientY + 16;
  tip.style({ left: `${left}px`, top: `${top}px` });
}

/** `entries` lists [name, attributes of its swatch]. Returns the height down to the legend's end. */
function addLegend(svg, entries, top, width) {
  const legend = add(svg, "g", "key");
  let [x, y] = [0, top];
  for (const [name, swatch] of entries) {
    const text = shortened(name, width - 16);
    if (x > 0 && x + 15 + textWidth(text) > width) [x, y] = [0, y + 16];
    add(legend, "rect", { x: x + 1, y: y + 2, width: 10, height: 10, rx: 2, ...swatch });
    addText(legend, text, x + 15, y + 11);
    x += textWidth(text) + 25;
  }
  return y + 17;
}

/** The chart as a file of its own, on white and under its title. */
function chartFile(svg, title) {
  const [margin, heading] = [12, 24];
  const { width, height } = svg.viewBox.baseVal;
  const size = { width: width + 2 * margin, height: height + heading + 2 * margin };
  const file = d3.select(document.createElementNS(svg.namespaceURI, "svg"));
  file.attr({ ...size, viewBox: `0 0 ${size.width} ${size.height}` });
  file.append("title").text(title);
  file.append("style").text(document.getElementById("chart-style").textContent);
  add(file, "rect", { ...size, fill: "#fff" });
  addText(file, shortened(title, width), margin, margin + 10, "start", "strong");
  const body = add(file, "g", { transform: `translate(${margin},${margin + heading})` });
  body.node().append(...svg.cloneNode(true).childNodes);
  return new XMLSerializer().serializeToString(file.node());
}

function saveChart(svg, title) {
  const link = document.createElement("a");
  link.href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(chartFile(svg, title))}`;
  link.download = `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 80)}.svg`;
  link.click();
}

function nearestStop(stops, [x, y]) {
  const distance = (stop) => Math.hypot(stop.x - x, stop.y - y);
  return stops.reduce((best, stop) => (!best || distance(stop) < distance(best) ? stop : best), null);
}

/**
 * `draw(svg, width)` returns the chart's `height`, its `legend`, and its `stops`: the places that have a tip, each with
 * `x`, `y` and `describe()`. The keys in `stepKeys` go from stop to stop. The pointer takes the nearest, unless the
 * chart returns its own `stopAt([x, y])`. Nothing is drawn before `redraw`.
 */
function addFigure(parent, title, draw, stepKeys = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }) {
  const holder = parent.append("figure");
  const svg = add(holder, "svg", { role: "img", "aria-label": title, tabindex: 0 });
  const button = add(holder, "button", { "aria-label": `Save as SVG: ${title}` }).text("Save as SVG");
  button.on("click", () => saveChart(svg.node(), title));
  let [drawn, current] = [{}, -1];
  const stopAt = (place) => (drawn.stopAt ?? ((at) => nearestStop(drawn.stops ?? [], at)))(place);

  svg.on("mousemove", () => showTip(stopAt(d3.mouse(svg.node()))?.describe(), d3.event.clientX, d3.event.clientY));
  svg.on("mouseleave", () => showTip([])).on("blur", () => showTip([]));
  svg.on("keydown.tips", () => {
    const { stops = [] } = drawn;
    if (d3.event.key === "Escape") showTip([]);
    if (!(d3.event.key in stepKeys) || stops.length === 0) return;
    d3.event.preventDefault();
    current = Math.max(0, Math.min(stops.length - 1, current + stepKeys[d3.event.key]));
    const { x, y } = new DOMPoint(stops[current].x, stops[current].y).matrixTransform(svg.node().getScreenCTM());
    showTip(stops[current].describe(), x, y);
  });

  const redraw = () => {
    const width = printing ? paperWidth : Math.max(280, holder.node().clientWidth);
    [drawn, current] = [draw(svg.text(""), width), -1];
    svg.attr("viewBox", `0 0 ${width} ${addLegend(svg, drawn.legend ?? [], drawn.height, width - buttonWidth)}`);
  };
  allFigures.push(redraw);
  return { svg, redraw, stopAt };
}

/** Draws the figures, and again whenever the page's width changes or it is printed. */
function startFigures() {
  const redrawAll = () => allFigures.forEach((redraw) => redraw());
  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (printing || width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    redrawAll();
  }).observe(document.body);
  for (const event of ["beforeprint", "afterprint"]) {
    window.addEventListener(event, () => {
      printing = event === "beforeprint";
      d3.selectAll("main details").property("open", printing);
      redrawAll();
    });
  }
  redrawAll();
  document.body.dataset.drawn = "true";
}
