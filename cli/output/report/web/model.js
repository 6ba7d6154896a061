// The model of each result, with its cuts and skips, coloured by GPU.

const crossingColour = "#c2352b";

/** The result's model, and where its layers lie. */
function cutModel({ stages, model }) {
  const stageOf = stages.flatMap(([first, last], stage) => d3.range(first, last + 1).map(() => stage));
  const deviceOf = (layer) => stages[stageOf[layer]][2];
  return { ...data.models[model], stages, stageOf, deviceOf, crosses: ([from, to]) => deviceOf(from) !== deviceOf(to) };
}

/** Arcs from `base` up to the chart's top. Returns their stops. */
function drawSkips(svg, { layers, skips, deviceOf, crosses }, x, base) {
  const longest = d3.max(skips, ([from, to]) => to - from);
  const largest = d3.max(skips, ([, , bytes]) => bytes) || 1;
  const thickness = d3.scale.sqrt().domain([0, largest]).range([0.5, 2]);
  return skips.map((skip) => {
    const [from, to, bytes] = skip;
    const [left, right] = [x(from + 0.5), x(to + 0.5)];
    const rise = 5 + ((base - 8) * (to - from)) / longest;
    add(svg, "path", {
      class: crosses(skip) ? "skip line dashed" : "skip line",
      d: `M${left},${base}A${(right - left) / 2},${rise} 0 0 1 ${right},${base}`,
      stroke: crosses(skip) ? crossingColour : seriesColour(deviceOf(from)),
      "stroke-width": thickness(bytes),
    });
    const describe = () => [
      `${layers[from][0]} to ${layers[to][0]}`,
      `GPU ${deviceOf(from)} to GPU ${deviceOf(to)}, ${format.bytes(bytes)} per sample`,
    ];
    return { x: (left + right) / 2, y: base - rise, describe };
  });
}

function drawModelChart(svg, width, cut) {
  const { layers, skips, stages, stageOf, deviceOf } = cut;
  const [bandTop, bandHeight] = [skips.length > 0 ? 54 : 2, 16];
  const top = bandTop + bandHeight + 8;
  const frame = { left: 68, right: width - 12, top, bottom: top + 64 };
  const { left, right, bottom } = frame;
  const x = linearScale([0, layers.length], [left, right]);
  const slowest = (d3.max(layers, ([, time]) => time) || 1) / 1e9;
  const y = linearScale([0, slowest], [bottom, top]);
  const centres = linearScale([-0.5, layers.length - 0.5], [left, right]);
  addAxis(svg, centres, "bottom", bottom, 0, (axis) => axis.ticks(width / 90).tickFormat(d3.format("d")));
  addAxis(svg, y, "left", left, right - left, (axis) => axis.ticks(2).tickFormat(timeTicks(slowest)));

  const step = x(1) - x(0);
  const barTop = (layer) => Math.min(bottom - 0.5, y(layers[layer][1] / 1e9));
  for (const [first, last, device] of stages) {
    const bar = (layer) => rectangle(x(layer), barTop(layer), step > 3 ? step - 1 : step, bottom - barTop(layer));
    const span = x(last + 1) - x(first);
    const fill = seriesColour(device);
    add(svg, "path", { d: d3.range(first, last + 1).map(bar).join(""), fill, opacity: 0.7 });
    const band = { x: x(first), y: bandTop, width: Math.max(span - 2, span / 2), height: bandHeight };
    add(svg, "rect", { class: "stage", ...band, rx: 2, fill });
    const text = span > 50 ? `GPU ${device}` : span > 16 ? String(device) : "";
    add(svg, "text", { class: "inside", x: band.x + band.width / 2, y: bandTop + 12 }).text(text);
  }

  const layerStops = layers.map(([name, time, parameters, output], layer) => ({
    x: x(layer + 0.5),
    y: top,
    describe: () => [
      name,
      `layer ${layer}, stage ${stageOf[layer]}, GPU ${deviceOf(layer)}`,
      `forward ${format.seconds(time / 1e9)}, ${format.count(parameters)} parameters`,
      `output ${format.bytes(output)} per sample`,
    ],
  }));
  const devices = [...new Set(stages.map(([, , device]) => device))].sort(d3.ascending);
  const legend = devices.slice(0, 16).map((device) => [`GPU ${device}`, { fill: seriesColour(device) }]);
  if (skips.some(cut.crosses))
    legend.push(["a skip that is sent", { class: "dashed", fill: "none", stroke: crossingColour }]);
  const stops = [...layerStops, ...drawSkips(svg, cut, x, bandTop)];
  return { height: addAxisTitles(svg, frame, "Layer", "Forward time"), legend, stops };
}

function drawModels(results) {
  const divided = results.filter(({ stages }) => stages.length > 1);
  // Where every GPU holds the whole model, one picture serves all.
  const shown = divided.length > 0 ? divided : results.filter(({ stages }) => stages.length > 0).slice(0, 1);
  if (shown.length === 0) return;
  const section = addSection(
    "models",
    "Cuts and skips",
    "A bar is a layer's forward time for one microbatch, in the colour of its GPU. An arc is a skip connection. It has " +
      "its GPU's colour if both ends share one, and is red and dashed if it must be sent.",
  );
  for (const result of shown) {
    const cut = cutModel(result);
    const remarks = [format.counted(cut.stages.length, "stage")];
    if (cut.skips.length > 0)
      remarks.push(`${cut.skips.filter(cut.crosses).length} of ${format.counted(cut.skips.length, "skip")} cross between GPUs`);
    const panel = addPanel(section, result.name, remarks.join(" · "));
    addFigure(panel, `Cuts and skips of ${result.name}`, (svg, width) => drawModelChart(svg, width, cut));
  }
  if (shown.length < results.length) addNote(section, "Results that are not drawn here do not cut the model.");
}
