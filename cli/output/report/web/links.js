// The busiest links of each result.

function drawLinkChart(svg, width, { links, makespan }) {
  const rowHeight = 18;
  const left = 24 + Math.min(width / 2.5, d3.max(links, ({ id }) => textWidth(id)));
  const frame = { left, right: width - 44, top: 0, bottom: rowHeight * links.length };
  const x = linearScale([0, 1], [left, frame.right]);
  addAxis(svg, x, "bottom", frame.bottom, frame.bottom, (axis) => axis.tickValues([0, 0.5, 1]).tickFormat(d3.format("%")));
  const stops = links.map((link, index) => {
    const load = link.bytes / link.rate / (makespan / 1e9);
    const [end, y] = [x(Math.min(1, load)), (index + 0.5) * rowHeight];
    addText(svg, shortened(link.id, left - 24), left - 6, y + 4, "end");
    add(svg, "rect", { class: "load", x: left, y: y - 6, width: end - left, height: 12, fill: "#e58a1f" });
    addText(svg, format.percent(load), end + 4, y + 4);
    const describe = () => [
      link.id,
      `${format.bytes(link.bytes)} at ${format.bytes(link.rate)}/s (${format.bitRate(link.rate)})`,
      `in use for ${format.seconds(link.busy_seconds)}`,
    ];
    return { x: left, y, describe };
  });
  return { height: addAxisTitles(svg, frame, "Share of its capacity", "Link"), stops };
}

function drawLinks(results) {
  const sending = results.filter(({ links }) => links.length > 0);
  if (sending.length === 0) return;
  const section = addSection(
    "links",
    "Busiest links",
    "A bar is what a link carried, as a share of what it could carry in that time. _UP and _DOWN are its two directions.",
  );
  const grid = add(section, "div", "grid");
  for (const result of sending) {
    const panel = addPanel(grid, result.name, `${result.links.length} of ${result.links_in_use} in use`);
    addFigure(panel, `Busiest links under ${result.name}`, (svg, width) => drawLinkChart(svg, width, result));
  }
}
