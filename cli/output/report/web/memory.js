// Memory over time against capacity, on common scales.

const useColours = {
  weights: "#3d4a60",
  gradients: "#7885a0",
  optimizer: "#b7c0d1",
  activations: "#2f6fd0",
  skips: "#d4527c",
  messages: "#e58a1f",
};

/** A level is [time, bytes of each use...]. The sum of its first `uses`. */
function heldBytes(level, uses = data.memory_uses.length) {
  return d3.sum(level.slice(1, uses + 1));
}

function peakBytes(gpu) {
  return d3.max(gpu.levels, (level) => heldBytes(level));
}

function drawMemoryChart(holder, result, gpu, { width, end, top }) {
  const [left, bottom] = [56, 150];
  const unit = top >= 2 ** 31 ? [2 ** 30, "GiB"] : [2 ** 20, "MiB"];
  const x = linearScale([0, end], [left, width - 16]);
  const y = linearScale([0, top / unit[0]], [bottom, 14]);
  const height = (bytes) => y(bytes / unit[0]);
  const svg = addChart(holder.text(""), width, bottom + 22, `Memory of ${gpu.host} under ${result.label}`);
  addAxis(svg, x, "bottom", bottom, 0, (axis) => axis.ticks(width / 100).tickFormat(timeTicks(end)));
  addAxis(svg, y, "left", left, width - 16 - left, (axis) => axis.ticks(4).tickFormat((v) => `${v} ${unit[1]}`));

  const makespan = result.charts.makespan;
  const levels = [...gpu.levels, [makespan, ...gpu.levels[gpu.levels.length - 1].slice(1)]];
  data.memory_uses.forEach((use, index) => {
    const area = d3.svg
      .area()
      .interpolate("step-after")
      .x(([time]) => x(time / 1e9))
      .y0((level) => height(heldBytes(level, index)))
      .y1((level) => height(heldBytes(level, index + 1)));
    add(svg, "path", { class: "use", d: area(levels), fill: useColours[use] });
  });

  const [x1, x2] = x.range();
  if (gpu.capacity <= top) {
    add(svg, "line", { class: "limit", x1, x2, y1: height(gpu.capacity), y2: height(gpu.capacity) });
    add(svg, "line", { class: "limit dashed", x1, x2, y1: height(gpu.usable), y2: height(gpu.usable) });
  }
  const caption = `capacity ${format.memory(gpu.capacity)}${gpu.capacity > top ? ", above this chart" : ""}`;
  const captionY = height(Math.min(gpu.capacity, top)) - 4;
  add(svg, "text", { class: "limit", x: x2, y: captionY, "text-anchor": "end" }).text(caption);

  addTip(svg, (_, node) => {
    const time = x.invert(d3.mouse(node)[0]) * 1e9;
    if (time < 0 || time > makespan) return null;
    const level = levels[d3.bisector(([start]) => start).right(levels, time) - 1];
    const uses = data.memory_uses.map((use, i) => level[i + 1] > 0 && `${use}: ${format.memory(level[i + 1])}`);
    return [`${format.memory(heldBytes(level))} at ${format.seconds(time / 1e9)}`, ...uses];
  });
}

function drawMemory(results) {
  const section = addSection(
    "memory",
    "Memory",
    "What one GPU holds over time, at first the one with the least room. A plan fits if it stays under the dashed " +
      "line, which leaves the reserve free.",
  );
  const legend = data.memory_uses.map((use) => [use, useColours[use]]);
  addLegend(section, legend);
  const gpus = results.flatMap(({ charts }) => charts.memory);
  const peak = d3.max(gpus, peakBytes);
  const capacity = d3.max(gpus, (gpu) => gpu.capacity);
  const scales = {
    width: fullWidth / Math.min(3, results.length) - 16,
    end: d3.max(results, ({ charts }) => charts.makespan) / 1e9,
    // A model that needs a sliver of the GPU would be invisible under its capacity.
    top: peak > 0 && peak < capacity / 20 ? 1.2 * peak : Math.max(peak, capacity),
  };
  const grid = addPanelGrid(section, results.length);
  for (const result of results) {
    const { memory } = result.charts;
    const panel = addPanel(grid, result.label, `peak ${format.memory(result.peak_memory_bytes)}`);
    const controls = add(panel, "div", "controls");
    const holder = panel.append("div");
    const show = (index) => drawMemoryChart(holder, result, memory[index], scales);
    const names = memory.map((gpu) => `${gpu.host}: ${format.memory(peakBytes(gpu))}`);
    addMenu(controls, "GPU", names, 0, show);
    show(0);
  }
  if (gpus.some((gpu) => gpu.thinned))
    addNote(section, "Long curves keep only the highs and lows of short spans of time. Peaks are exact.");
}
