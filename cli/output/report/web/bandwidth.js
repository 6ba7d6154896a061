// The main figure against the rate of the swept links, and where the winner changes.

/** A line per value of `linesAxis`, with a point at each of the link axis's `positions`. */
function bandwidthSeries(linkAxis, positions, linesAxis, holds) {
  const rowAt = bestRows([linkAxis, linesAxis], holds);
  return (linesAxis?.values ?? [""]).map((value, line) => {
    const title = linesAxis && linesAxis !== strategyAxis ? `${linesAxis.name} ${value}` : value;
    const points = positions.map((position) => {
      const row = rowAt(position, line);
      // A tuned point chose its own plan, so there a new plan is a new winner.
      const plan = row?.tuned ? row.plan : "";
      const name = row?.tuned || !title ? row?.name : title;
      return { row, line, name, plan, fits: row?.status === "ok", rate: linkAxis.rates[position] };
    });
    return { title, colour: seriesColour(line), points };
  });
}

/** By rising rate, the first and last point of each stretch that one strategy wins. A tie leaves the winner as it is. */
function winningStretches(series) {
  const stretches = [];
  for (const points of d3.transpose(series.map((line) => line.points))) {
    const ranked = points.filter((point) => point.fits).sort((a, b) => compareRows(a.row, b.row));
    if (ranked.length === 0) continue;
    const tied = ranked.filter(({ row }) => leadOver(ranked[0].row, row) < 1 + data.tie_margin);
    const current = stretches[stretches.length - 1];
    const winner = tied.find(({ line }) => line === current?.last.line) ?? ranked[0];
    winner.ties = tied.filter((point) => point !== winner).map(({ name }) => name);
    if (current?.last.name === winner.name && current.last.plan === winner.plan) current.last = winner;
    else stretches.push({ first: winner, last: winner });
  }
  return stretches;
}

function listChanges(holder, stretches) {
  const list = add(holder, "ul", "changes");
  const figureAt = ({ row, rate, ties }) => {
    const tie = ties.length > 0 ? ` (a tie with ${format.shortened(ties.join(", "), 60)})` : "";
    return `${figures[0].text(row.values[0])}${figures[0].unit ?? ""} at ${format.bitRate(rate)}${tie}`;
  };
  stretches.forEach(({ first, last }, index) => {
    const name = first.plan ? `${first.name} (${first.plan})` : first.name;
    const before = stretches[index - 1];
    const opening = before
      ? `The winner changes between ${format.bitRate(before.last.rate)} and ${format.bitRate(first.rate)}, to ${name}`
      : `${name} wins ${stretches.length > 1 ? "at first" : "wherever anything fits"}`;
    list.append("li").text(`${opening}: ${[...new Set([first, last])].map(figureAt).join(", ")}.`);
  });
}

/** A change lies somewhere between two simulated rates; it is drawn half way. */
function drawStretches(svg, stretches, x, { left, right, bottom }) {
  const edges = stretches.map(({ first }, i) => (i === 0 ? left : (x(stretches[i - 1].last.rate) + x(first.rate)) / 2));
  stretches.forEach(({ first }, i) => {
    const width = (edges[i + 1] ?? right) - edges[i];
    add(svg, "rect", { x: edges[i], y: 0, width, height: bottom, fill: seriesColour(first.line), opacity: 0.08 });
    if (i > 0) add(svg, "line", { class: "change dashed", x1: edges[i], x2: edges[i], y1: 0, y2: bottom });
    if (width < 40) return;
    const letters = Math.floor(width / 7);
    const label = (text, y) => add(svg, "text", { x: edges[i] + 6, y }).text(format.shortened(text, letters));
    label(first.name, 15).attr("class", "strong");
    label(first.plan, 29);
  });
}

function drawBandwidthChart(holder, linkAxis, linesAxis, holds) {
  const mostLines = 16;
  const frame = { left: 70, right: fullWidth - 30, top: 42, bottom: 330 };
  const { left, right, top, bottom } = frame;
  const positions = [...linkAxis.rates.keys()].filter((position) => linkAxis.rates[position]);
  positions.sort((a, b) => linkAxis.rates[a] - linkAxis.rates[b]);
  const rates = positions.map((position) => linkAxis.rates[position]);
  const series = bandwidthSeries(linkAxis, positions, linesAxis, holds);
  const stretches = winningStretches(series);
  if (stretches.length === 0) return addNote(holder, "No point fits here.");
  const wins = ({ points }) => stretches.some(({ first }) => points.includes(first));
  const fitting = series.filter(({ points }) => points.some((point) => point.fits));
  const shown = fitting.length <= mostLines ? fitting : fitting.filter(wins);

  const values = shown.flatMap(({ points }) => points.filter(({ fits }) => fits).map(({ row }) => row.values[0]));
  const x = d3.scale
    .log()
    .domain(d3.extent(rates))
    .range([left + 20, right - 20]);
  const y = linearScale([0, d3.max(values)], [bottom, top]).nice();
  const legend = shown.map(({ title, colour }) => [title, colour]);
  if (linesAxis) addLegend(holder, legend);
  const svg = addChart(holder, fullWidth, bottom + 26, `${figures[0].title} against bandwidth`);
  drawStretches(svg, stretches, x, frame);
  const ticks = rates.reduce(
    (kept, rate) => (kept.length === 0 || x(rate) - x(kept[kept.length - 1]) > 64 ? [...kept, rate] : kept),
    [],
  );
  addAxis(svg, x, "bottom", bottom, 0, (axis) => axis.tickValues(ticks).tickFormat(format.bitRate));
  addAxis(svg, y, "left", left, right - left, (axis) => axis.ticks(6).tickFormat(figures[0].text));

  const line = d3.svg
    .line()
    .defined((point) => point.fits)
    .x((point) => x(point.rate))
    .y((point) => y(point.row.values[0]));
  for (const { points, colour } of shown) {
    const group = add(svg, "g", "series");
    add(group, "path", { class: "line", d: line(points), stroke: colour, "stroke-width": 2 });
    const fit = points.filter((point) => point.fits);
    const dots = addEach(group, "circle", fit);
    dots.attr({ cx: line.x(), cy: line.y(), r: rates.length > 60 ? 2 : 4, fill: colour });
    addTip(dots, (point) => describeRow(point.row));
  }
  listChanges(holder, stretches);
  if (shown.length < series.length) {
    const which = fitting.length > mostLines ? "win somewhere" : "fit somewhere";
    addNote(holder, `Showing the ${shown.length} of ${series.length} lines that ${which}.`);
  }
}

function drawBandwidth() {
  const linkAxis = axes.find((axis) => axis.rates && new Set(axis.rates.filter(Boolean)).size > 1);
  if (!linkAxis) return;
  const section = addSection(
    "bandwidth",
    `${data.command === "infer" ? "Latency" : "Throughput"} against bandwidth`,
    `${figures[0].title} of the points that fit, as the links ${linkAxis.glob} get faster. A dashed line marks a change of winner.`,
  );
  const others = variedAxes.filter((axis) => axis !== linkAxis);
  const names = ["nothing", ...others.map(({ name }) => name)];
  let linesAxis = others.includes(strategyAxis) ? strategyAxis : others.find(({ name }) => planAxisNames.has(name));
  const addOwnMenus = (controls, drawAll) => {
    if (others.length > 0) {
      addMenu(controls, "A line per", names, others.indexOf(linesAxis) + 1, (choice) => {
        linesAxis = others[choice - 1];
        drawAll();
      });
    }
    return [linkAxis, linesAxis];
  };
  addSlicedChart(section, addOwnMenus, (holder, holds) => drawBandwidthChart(holder, linkAxis, linesAxis, holds));
}
