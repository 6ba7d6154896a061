// A sweep's rows, and the ways to look at a few of its axes at a time.

const figureKinds = {
  throughput: { title: "Samples/s", unit: " samples/s", text: format.number, higherIsBetter: true },
  iteration: { title: "Iteration", text: format.seconds },
  bubble: { title: "Bubble", text: format.percent },
  waiting: { title: "Waiting for links", text: format.seconds },
  memory: { title: "Peak memory", text: format.memory },
  mfu: { title: "MFU", text: format.percent, higherIsBetter: true },
  days: { title: "Days", text: format.amount },
  cost: { title: "Cost", text: format.amount },
  million_cost: { title: "Cost of a million samples", text: format.amount },
  image_cost: { title: "Cost of an image", text: format.amount },
  latency: { title: "Latency", text: format.seconds },
  speedup: { title: "Speed-up", text: format.times, higherIsBetter: true },
  idle: { title: "Idle", text: format.percent },
  bytes: { title: "Sent per image", text: format.bytes },
};
const sweepRows = data.rows.map(([point, status, name, plan, why, tuned, tier, amount, ownRate, approximate, gpus, ...values]) => ({
  point,
  values,
  tuned,
  tier,
  amount,
  ownRate,
  approximate,
  gpus,
  status: data.texts[status],
  name: data.texts[name],
  plan: data.texts[plan],
  why: data.texts[why],
}));
/** Those that some row has, and the first in any case. */
const figures = data.figures
  .map((key, index) => ({ ...figureKinds[key], key, of: (row) => row.values[index] }))
  .filter(({ of }, index) => index === 0 || sweepRows.some((row) => of(row) != null));

/** An axis's `positions` are those that have rows; numbers and rates come in rising order. */
const axes = data.axes.map((axis, index) => {
  const positions = [...new Set(sweepRows.map(({ point }) => point[index]))].sort(d3.ascending);
  const sizes = axis.rates ?? axis.values.map(Number);
  if (positions.every((position) => !Number.isNaN(sizes[position]))) positions.sort((a, b) => sizes[a] - sizes[b]);
  return { ...axis, index, positions };
});

const variedAxes = axes.filter((axis) => axis.positions.length > 1);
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

/** As the ranking orders them. */
function compareRows(a, b) {
  return a.tier - b.tier || a.amount - b.amount;
}

function tiesWith(row, worse) {
  return row.tier === worse.tier && worse.amount < row.amount * (1 + data.tie_margin);
}

function valueText(axis, position) {
  return axis.rates?.[position] ? format.bitRate(axis.rates[position]) : axis.values[position];
}

function pointText(row) {
  return axes.map((axis) => `${axis.name} ${axis.values[row.point[axis.index]]}`).join(", ");
}

function describeRow(row) {
  const values = figures.map(({ title, text, of }) => of(row) != null && `${title}: ${text(of(row))}`);
  const status = row.status !== "ok" && format.status(row.status);
  const inexact = row.approximate > 0 && `${format.counted(row.approximate, "approximate step")}, which change the image`;
  return [pointText(row), [row.name, row.plan].filter(Boolean).join(": "), status, inexact, ...values, row.why];
}

/**
 * A chart under its menus. `addOwnMenus(controls, rebuild)` returns the axes that are drawn, and each other axis gets a
 * menu to hold it. `draw(svg, width, holds, notes)` is told, per axis, the position at which it is held, or `bestOf`.
 */
function addSlicedChart(section, title, addOwnMenus, draw) {
  const holds = axes.map((axis) => (planAxisNames.has(axis.name) ? bestOf : axis.positions[0]));
  const controls = add(section, "div", "controls");
  let drawnAxes = [];
  const figure = addFigure(section, title, (svg, width) => {
    const drawn = draw(svg, width, holds, notes.text(""));
    const held = variedAxes.filter((axis) => !drawnAxes.includes(axis));
    const slice = held.map(({ name, values, index }) => `${name}: ${values[holds[index]] ?? "best of all"}`);
    if (held.length === 0) return drawn;
    addText(svg, shortened(slice.join("; "), width), 0, drawn.height + 10);
    return { ...drawn, height: drawn.height + 16 };
  });
  const notes = section.append("div");
  const addMenus = () => {
    drawnAxes = addOwnMenus(controls.text(""), rebuild);
    for (const { name, values, positions, index } of variedAxes.filter((axis) => !drawnAxes.includes(axis))) {
      const names = ["best of all", ...positions.map((position) => values[position])];
      addMenu(controls, name, names, positions.indexOf(holds[index]) + 1, (choice) => {
        holds[index] = positions[choice - 1] ?? bestOf;
        figure.redraw();
      });
    }
  };
  const rebuild = () => {
    const menus = () => [...controls.node().querySelectorAll("select")];
    const focused = menus().indexOf(document.activeElement);
    addMenus();
    menus()[focused]?.focus();
    figure.redraw();
  };
  addMenus();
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
