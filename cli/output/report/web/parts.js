// The elements that every report is built from. Text from the data enters the page only through .text(), so it stays text.

const data = JSON.parse(document.getElementById("data").textContent);

const palette = ["#2f6fd0", "#e58a1f", "#2a9d78", "#9459c9", "#d4527c", "#1fa3bf", "#8c9a2a", "#a2673f"];

function seriesColour(index) {
  return index < palette.length ? palette[index] : d3.hcl(index * 137.5, 45, 48 + 8 * (index % 3)).toString();
}

/** Appends an element. `attributes` is an object, or just the class. */
function add(parent, tag, attributes = {}) {
  return parent.append(tag).attr(typeof attributes === "string" ? { class: attributes } : attributes);
}

function linearScale(domain, range) {
  return d3.scale.linear().domain(domain).range(range);
}

function addSection(id, title, lead, parent = "main") {
  const section = d3.select(parent).append("section").attr("id", id);
  section.append("h2").text(title);
  add(section, "p", "lead").text(lead);
  return section;
}

function addNote(parent, text) {
  if (text) add(parent, "p", "note").text(text);
}

/** A titled box for one result's chart. */
function addPanel(parent, title, remark) {
  const panel = add(parent, "div", "panel");
  panel.append("h3").text(`${title} `).append("small").text(remark);
  return panel;
}

/** A menu of `names`, which calls `changed` with the index chosen. */
function addMenu(parent, caption, names, chosen, changed) {
  const menu = parent.append("label").text(caption).append("select");
  for (const name of names) menu.append("option").text(name);
  return menu.property("selectedIndex", chosen).on("change", () => changed(menu.property("selectedIndex")));
}

/** `anchor` is the end of the text that lies at `x`. */
function addText(svg, text, x, y, anchor = "start", style = null) {
  return add(svg, "text", { x, y, "text-anchor": anchor, class: style }).text(text);
}

/** Grid lines of `length` with their labels. */
function addAxis(svg, scale, side, offset, length, configure) {
  const axis = d3.svg.axis().scale(scale).orient(side).tickSize(-length, 0).tickPadding(6);
  configure(axis);
  const transform = side === "left" ? `translate(${offset},0)` : `translate(0,${offset})`;
  add(svg, "g", { class: "axis", transform }).call(axis);
}

/** The first goes under the ticks, and the second up the left edge. Returns the height that the chart then has. */
function addAxisTitles(svg, { left, right, top, bottom }, across, up) {
  addText(svg, shortened(across, right - left), (left + right) / 2, bottom + 33, "middle", "strong axis-title");
  const middle = Math.max((top + bottom) / 2, textWidth(up) / 2);
  addText(svg, up, -middle, 11, "middle", "strong axis-title").attr("transform", "rotate(-90)");
  return bottom + 40;
}

/** SVG path data. Many rectangles in one path draw far faster than as elements of their own. */
function rectangle(x, y, width, height) {
  return `M${x.toFixed(2)},${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${(-width).toFixed(2)}z`;
}
