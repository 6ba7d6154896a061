// The page of a sweep.

function drawSweepHeader(ranked) {
  const fitting = ranked.filter((row) => row.status === "ok");
  const byStatus = d3.nest().key((row) => format.status(row.status));
  const others = byStatus.entries(ranked.slice(fitting.length)).map(({ key, values }) => `${key}: ${values.length}`);
  const cards = [["Points that fit", `${fitting.length} of ${ranked.length}`, others.join(", ")]];
  if (fitting.length > 0) {
    const [best, worst] = [fitting[0], fitting[fitting.length - 1]];
    const tied = fitting.length > 1 && leadOver(best, fitting[1]) < 1 + data.tie_margin;
    cards.unshift(
      [tied ? "Fastest point, in a tie" : "Fastest point", format.shortened(best.name, 40), best.plan],
      [figures[0].title, figures[0].text(best.values[0]), axes.length > 0 ? `at ${pointText(best)}` : ""],
      ["Spread", format.times(leadOver(best, worst)), "fastest over slowest that fits"],
    );
  }
  const grid = axes.map(({ name, values }) => `${name} (${values.length})`).join(" × ");
  const facts = [
    data.subject !== data.name && data.subject,
    grid,
    data.command === "tune" && "planned afresh at every point",
  ];
  drawHeader("sweep", data.name || data.subject || "Sweep", facts.filter(Boolean).join(" · "), cards);
}

function drawPoints(ranked) {
  const section = addSection("ranking", "Ranking", "Every point, best first. results.csv has all their figures.");
  const table = add(section, "div", "scroll").append("table");
  const head = table.append("thead").append("tr");
  const listed = axes.filter((axis) => axis !== strategyAxis);
  for (const title of ["Strategy", ...listed.map(({ name }) => name), "Plan"]) head.append("th").text(title);
  for (const { title } of figures) add(head, "th", "number").text(title);
  add(head, "th", "number").text(data.command === "infer" ? "Likely latency" : "Likely iteration");
  head.append("th");
  addPaged(section, ranked, 15, (row) => {
    const body = table.append("tbody").classed("best", row === ranked[0] && row.status === "ok");
    const line = body.append("tr");
    add(line, "td", "name").text(strategyAxis?.values[row.point[strategyAxis.index]] ?? row.name);
    for (const axis of listed) line.append("td").text(valueText(axis, row.point[axis.index]));
    add(line, "td", "plan").text(row.plan);
    figures.forEach(({ text }, i) => add(line, "td", "number").text(text(row.values[i])));
    add(line, "td", "number").text(row.range);
    addBadge(line.append("td"), row.status, row.tight);
    const colspan = listed.length + figures.length + 4;
    if (row.why) add(body.append("tr"), "td", { class: "why", colspan }).text(row.why);
  });
  if (!data.with_sentences) addNote(section, "With this many points, bottlenecks and reasons are left to results.csv.");
}

function drawSweepPage() {
  const ranked = [...sweepRows].sort(compareRows);
  drawSweepHeader(ranked);
  drawAssumptions();
  drawBandwidth();
  drawHeatMap();
  drawPoints(ranked);
}

drawSweepPage();
document.body.dataset.drawn = "true";
