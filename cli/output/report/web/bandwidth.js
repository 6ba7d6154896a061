// The main figure against the rate of the swept links, and where the winner changes.

/** A line per value of `linesAxis`, by rising rate. The value "default" lies at the rate that its rows' links have. */
function bandwidthSeries(linkAxis, linesAxis, holds) {
  const rowAt = bestRows([linkAxis, linesAxis], holds);
  const lines = linesAxis?.positions ?? [0];
  const rateAt = (position) => linkAxis.rates[position] ?? d3.min(lines, (line) => rowAt(position, line)?.ownRate);
  const positions = linkAxis.positions.filter(rateAt).sort((a, b) => rateAt(a) - rateAt(b));
  return lines.map((line) => {
    const value = linesAxis?.values[line] ?? "";
    const title = linesAxis && linesAxis !== strategyAxis ? `${linesAxis.name} ${value}` : value;
    const points = positions.map((position) => {
      const row = rowAt(position, line);
      // A tuned point chose its own plan, so there a new plan is a new winner.
      const plan = row?.tuned ? row.plan : "";
      const name = row?.tuned || !title ? row?.name : title;
      return { row, line, name, plan, fits: row?.status === "ok", rate: row?.ownRate ?? rateAt(position) };
    });
    const inexact = points.some(({ row }) => row?.approximate > 0);
    return { title: inexact ? `${title} (changes the image)` : title, colour: seriesColour(line), points };
  });
}

/** By rising rate, the first and last point of each stretch that one strategy wins. A tie leaves the winner as it is. */
function winningStretches(series) {
  const stretches = [];
  for (const points of d3.transpose(series.map((line) => line.points))) {
    const ranked = points.filter((point) => point.fits).sort((a, b) => compareRows(a.row, b.row));
    if (ranked.length === 0) continue;
    const tied = ranked.filter(({ row }) => tiesWith(ranked[0].row, row));
    const current = stretches[stretches.length - 1];
    const winner = tied.find(({ line }) => line === current?.last.line) ?? ranked[0];
    winner.ties = tied.filter(({ name }) => name !== winner.name).map(({ name }) => name);
    if (current?.last.name === winner.name && current.last.plan === winner.plan) current.last = winner;
    else stretches.push({ first: winner, last: winner });
  }
  return stretches;
}

function listChanges(holder, stretches) {
  const list = add(holder, "ul", "changes");
  const figureAt = ({ row, rate, ties }) => {
    const tie = ties.length > 0 ? ` (a tie with ${shortened(ties.join(", "), 400)})` : "";
    return `${figures[0].text(figures[0].of(row))}${figures[0].unit ?? ""} at ${format.bitRate(rate)}${tie}`;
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

/** What each step up in bandwidth gains, and so what it may add to the price of a GPU-hour. */
function listPremiums(holder, series) {
  const mostSteps = 12;
  const bests = d3
    .transpose(series.map(({ points }) => points))
    .map((points) => points.filter(({ fits }) => fits).sort((a, b) => compareRows(a.row, b.row))[0])
    .filter(Boolean);
  if (bests.length > mostSteps || bests.some(({ row }) => !row.gpus) || data.command === "infer") return;
  const perGpu = ({ row }) => figures[0].of(row) / row.gpus;
  const steps = d3.pairs(bests).flatMap(([slow, fast]) => {
    const gain = perGpu(fast) / perGpu(slow) - 1;
    const rates = `from ${format.bitRate(slow.rate)} to ${format.bitRate(fast.rate)}`;
    return gain < data.tie_margin ? [] : [`${d3.format("+%")(gain)} ${rates}`];
  });
  const paying = `A faster network pays until it adds this to the price of a GPU-hour: ${steps.join("; ")}.`;
  const rest = `No ${steps.length > 0 ? "other " : ""}step up gains more than a tie for each GPU that is paid for.`;
  add(holder, "p", "premiums").text([steps.length > 0 && paying, steps.length < bests.length - 1 && rest].filter(Boolean).join(" "));
}

/** A change lies somewhere between two simulated rates; it is drawn half way. */
function drawStretches(svg, stretches, x, { left, right, bottom }) {
  const edges = stretches.map(({ first }, i) => (i === 0 ? left : (x(stretches[i - 1].last.rate) + x(first.rate)) / 2));
  stretches.forEach(({ first }, i) => {
    const width = (edges[i + 1] ?? right) - edges[i];
    add(svg, "rect", { x: edges[i], y: 0, width, height: bottom, fill: seriesColour(first.line), opacity: 0.08 });
    if (i > 0) add(svg, "line", { class: "change ink dashed", x1: edges[i], x2: edges[i], y1: 0, y2: bottom });
    addText(svg, shortened(first.name, width - 8), edges[i] + 5, 15, "start", "strong");
    if (width > 120) addText(svg, shortened(first.plan, width - 8), edges[i] + 5, 29);
  });
}

function drawBandwidthChart(svg, width, holds, notes, linkAxis, linesAxis) {
  const mostLines = 16;
  const frame = { left: 66, right: width - 8, top: 42, bottom: 310 };
  const { left, right, top, bottom } = frame;
  const series = bandwidthSeries(linkAxis, linesAxis, holds);
  const stretches = winningStretches(series);
  if (stretches.length === 0) {
    addText(svg, "No point fits here.", 0, 14);
    return { height: 20 };
  }
  const wins = ({ points }) => stretches.some(({ first }) => points.includes(first));
  const fitting = series.filter(({ points }) => points.some((point) => point.fits));
  const shown = fitting.length <= mostLines ? fitting : fitting.filter(wins);

  const [figure] = figures;
  const all = shown.flatMap(({ points }) => points.filter(({ fits }) => fits));
  const rates = [...new Set(all.map(({ rate }) => rate))].sort(d3.ascending);
  const x = d3.scale.log().domain(d3.extent(rates)).range([left + 20, right - 20]);
  const y = linearScale([0, d3.max(all, ({ row }) => figure.of(row))], [bottom, top]).nice();
  drawStretches(svg, stretches, x, frame);
  const ticks = rates.reduce((kept, rate) => (kept.length === 0 || x(rate) - x(kept.at(-1)) > 34 ? [...kept, rate] : kept), []);
  addAxis(svg, x, "bottom", bottom, 0, (axis) => axis.tickValues(ticks).tickFormat((rate) => format.amount(rate * 8e-9)));
  addAxis(svg, y, "left", left, right - left, (axis) => axis.ticks(6).tickFormat(figure.text));

  const line = d3.svg
    .line()
    .defined((point) => point.fits)
    .x((point) => x(point.rate))
    .y((point) => y(figure.of(point.row)));
  const stops = [];
  for (const { points, colour } of shown) {
    const group = add(svg, "g", "series");
    add(group, "path", { class: "line", d: line(points), stroke: colour, "stroke-width": 2 });
    for (const point of points.filter(({ fits }) => fits)) {
      const [cx, cy] = [line.x()(point), line.y()(point)];
      add(group, "circle", { cx, cy, r: rates.length > 60 ? 2 : 4, fill: colour });
      stops.push({ x: cx, y: cy, describe: () => describeRow(point.row) });
    }
  }
  listChanges(notes, stretches);
  listPremiums(notes, series);
  if (shown.length < series.length) {
    const which = fitting.length > mostLines ? "win somewhere" : "fit somewhere";
    addNote(notes, `This shows the ${shown.length} of ${series.length} lines that ${which}.`);
  }
  const legend = linesAxis ? shown.map(({ title, colour }) => [title, { fill: colour }]) : [];
  return { height: addAxisTitles(svg, frame, `Rate of the links ${linkAxis.glob} (Gb/s)`, figure.title), legend, stops };
}

function drawBandwidth() {
  const linkAxis = axes.find((axis) => axis.rates);
  if (!linkAxis) return;
  const title = `${data.command === "infer" ? "Latency" : "Throughput"} against bandwidth`;
  const lead = "Only points that fit are drawn. A dashed line marks a change of winner.";
  const section = addSection("bandwidth", title, lead, "#leading-charts");
  const others = variedAxes.filter((axis) => axis !== linkAxis);
  const names = ["nothing", ...others.map(({ name }) => name)];
  let linesAxis = others.includes(strategyAxis) ? strategyAxis : others.find(({ name }) => planAxisNames.has(name) || name === "offer");
  const addOwnMenus = (controls, rebuild) => {
    if (others.length > 0) {
      addMenu(controls, "A line per", names, others.indexOf(linesAxis) + 1, (choice) => {
        linesAxis = others[choice - 1];
        rebuild();
      });
    }
    return [linkAxis, linesAxis];
  };
  addSlicedChart(section, title, addOwnMenus, (...chart) => drawBandwidthChart(...chart, linkAxis, linesAxis));
}
