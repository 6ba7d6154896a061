// Memory over time against capacity, on common scales.

const useColours = {
  weights: "#4f5e79",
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

function drawMemoryChart(svg, width, result, gpu, { end, top }) {
  const frame = { left: 50, right: width - 20, top: 16, bottom: 150 };
  const { left, right, bottom } = frame;
  const [unit, unitName] = top >= 2 ** 31 ? [2 ** 30, "GiB"] : [2 ** 20, "MiB"];
  const x = linearScale([0, end], [left, right]);
  const y = linearScale([0, top / unit], [bottom, frame.top]);
  const height = (bytes) => y(bytes / unit);
  addAxis(svg, x, "bottom", bottom, 0, (axis) => axis.ticks(width / 110).tickFormat(timeTicks(end)));
  addAxis(svg, y, "left", left, right - left, (axis) => axis.ticks(4));

  const { makespan } = result;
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
  addText(svg, caption, x2, captionY, "end", "limit");
  addText(svg, shortened(gpu.host, x2 - x1 - textWidth(caption) - 10), x1, 11);

  const stops = gpu.levels.map((level) => ({
    x: x(level[0] / 1e9),
    y: height(heldBytes(level)),
    describe: () => [
      `${format.memory(heldBytes(level))} from ${format.seconds(level[0] / 1e9)}`,
      ...data.memory_uses.map((use, i) => level[i + 1] > 0 && `${use}: ${format.memory(level[i + 1])}`),
    ],
  }));
  const held = data.memory_uses.filter((_, i) => levels.some((level) => level[i + 1] > 0));
  return {
    height: addAxisTitles(svg, frame, "Time", `Memory (${unitName})`),
    legend: held.map((use) => [use, { fill: useColours[use] }]),
    stops,
    stopAt: ([at]) => stops.findLast((stop) => stop.x <= at),
  };
}

function headroomText(gpu) {
  const room = gpu.usable - peakBytes(gpu);
  const verdict = `${format.memory(Math.abs(room))} ${room < 0 ? "too much" : "to spare"}`;
  return `peak ${format.memory(peakBytes(gpu))} of ${format.memory(gpu.usable)} usable, ${verdict}`;
}

function drawMemory(results) {
  const section = addSection(
    "memory",
    "Memory",
    "Each chart shows what one GPU holds over time, at first the one with the least room. A plan fits if it stays " +
      "under the dashed line, which leaves the reserve free.",
  );
  const gpus = results.flatMap(({ memory }) => memory);
  const peak = d3.max(gpus, peakBytes);
  const capacity = d3.max(gpus, (gpu) => gpu.capacity);
  const scales = {
    end: d3.max(results, ({ makespan }) => makespan) / 1e9,
    // A model that needs a sliver of the GPU would be invisible under its capacity.
    top: peak > 0 && peak < capacity / 20 ? 1.2 * peak : Math.max(peak, capacity),
  };
  const grid = add(section, "div", "grid");
  for (const result of results) {
    let gpu = result.memory[0];
    const panel = addPanel(grid, result.name, headroomText(gpu));
    const names = result.memory.map((one) => `${gpuName(one, result)} · ${one.host}`);
    addMenu(add(panel, "div", "controls"), "Show", names, 0, (index) => {
      gpu = result.memory[index];
      panel.select("small").text(headroomText(gpu));
      figure.redraw();
    });
    const draw = (svg, width) => drawMemoryChart(svg, width, result, gpu, scales);
    const figure = addFigure(panel, `Memory under ${result.name}`, draw);
  }
  if (gpus.some((gpu) => gpu.thinned))
    addNote(section, "Long curves keep only the highs and lows of short spans of time. Peaks are exact.");
}
