// What every report is built from. Text from the data enters the page only through .text(), so it stays text.

const data = JSON.parse(document.getElementById("data").textContent);

/** Charts are drawn in this many units across, and scale with the page. */
const fullWidth = 1160;

const palette = ["#2f6fd0", "#e58a1f", "#2a9d78", "#9459c9", "#d4527c", "#1fa3bf", "#8c9a2a", "#a2673f"];

function seriesColour(index) {
  return index < palette.length ? palette[index] : d3.hcl(index * 137.5, 45, 48 + 8 * (index % 3)).toString();
}

/** Appends an element. `attributes` is an object, or just the class. */
function add(parent, tag, attributes = {}) {
  return parent.append(tag).attr(typeof attributes === "string" ? { class: attributes } : attributes);
}

/** Appends an element for each of `items`, which becomes its datum. */
function addEach(parent, tag, items) {
  return parent.selectAll(() => []).data(items).enter().append(tag);
}

function linearScale(domain, range) {
  return d3.scale.linear().domain(domain).range(range);
}

/** `cards` lists [caption, figure, remark]. */
function drawHeader(kind, title, subtitle, cards) {
  document.title = `${title} · bubblesim`;
  const header = d3.select("header");
  add(header, "div", "kind").text(`bubblesim · ${kind}`);
  header.append("h1").text(title);
  header.append("p").text(subtitle);
  const row = add(header, "div", "cards");
  for (const [caption, figure, remark] of cards) {
    const card = add(row, "div", "card");
    card.append("div").text(caption);
    card.append("strong").text(figure);
    card.append("div").text(remark);
  }
}

function addSection(id, title, lead) {
  const section = d3.select("main").append("section").attr("id", id);
  section.append("h2").text(title);
  add(section, "p", "lead").text(lead);
  return section;
}

function drawAssumptions() {
  if (data.assumptions.length === 0) return;
  const section = addSection("assumptions", "Assumptions", "What was guessed or left out, and could change the answer.");
  addEach(section.append("ul"), "li", data.assumptions).text((sentence) => sentence);
}

function addNote(parent, text) {
  if (text) add(parent, "p", "note").text(text);
}

/** A titled box for one result's chart. */
function addPanel(parent, title, remark) {
  const panel = parent.append("div");
  panel.append("h3").text(title).append("small").text(remark);
  return panel;
}

function addPanelGrid(section, panels) {
  return add(section, "div", panels < 3 ? "grid few" : "grid");
}

function addChart(parent, width, height, description) {
  return add(parent, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description });
}

/** `entries` lists [name, colour]. */
function addLegend(parent, entries) {
  const legend = add(parent, "div", "legend");
  for (const [name, colour] of entries) {
    const entry = legend.append("span");
    entry.append("i").style("background", colour);
    entry.append("span").text(name);
  }
}

/** A menu of `names`, which calls `changed` with the index chosen. */
function addMenu(parent, caption, names, chosen, changed) {
  const label = parent.append("label").text(caption);
  const menu = label.append("select").on("change", () => changed(menu.property("selectedIndex")));
  addEach(menu, "option", names).text((name) => name);
  menu.property("selectedIndex", chosen);
}

/** A bar of `parts`, each [name, key in `values`, colour], that is full at `scale`. */
function addStack(cell, parts, values, scale, text) {
  const stack = add(cell, "div", "stack");
  for (const [, key, colour] of parts) {
    if (values[key] > 0) stack.append("span").style({ width: `${(100 * values[key]) / scale}%`, background: colour });
  }
  addTip(stack, () => parts.map(([name, key]) => `${name}: ${text(values[key])}`));
}

/** Grid lines of `length` with their labels. Returns a function that draws them again after the scale has changed. */
function addAxis(svg, scale, side, offset, length, configure) {
  const axis = d3.svg.axis().scale(scale).orient(side).tickSize(-length, 0).tickPadding(6);
  configure(axis);
  const group = add(svg, "g", "axis");
  group.attr("transform", side === "left" ? `translate(${offset},0)` : `translate(0,${offset})`).call(axis);
  return () => group.call(axis);
}

/** Shows the lines that `describe(datum, node)` returns beside the pointer; none hides the tip. */
function addTip(selection, describe) {
  const tip = d3.select("#tip");
  selection.on("mouseleave.tip", () => tip.property("hidden", true));
  selection.on("mousemove.tip", function (datum) {
    const lines = (describe(datum, this) ?? []).filter(Boolean);
    tip.property("hidden", lines.length === 0).text("");
    for (const line of lines) tip.append("div").text(line);
    const { offsetWidth, offsetHeight } = tip.node();
    const { clientX, clientY } = d3.event;
    const left = Math.max(0, Math.min(clientX + 14, window.innerWidth - offsetWidth - 20));
    const top = clientY + offsetHeight + 20 > window.innerHeight ? clientY - offsetHeight - 10 : clientY + 16;
    tip.style({ left: `${left}px`, top: `${top}px` });
  });
}

/** Calls `addRow` for the first `step` of `items`, and for more each time that the reader asks. */
function addPaged(parent, items, step, addRow) {
  const button = add(parent, "div", "controls").append("button");
  let shown = 0;
  const showMore = (count) => {
    for (const item of items.slice(shown, shown + count)) addRow(item);
    shown = Math.min(items.length, shown + count);
    button.text(`Showing ${shown} of ${items.length} rows. Show more`).property("hidden", shown === items.length);
  };
  button.on("click", () => showMore(10 * step));
  showMore(step);
}

/** A `tight` verdict is within the error of the peak memory. */
function addBadge(cell, status, tight) {
  const style = tight ? "badge tight" : status === "ok" ? "badge ok" : "badge";
  add(cell, "span", style).text(format.status(status) + (tight ? ", tight" : ""));
}

/** SVG path data. Many rectangles in one path draw far faster than as elements of their own. */
function rectangle(x, y, width, height) {
  return `M${x.toFixed(2)},${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
}
