// The busiest links of each result.

function drawLinks(results) {
  const section = addSection(
    "links",
    "Busiest links",
    "What each link carried, as a share of what it could carry in that time. _UP and _DOWN are a link's two directions.",
  );
  const grid = addPanelGrid(section, results.length);
  for (const { label, charts } of results) {
    const remark =
      charts.links.length > 0 ? `${charts.links.length} of ${charts.links_in_use} in use` : "sends nothing";
    const table = add(addPanel(grid, label, remark), "table", "links");
    for (const link of charts.links) {
      const load = link.bytes / link.rate / (charts.makespan / 1e9);
      const row = table.append("tr");
      add(row, "td", "name").text(link.id);
      const bar = add(row.append("td").style("width", "45%"), "div", "stack");
      bar.append("span").style({ width: `${100 * load}%`, background: "#e58a1f" });
      add(row, "td", "number").text(format.percent(load));
      addTip(row, () => [
        link.id,
        `${format.bytes(link.bytes)} at ${format.bytes(link.rate)}/s (${format.bitRate(link.rate)})`,
        `in use for ${format.seconds(link.busy_seconds)}`,
      ]);
    }
  }
}
