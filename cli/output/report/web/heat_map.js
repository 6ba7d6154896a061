// One figure over two axes of a sweep.

/** At most `most` positions of an axis, evenly spaced, and rates in rising order. No axis has the one position 0. */
function spacedPositions(axis, most) {
  const count = axis?.values.length ?? 1;
  const all = d3.range(count);
  if (axis?.rates) all.sort((a, b) => axis.rates[a] - axis.rates[b]);
  return count <= most ? all : d3.range(most).map((i) => all[Math.round((i * (count - 1)) / (most - 1))]);
}

function drawHeatTable(holder, holds, { across, down, figure }) {
  const mostPositions = 40;
  const [columns, lines] = [across, down].map((axis) => spacedPositions(axis, mostPositions));
  const rowAt = bestRows([across, down], holds);
  const fitting = lines
    .flatMap((line) => columns.map((column) => rowAt(column, line)))
    .filter((row) => row?.status === "ok");
  const [low, high] = d3.extent(fitting, (row) => row.values[figure]);
  const shade = linearScale([low, high], figures[figure].higherIsBetter ? [0, 1] : [1, 0]);
  const colour = d3.interpolateHcl("#e9f1fc", "#17458f");
  const top = [...fitting].sort(compareRows)[0];
  const named =
    ![across, down].some((axis) => axis && axis === strategyAxis) && new Set(sweepRows.map((row) => row.name)).size > 1;

  const table = add(add(holder, "div", "scroll"), "table", "heat-map");
  table.style("min-width", `${150 + 66 * columns.length}px`);
  const head = table.append("tr");
  const corner = down ? `${down.name} ↓ ${across.name} →` : across.name;
  head.append("th").style("width", "150px").text(corner);
  for (const column of columns) head.append("th").text(valueText(across, column));
  for (const line of lines) {
    const tableRow = table.append("tr");
    tableRow.append("th").text(down ? valueText(down, line) : "");
    for (const column of columns) {
      const row = rowAt(column, line);
      const cell = tableRow.append("td");
      if (row) addTip(cell, () => describeRow(row));
      if (row?.status !== "ok") {
        cell.attr("class", "none").text(row ? format.status(row.status) : "not run");
        continue;
      }
      const level = low === high ? 0.5 : shade(row.values[figure]);
      cell.classed("top", row === top).style({ background: colour(level), color: level > 0.5 ? "#fff" : null });
      cell.text(figures[figure].text(row.values[figure]));
      if (named) cell.append("small").text(row.name);
    }
  }
  for (const axis of [across, down]) {
    if (axis?.values.length > mostPositions) {
      addNote(holder, `Showing ${mostPositions} of the ${axis.values.length} values of ${axis.name}, evenly spaced.`);
    }
  }
}

function drawHeatMap() {
  // The strategy comes last, since a cell can name its winner.
  const preferred = [...variedAxes].sort((a, b) => (a === strategyAxis) - (b === strategyAxis));
  if (preferred.length === 0) return;
  const [across, down] = preferred.slice(0, 2).sort((a, b) => b.values.length - a.values.length);
  const view = { across, down, figure: 0 };
  const section = addSection(
    "heat-map",
    "Heat map",
    "Each cell is the fastest point that fits, over the axes left at “best of all”. Darker is better, and the fastest cell is framed.",
  );
  const titles = figures.map(({ title }) => title);
  const names = variedAxes.map(({ name }) => name);
  const addOwnMenus = (controls, drawAll, drawChart) => {
    addMenu(controls, "Show", titles, view.figure, (figure) => {
      view.figure = figure;
      drawChart();
    });
    const addAxisMenu = (caption, side, other) =>
      addMenu(controls, caption, names, variedAxes.indexOf(view[side]), (choice) => {
        if (view[other] === variedAxes[choice]) view[other] = view[side];
        view[side] = variedAxes[choice];
        drawAll();
      });
    if (down) {
      addAxisMenu("Across", "across", "down");
      addAxisMenu("Down", "down", "across");
    }
    return [view.across, view.down];
  };
  addSlicedChart(section, addOwnMenus, (holder, holds) => drawHeatTable(holder, holds, view));
}
