// A sweep's rows, and the ways to look at a few of its axes at a time.

const figureKinds = {
  samples_per_second: { title: "Samples/s", unit: " samples/s", text: format.number, higherIsBetter: true },
  iteration_seconds: { title: "Iteration", text: format.seconds },
  bubble_fraction: { title: "Bubble", text: format.percent },
  exposed_communication_seconds: { title: "Exposed communication", text: format.seconds },
  peak_memory_bytes: { title: "Peak memory", text: format.memory },
  latency_seconds: { title: "Latency", text: format.seconds },
  speedup: { title: "Speed-up", text: format.times, higherIsBetter: true },
  idle_fraction: { title: "Idle", text: format.percent },
  bytes: { title: "Sent per image", text: format.bytes },
};
/** The first figure decides which row is best. */
const figures = data.figures.map((key) => figureKinds[key]);
const axes = data.axes.map((axis, index) => ({ ...axis, index }));
const sweepRows = data.rows.map(([point, status, name, plan, why, tuned, range, tight, ...values]) => ({
  point,
  values,
  tuned,
  tight,
  range: data.texts[range],
  status: data.texts[status],
  name: data.texts[name],
  plan: data.texts[plan],
  why: data.texts[why],
}));

const variedAxes = axes.filter((axis) => axis.values.length > 1);
const strategyAxis = axes.find(({ name }) => name === "strategy" || name === "strategies");

/** Axes that choose how to run the same job. Along the others the job or the cluster changes, and "best" misleads. */
const planAxisNames = new Set([
  "strategy",
  "strategies",
  "pp",
  "dp",
  "tp",
  "cp",
  "ring",
  "shard-group",
  "offload",
  "swap-blocks",
  "microbatch-size",
  "microbatches",
  "layout",
  "partition",
  "cuts",
  "chunks",
  "waves",
  "recompute",
  "in-flight",
  "sharding",
  "bucket",
  "skips",
  "transfers",
]);
const bestOf = -1;

/** Rows that fit, fastest first; then those that do not; then those without figures. */
function compareRows(a, b) {
  const group = (row) => (row.status === "ok" ? 0 : row.values[0] != null ? 1 : 2);
  const order = figures[0].higherIsBetter ? b.values[0] - a.values[0] : a.values[0] - b.values[0];
  return group(a) - group(b) || order;
}

/** How many times as fast `row` is as the slower `other`. */
function leadOver(row, other) {
  const ratio = row.values[0] / other.values[0];
  return figures[0].higherIsBetter ? ratio : 1 / ratio;
}

function valueText(axis, position) {
  return axis.rates?.[position] ? format.bitRate(axis.rates[position]) : axis.values[position];
}

function pointText(row) {
  return axes.map((axis) => `${axis.name} ${axis.values[row.point[axis.index]]}`).join(", ");
}

function describeRow(row) {
  const values = figures.map(({ title, text }, i) => row.values[i] != null && `${title}: ${text(row.values[i])}`);
  const status = row.status !== "ok" && format.status(row.status);
  return [pointText(row), [row.name, row.plan].filter(Boolean).join(": "), status, ...values, row.why];
}

/**
 * A chart under its menus. `addOwnMenus(controls, drawAll, drawChart)` returns the axes that are drawn, and each other
 * axis gets a menu to hold it. `draw(holder, holds)` is told, per axis, the position at which it is held, or `bestOf`.
 */
function addSlicedChart(section, addOwnMenus, draw) {
  const holds = axes.map((axis) => (planAxisNames.has(axis.name) ? bestOf : 0));
  const controls = add(section, "div", "controls");
  const holder = section.append("div");
  const drawChart = () => draw(holder.text(""), holds);
  const drawAll = () => {
    const drawn = addOwnMenus(controls.text(""), drawAll, drawChart);
    for (const axis of variedAxes.filter((axis) => !drawn.includes(axis))) {
      addMenu(controls, axis.name, ["best of all", ...axis.values], holds[axis.index] + 1, (choice) => {
        holds[axis.index] = choice - 1;
        drawChart();
      });
    }
    drawChart();
  };
  drawAll();
}

/** Returns a function from positions on the `drawn` axes to the best row there, among those that `holds` allow. */
function bestRows(drawn, holds) {
  const held = axes.filter((axis) => !drawn.includes(axis) && holds[axis.index] !== bestOf);
  const best = new Map();
  for (const row of sweepRows) {
    if (held.some(({ index }) => row.point[index] !== holds[index])) continue;
    const key = drawn.map((axis) => (axis ? row.point[axis.index] : 0)).join();
    if (!best.has(key) || compareRows(row, best.get(key)) < 0) best.set(key, row);
  }
  return (...positions) => best.get(positions.join());
}
