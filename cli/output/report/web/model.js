// The model of each result, with its cuts and skips, coloured by GPU.

const crossingColour = "#c2352b";

function drawModelPanel(section, result) {
  const { stages, model } = result.charts;
  const { layers, skips } = data.models[model];
  const stageOf = stages.flatMap(([first, last], stage) => d3.range(first, last + 1).map(() => stage));
  const deviceOf = (layer) => stages[stageOf[layer]][2];
  const crosses = ([from, to]) => deviceOf(from) !== deviceOf(to);
  const crossing = skips.filter(crosses);
  const remarks = [format.counted(stages.length, "stage")];
  if (skips.length > 0)
    remarks.push(`${crossing.length} of ${format.counted(skips.length, "skip")} cross between GPUs`);
  const panel = addPanel(section, result.label, remarks.join(" · "));

  const arcHeight = skips.length > 0 ? 52 : 0;
  const barHeight = 40;
  const bandTop = barHeight + 3;
  const bandHeight = 16;
  const arcTop = bandTop + bandHeight;
  const svg = addChart(panel, fullWidth, arcTop + arcHeight + 4, `Cuts and skips of ${result.label}`);
  const x = linearScale([0, layers.length], [0, fullWidth]);
  const y = linearScale([0, d3.max(layers, ([, time]) => time) || 1], [0.5, barHeight]);
  const barWidth = x(1) > 3 ? x(1) - 1 : x(1);

  for (const [first, last, device] of stages) {
    const bar = (layer) => rectangle(x(layer), bandTop - 2 - y(layers[layer][1]), barWidth, y(layers[layer][1]));
    const width = x(last + 1) - x(first);
    const fill = seriesColour(device);
    const bars = d3.range(first, last + 1).map(bar);
    add(svg, "path", { d: bars.join(""), fill, opacity: 0.55 });
    const band = { x: x(first), y: bandTop, width: Math.max(width - 2, width / 2), height: bandHeight };
    add(svg, "rect", { class: "stage", ...band, rx: 2, fill });
    const text = width > 50 ? `GPU ${device}` : width > 16 ? String(device) : "";
    add(svg, "text", { class: "inside", x: band.x + band.width / 2, y: bandTop + 12 }).text(text);
  }

  const longest = d3.max(skips, ([from, to]) => to - from);
  const largest = d3.max(skips, ([, , bytes]) => bytes) || 1;
  const thickness = d3.scale.sqrt().domain([0, largest]).range([0.5, 2]);
  const arc = ([from, to]) => {
    const [left, right] = [x(from + 0.5), x(to + 0.5)];
    const depth = 5 + ((arcHeight - 5) * (to - from)) / longest;
    return `M${left},${arcTop}A${(right - left) / 2},${depth} 0 0 0 ${right},${arcTop}`;
  };
  const arcs = addEach(svg, "path", skips).attr({
    class: (skip) => (crosses(skip) ? "skip line dashed" : "skip line"),
    d: arc,
    stroke: (skip) => (crosses(skip) ? crossingColour : seriesColour(deviceOf(skip[0]))),
    "stroke-width": ([, , bytes]) => thickness(bytes),
  });
  addTip(arcs, ([from, to, bytes]) => [
    `${layers[from][0]} to ${layers[to][0]}`,
    `GPU ${deviceOf(from)} to GPU ${deviceOf(to)}, ${format.bytes(bytes)} per sample`,
  ]);

  const layerArea = add(svg, "rect", { class: "layers", width: fullWidth, height: arcTop, fill: "transparent" });
  addTip(layerArea, (_, node) => {
    const layer = Math.max(0, Math.min(layers.length - 1, Math.floor(x.invert(d3.mouse(node)[0]))));
    const [name, time, parameters, output] = layers[layer];
    return [
      name,
      `layer ${layer}, stage ${stageOf[layer]}, GPU ${deviceOf(layer)}`,
      `forward ${format.seconds(time / 1e9)}, ${format.count(parameters)} parameters`,
      `output ${format.bytes(output)} per sample`,
    ];
  });
}

function drawModels(results) {
  const cut = results.filter(({ charts }) => charts.stages.length > 1);
  // Where every GPU holds the whole model, one picture serves all.
  const shown = cut.length > 0 ? cut : results.filter(({ charts }) => charts.stages.length > 0).slice(0, 1);
  if (shown.length === 0) return;
  const section = addSection(
    "models",
    "Cuts and skips",
    "Layers run from left to right; a bar is a layer's forward time per microbatch. Colours are GPUs, by position in " +
      "the pipeline. An arc is a skip: in its GPU's colour if both ends share one, and red and dashed if it must be sent.",
  );
  for (const result of shown) drawModelPanel(section, result);
  if (shown.length < results.length) addNote(section, "Results that are not drawn here do not cut the model.");
}
