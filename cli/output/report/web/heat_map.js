// One figure over two axes of a sweep.

const mostPositions = 40;
const heatColour = d3.interpolateHcl("#e9f1fc", "#17458f");

/** At most `mostPositions` of an axis, evenly spaced. No axis has the one position 0. */
function spacedPositions(axis) {
  const all = axis?.positions ?? [0];
  if (all.length <= mostPositions) return all;
  return d3.range(mostPositions).map((i) => all[Math.round((i * (all.length - 1)) / (mostPositions - 1))]);
}

/** Text that is too long for the cell is left to the tip. */
function drawHeatCell(svg, box, row, level, lines) {
  const fits = row?.status === "ok";
  add(svg, "rect", { ...box, rx: 3, ...(fits ? { class: "cell", fill: heatColour(level) } : { class: "cell idle" }) });
  const shown = lines.filter((text, index) => text && (index > 0 || textWidth(text) <= box.width + 4));
  shown.forEach((text, index) => {
    const y = box.y + box.height / 2 + 4 + 13 * (index - (shown.length - 1) / 2);
    const style = !fits ? "value" : level > 0.5 ? "value inside" : "value inside on-light";
    addText(svg, text === lines[0] ? text : shortened(text, box.width), box.x + box.width / 2, y, "middle", style);
  });
}

function drawHeatChart(svg, width, holds, notes, { across, down, figure }) {
  const [columns, lines] = [across, down].map(spacedPositions);
  const rowAt = bestRows([across, down], holds);
  const cells = lines.flatMap((line, j) => columns.map((column, i) => ({ i, j, row: rowAt(column, line) })));
  const fitting = cells.map(({ row }) => row).filter((row) => row?.status === "ok");
  const [low, high] = d3.extent(fitting, figure.of);
  const shade = linearScale([low, high], figure.higherIsBetter ? [0, 1] : [1, 0]);
  const best = [...fitting].sort(compareRows)[0];
  const named = ![across, down].some((axis) => axis && axis === strategyAxis) && new Set(fitting.map(({ name }) => name)).size > 1;

  const labels = lines.map((line) => (down ? valueText(down, line) : ""));
  const left = 26 + Math.min(width / 3, d3.max(labels, textWidth));
  const [cellWidth, cellHeight] = [(width - left - 2) / columns.length, named ? 36 : 26];
  const frame = { left, right: width, top: 2, bottom: 2 + cellHeight * lines.length };
  labels.forEach((text, j) => addText(svg, shortened(text, left - 26), left - 6, 5 + (j + 0.5) * cellHeight, "end"));
  const every = Math.ceil(Math.min(70, 6 + d3.max(columns, (column) => textWidth(valueText(across, column)))) / cellWidth);
  columns.forEach((column, i) => {
    const text = shortened(valueText(across, column), every * cellWidth - 4);
    const x = Math.min(left + (i + 0.5) * cellWidth, width - textWidth(text) / 2);
    if (i % every === 0) addText(svg, text, x, frame.bottom + 14, "middle");
  });

  const stops = [];
  for (const { i, j, row } of cells) {
    const box = { x: left + i * cellWidth, y: 2 + j * cellHeight, width: cellWidth - 2, height: cellHeight - 2 };
    const fits = row?.status === "ok";
    const value = fits ? (row.approximate > 0 ? "≈ " : "") + figure.text(figure.of(row)) : format.status(row?.status ?? "–");
    drawHeatCell(svg, box, row, fits && low < high ? shade(figure.of(row)) : 0.5, [value, fits && named && row.name]);
    if (row && row === best) add(svg, "rect", { ...box, class: "top line", rx: 3, stroke: "#e58a1f", "stroke-width": 2.5 });
    stops.push({ x: box.x + box.width / 2, y: box.y + box.height / 2, describe: () => row && describeRow(row) });
  }
  for (const axis of [across, down].filter((one) => one?.positions.length > mostPositions))
    addNote(notes, `This shows ${mostPositions} of the ${axis.positions.length} values of ${axis.name}, evenly spaced.`);

  const ends = low == null ? [] : [...new Set([low, high])];
  const legend = ends.map((end) => [`${figure.title} ${figure.text(end)}`, { fill: heatColour(low < high ? shade(end) : 0.5) }]);
  if (best) legend.push(["the best cell", { fill: "none", stroke: "#e58a1f", "stroke-width": 2 }]);
  if (fitting.some(({ approximate }) => approximate > 0)) legend.push(["≈ changes the image", { fill: "none" }]);
  return { height: addAxisTitles(svg, frame, across.name, shortened(down?.name ?? figure.title, frame.bottom + 36)), legend, stops };
}

function drawHeatMap() {
  // The strategy comes last, since a cell can name its winner.
  const preferred = [...variedAxes].sort((a, b) => (a === strategyAxis) - (b === strategyAxis));
  if (preferred.length === 0) return;
  const [across, down] = preferred.slice(0, 2).sort((a, b) => b.positions.length - a.positions.length);
  const cost = data.objective === "cost" && figures.find(({ key }) => key.endsWith("cost"));
  const view = { across, down, figure: cost || figures[0] };
  const lead = "Each cell is the best point there, over the axes that are left at “best of all”. Darker is better.";
  const section = addSection("heat-map", "Heat map", lead, "#leading-charts");
  const titles = figures.map(({ title }) => title);
  const names = variedAxes.map(({ name }) => name);
  const addOwnMenus = (controls, rebuild) => {
    addMenu(controls, "Show", titles, figures.indexOf(view.figure), (choice) => {
      view.figure = figures[choice];
      rebuild();
    });
    const addAxisMenu = (caption, side, other) =>
      addMenu(controls, caption, names, variedAxes.indexOf(view[side]), (choice) => {
        if (view[other] === variedAxes[choice]) view[other] = view[side];
        view[side] = variedAxes[choice];
        rebuild();
      });
    if (down) {
      addAxisMenu("Across", "across", "down");
      addAxisMenu("Down", "down", "across");
    }
    return [view.across, view.down];
  };
  addSlicedChart(section, "Heat map", addOwnMenus, (...chart) => drawHeatChart(...chart, view));
}
