// Cost against time, with the rows that are worth considering.

const verdicts = {
  worth: { words: "worth considering", style: { fill: "#2f6fd0", stroke: "#2f6fd0" } },
  beaten: { words: "another is clearly better", style: { fill: "#aab3c2", stroke: "#8792a3" } },
  late: { words: "misses the deadline", style: { fill: "none", stroke: "#c2352b" } },
};

/** Each beside its point, unless an earlier label or another point is in the way on every side. The first always gets one. */
function labelCostPoints(svg, stops, { left, right }) {
  const taken = [];
  for (const { x, y, point } of stops) {
    const text = shortened(point.name, (right - left) / 2 - 10);
    const width = textWidth(text);
    // The first two are clear of the point's own stroke.
    const [before, after] = [x - 7 - width, x + 7];
    const boxes = [[before, -7], [after, 15], [after, -7], [before, 15]].map(([at, rise]) => ({ x: at, y: y + rise, width }));
    const others = stops.filter((stop) => stop.point !== point);
    const obstacles = [...taken, ...others.flatMap((stop) => [-6, 14].map((rise) => ({ x: stop.x - 9, y: stop.y + rise, width: 18 })))];
    const overlap = (a, b) => Math.abs(a.y - b.y) < 12 && a.x < b.x + b.width && b.x < a.x + a.width;
    const inside = boxes.filter((one) => one.x >= left && one.x + width <= right);
    const box = inside.find((one) => !obstacles.some((old) => overlap(one, old))) ?? (taken.length === 0 && inside[0]);
    if (!box) continue;
    taken.push(box);
    addText(svg, text, box.x, box.y, "start", point.verdict === "worth" ? "strong" : null);
  }
}

function drawCostChart(svg, width, { points, of_images: ofImages, deadline_seconds: deadline }) {
  const frame = { left: 72, right: width - 14, top: 16, bottom: width < 500 ? 260 : 300 };
  const { left, right, top, bottom } = frame;
  const x = linearScale([0, d3.max(points, ({ time }) => time[2])], [left, right]).nice();
  const y = linearScale([0, d3.max(points, ({ cost }) => cost[2])], [bottom, top]).nice();
  addAxis(svg, x, "bottom", bottom, bottom - top, (axis) => axis.ticks(width / 110).tickFormat(format.amount));
  addAxis(svg, y, "left", left, right - left, (axis) => axis.ticks(5).tickFormat(format.amount));
  if (deadline && x(deadline / 86400) <= right) {
    const at = x(deadline / 86400);
    add(svg, "line", { class: "limit dashed", x1: at, x2: at, y1: top, y2: bottom });
    addText(svg, "deadline", at, top - 4, at > right - 30 ? "end" : "middle", "limit");
  }
  const ranged = ([value, low, high]) => `${format.amount(value)} (likely ${format.amount(low)} to ${format.amount(high)})`;
  const stops = points.map((point) => ({
    point,
    x: x(point.time[0]),
    y: y(point.cost[0]),
    describe: () => [
      point.name,
      point.plan,
      `${ofImages ? "Seconds" : "Days"}: ${ranged(point.time)}`,
      `Cost: ${ranged(point.cost)}`,
      verdicts[point.verdict].words,
    ],
  }));
  for (const { point, x: cx, y: cy } of stops) {
    const { style } = verdicts[point.verdict];
    const range = { x1: x(point.time[1]), y1: y(point.cost[1]), x2: x(point.time[2]), y2: y(point.cost[2]) };
    add(svg, "line", { ...range, stroke: style.stroke, "stroke-width": 2, opacity: 0.35 });
    add(svg, "circle", { class: point.verdict, cx, cy, r: 5, "stroke-width": 1.5, ...style });
  }
  const worthFirst = [...stops].sort((a, b) => (b.point.verdict === "worth") - (a.point.verdict === "worth"));
  labelCostPoints(svg, worthFirst, frame);
  const titles = ofImages ? ["Latency (s)", "Cost of an image"] : ["Length of the run (days)", "Cost of the run"];
  const used = Object.entries(verdicts).filter(([name]) => points.some(({ verdict }) => verdict === name));
  const legend = used.map(([, { words, style }]) => [words, { ...style, rx: 5 }]);
  return { height: addAxisTitles(svg, frame, ...titles), legend, stops };
}

function drawCosts(parent) {
  if (!data.costs) return;
  const lead = "Lower left is better. The stroke through a point is its likely range, since a slower run also costs more.";
  const section = addSection("costs", "Cost against time", lead, parent);
  addFigure(section, "Cost against time", (svg, width) => drawCostChart(svg, width, data.costs));
}
