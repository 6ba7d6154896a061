// The table of results, best first.

const timeParts = [
  ["compute", "compute_seconds", "#2f6fd0"],
  ["bubble", "bubble_seconds", "#c5ccd6"],
  ["exposed communication", "exposed_communication_seconds", "#e58a1f"],
];
const trafficParts = [
  ["main activations", "main", "#5d6879"],
  ["skips", "skip", "#d4527c"],
  ["conditioning", "conditioning", "#1fa3bf"],
];

function planText({ settings }) {
  if (settings.pp == null) return settings.gpus == null ? "" : format.counted(settings.gpus, "GPU");
  const degrees = ["pp", "dp", ...["cp", "tp"].filter((name) => settings[name] > 1)];
  const parts = [degrees.map((name) => `${name} ${settings[name]}`).join(" × ")];
  if (settings.ring > 1) parts.push(`ring ${settings.ring}`);
  parts.push(`${settings.microbatches} × ${format.counted(settings.microbatch_size, "sample")}`);
  if (settings.layout === "pp-inside") parts.push("pp-inside");
  if (settings.recompute && settings.recompute !== "none") parts.push(`${settings.recompute} recomputation`);
  return parts.join(", ");
}

function textColumn(title, style, text) {
  return { title, style, draw: (cell, result) => cell.text(text(result)) };
}

function secondsColumn(title, field) {
  const draw = (cell, result) => {
    cell.text(format.seconds(result[field]));
    add(cell, "span", "likely").text(format.range(result[`${field}_range`]));
  };
  return { title, style: "number", draw };
}

function timeColumn(results, total) {
  const longest = d3.max(results, (result) => result[total]);
  const draw = (cell, result) => {
    if (result[total] != null) addStack(cell, timeParts, result, longest, format.seconds);
  };
  return { title: "Where the time goes", width: "15%", draw };
}

function trainingColumns(results) {
  const most = d3.max(results, (result) => result.pipeline_bytes_per_sample?.total);
  const drawTraffic = (cell, { pipeline_bytes_per_sample: bytes }) => {
    if (bytes?.total) addStack(cell, trafficParts, bytes, most, format.bytes);
  };
  return [
    textColumn("Samples/s", "number", (result) => format.number(result.samples_per_second)),
    secondsColumn("Iteration", "iteration_seconds"),
    timeColumn(results, "iteration_seconds"),
    textColumn("Stage traffic", "number", (result) => format.bytes(result.pipeline_bytes_per_sample?.total)),
    { title: "per sample", width: "9%", draw: drawTraffic },
    textColumn("Collectives per\u00a0sample", "number", ({ collective_bytes: bytes, settings }) =>
      bytes == null ? "" : format.bytes(bytes / settings.global_batch),
    ),
  ];
}

function inferenceColumns(results) {
  return [
    secondsColumn("Latency", "latency_seconds"),
    textColumn("Speed-up", "number", (result) => format.times(result.speedup)),
    timeColumn(results, "latency_seconds"),
    textColumn("Sent per image", "number", (result) => format.bytes(result.bytes)),
    textColumn("Approximate steps", "number", (result) => result.approximate_steps ?? ""),
  ];
}

function drawRanking(results, inference) {
  const ties = results.some((result) => result.tied) ? " A rank with = is too close to its neighbour to call." : "";
  const ranges = "The range under each time is meant to hold four real runs of five.";
  const lead = `Best first. Under each row stands what holds it back. ${ranges}${ties}`;
  const section = addSection("ranking", "Ranking", lead);
  const columns = [
    textColumn("#", "number", (result) => (result.place ? `${result.place}${result.tied ? "=" : ""}` : "")),
    textColumn("Strategy", "name", (result) => result.name),
    textColumn("Plan", "plan", planText),
    ...(inference ? inferenceColumns(results) : trainingColumns(results)),
    textColumn("Peak memory", "number", (result) => format.memory(result.peak_memory_bytes)),
    textColumn("Runs in", "plan", (result) => (result.peak_memory_bytes == null ? "" : (result.runs_in?.[0] ?? "–"))),
    { title: "", draw: (cell, result) => addBadge(cell, result.status, result.memory_verdict === "tight") },
  ];
  const table = add(section, "div", "scroll").append("table");
  const head = table.append("thead").append("tr");
  for (const { title, style, width } of columns) {
    add(head, "th", style === "number" ? style : {}).style("width", width).text(title);
  }
  const legend = [...timeParts, ...(inference ? [] : trafficParts)].map(([name, , colour]) => [name, colour]);
  addLegend(section, legend);
  if (results[0]?.rerun) add(section, "p", "lead").text("To run the first: ").append("code").text(results[0].rerun);
  addPaged(section, results, 16, (result) => {
    const body = table.append("tbody").classed("best", result.place === 1);
    const row = body.append("tr");
    for (const { style, draw } of columns) draw(row.append("td").attr("class", style), result);
    const notes = (result.notes ?? result.planning_notes ?? []).map((note) => `Note: ${note}`);
    const sentences = [result.reason, result.bottleneck, result.collectives_sentence, ...notes].filter(Boolean);
    if (sentences.length === 0) return;
    const why = sentences.map((text) => text.replace(/\.?$/, ".")).join(" ");
    const below = body.append("tr");
    below.append("td");
    add(below, "td", { class: "why", colspan: columns.length - 1 }).text(why);
  });
}
