// The main figure against the rate of the swept links, and where the winner changes.

/** A tuned point chose its own plan, so there the plan is part of the winner's name. */
function contenderName(row, linesAxis) {
  if (row.tuned) return `${row.name} (${row.plan})`;
  if (!linesAxis || linesAxis === strategyAxis) return row.name;
  return `${linesAxis.name} ${linesAxis.values[row.point[linesAxis.index]]}`;
}

/** By rising rate, each stretch that one contender wins: its name, and its first and last point. */
function winningStretches(series, rates) {
  const stretches = [];
  rates.forEach((rate, at) => {
    const ranked = series
      .map(({ points }) => points[at])
      .filter((point) => point.fits)
      .sort((a, b) => compareRows(a.row, b.row));
    if (ranked.length === 0) return;
    const current = stretches[stretches.length - 1];
    const holder = ranked.find(({ name, row }) => name === current?.name && compareRows(row, ranked[0].row) === 0);
    if (holder) current.last = holder;
    else stretches.push({ name: ranked[0].name, first: ranked[0], last: ranked[0] });
  });
  return stretches;
}

function listChanges(holder, stretches) {
  const list = holder.append("ul").attr("class", "changes");
  const figureAt = ({ row, rate }) => `${figures[0].text(row.values[0])} at ${format.bitRate(rate)}`;
  stretches.forEach(({ name, first, last }, index) => {
    const before = stretches[index - 1];
    const opening = before
      ? `The winner changes between ${format.bitRate(before.last.rate)} and ${format.bitRate(first.rate)}, to ${name}`
      : `${name} wins ${stretches.length > 1 ? "at first" : "wherever anything fits"}`;
    list.append("li").text(`${opening}: ${[...new Set([first, last])].map(figureAt).join(", ")}.`);
  });
}

function drawBandwidthChart(holder, linkAxis, { linesAxis, holds }) {
  const mostLines = 16;
  const [left, right, top, bottom] = [70, fullWidth - 30, 24, 330];
  const positions = d3
    .range(linkAxis.rates.length)
    .filter((position) => linkAxis.rates[position])
    .sort((a, b) => linkAxis.rates[a] - linkAxis.rates[b]);
  const rates = positions.map((position) => linkAxis.rates[position]);
  const rowAt = bestRows([linkAxis, linesAxis], holds);
  const series = (linesAxis?.values ?? [data.command === "tune" ? "the best plan" : "this study"]).map(
    (value, line) => ({
      title: linesAxis && linesAxis !== strategyAxis ? `${linesAxis.name} ${value}` : value,
      colour: seriesColour(line),
      points: positions.map((position, at) => {
        const row = rowAt(position, line);
        const fits = row?.status === "ok";
        return { row, fits, rate: rates[at], name: fits && contenderName(row, linesAxis), colour: seriesColour(line) };
      }),
    }),
  );
  const stretches = winningStretches(series, rates);
  if (stretches.length === 0) return addNote(holder, "No point fits here.");
  const wins = ({ points }) => stretches.some(({ first }) => points.includes(first));
  const fitting = series.filter(({ points }) => points.some((point) => point.fits));
  const shown = fitting.length <= mostLines ? fitting : fitting.filter(wins);

  const highest = d3.max(
    shown.flatMap(({ points }) => points),
    (point) => (point.fits ? point.row.values[0] : 0),
  );
  const x = d3.scale
    .log()
    .domain(d3.extent(rates))
    .range([left + 20, right - 20]);
  const y = d3.scale.linear().domain([0, highest]).nice().range([bottom, top]);
  if (linesAxis)
    addLegend(
      holder,
      shown.map(({ title, colour }) => [title, colour]),
    );
  const svg = addChart(holder, fullWidth, bottom + 26, `${figures[0].title} against bandwidth`);

  // The change lies somewhere between two simulated rates; it is drawn half way.
  const edges = stretches.map(({ first }, i) => (i === 0 ? left : (x(stretches[i - 1].last.rate) + x(first.rate)) / 2));
  stretches.forEach(({ name, first }, i) => {
    const width = (edges[i + 1] ?? right) - edges[i];
    const fill = first.row.tuned ? seriesColour(i) : first.colour;
    svg.append("rect").attr({ x: edges[i], y: 0, width, height: bottom, fill, opacity: 0.08 });
    if (i > 0) svg.append("line").attr({ class: "change dashed", x1: edges[i], x2: edges[i], y1: 0, y2: bottom });
    if (width > 40)
      svg
        .append("text")
        .attr({ class: "strong", x: edges[i] + 6, y: 15 })
        .text(format.shortened(name, Math.floor(width / 7.5)));
  });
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
    const group = svg.append("g").attr("class", "series");
    group.append("path").attr({ class: "line", d: line(points), stroke: colour, "stroke-width": 2 });
    const dots = group
      .selectAll("circle")
      .data(points.filter((point) => point.fits))
      .enter()
      .append("circle");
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
  const others = axes.filter((axis) => axis !== linkAxis && axis.values.length > 1);
  const view = {
    linesAxis: others.includes(strategyAxis) ? strategyAxis : others.find(({ name }) => planAxisNames.has(name)),
    holds: defaultHolds(),
  };
  const controls = section.append("div").attr("class", "controls");
  const holder = section.append("div");
  const drawChart = () => drawBandwidthChart(holder.text(""), linkAxis, view);
  const drawAll = () => {
    controls.text("");
    if (others.length > 0) {
      addMenu(
        controls,
        "A line per",
        ["nothing", ...others.map(({ name }) => name)],
        others.indexOf(view.linesAxis) + 1,
        (choice) => {
          view.linesAxis = others[choice - 1];
          drawAll();
        },
      );
    }
    addHoldMenus(controls, [linkAxis, view.linesAxis], view.holds, drawChart);
    drawChart();
  };
  drawAll();
}
