// A timeline per result. All share one time axis and one zoom.

const roleColours = {
  forward: "#2f6fd0",
  backward: "#2a9d78",
  "input gradient": "#17795c",
  "weight gradient": "#8c9a2a",
  optimizer: "#5d6879",
  "other compute": "#8792a3",
  activations: "#e58a1f",
  gradients: "#d4527c",
  "gradient reduction": "#9459c9",
  "weight gather": "#1fa3bf",
  "tensor-parallel collective": "#a2673f",
  "context-parallel exchange": "#b5489c",
  exchange: "#9459c9",
  "host copy": "#b59a12",
};
const timelineMargin = { left: 96, right: 24, bottom: 20 };
const trackNames = ["compute", "messages", "collectives", "to_host", "from_host"];
const copyWords = { to_host: "copied to host memory", from_host: "copied from host memory" };

function unpackBar([start, length, role, stage, microbatch, merged, bytes, receiver]) {
  const times = { start: start / 1e9, end: (start + length) / 1e9 };
  return { ...times, role: data.roles[role], stage, microbatch, merged, bytes, receiver };
}

/** Gives every lane a strip for each kind of bar that the result has. */
function layOutLanes(lanes) {
  const [thick, thin] = lanes.length > 16 ? [8, 2] : lanes.length > 8 ? [12, 3] : [16, 4];
  const tracks = [];
  let top = 2;
  for (const lane of lanes) {
    for (const kind of trackNames) {
      if (kind !== "compute" && lanes.every((other) => other[kind].length === 0)) continue;
      const height = kind === "compute" ? thick : thin;
      tracks.push({ lane, kind, top, height, bars: lane[kind].map(unpackBar) });
      top += height + 1;
    }
    top += 2;
  }
  return { tracks, height: top };
}

function describeBar(bar, track, lanes, inference) {
  const receiver = lanes.find((lane) => lane.worker === bar.receiver);
  const what = [bar.role];
  if (bar.stage >= 0) what.push(`stage ${bar.stage}`);
  if (bar.microbatch >= 0) what.push(`${inference ? "step" : "microbatch"} ${bar.microbatch}`);
  return [
    bar.merged > 1 ? `${bar.merged} merged; the longest is ${what.join(", ")}` : what.join(", "),
    receiver ? `${track.lane.host} to ${receiver.host}` : track.lane.host,
    `${format.seconds(bar.end - bar.start)}, from ${format.seconds(bar.start)}`,
    track.kind !== "compute" && `${format.bytes(bar.bytes)} ${copyWords[track.kind] ?? "sent"}`,
  ];
}

/** The visible bars as a path per role, the labels that fit, and a line from each message to its receiver. */
function timelineShapes(tracks, x) {
  const [from, until] = x.domain();
  const computeTracks = new Map(tracks.filter(({ kind }) => kind === "compute").map((t) => [t.lane.worker, t]));
  const paths = new Map();
  const labels = [];
  const arrows = [];
  for (const track of tracks) {
    for (const bar of track.bars) {
      if (bar.end < from || bar.start > until) continue;
      const left = x(Math.max(bar.start, from));
      const width = x(Math.min(bar.end, until)) - left;
      const drawn = width > 3 ? width - 0.7 : Math.max(width, 0.3);
      paths.set(bar.role, (paths.get(bar.role) ?? "") + rectangle(left, track.top, drawn, track.height));
      const middle = track.top + track.height / 2;
      const text = String(bar.microbatch);
      if (track.height >= 12 && bar.microbatch >= 0 && bar.merged === 1 && width > 6.5 * text.length + 3) {
        labels.push({ x: left + width / 2, y: middle + 3.5, text });
      }
      const target = computeTracks.get(bar.receiver);
      if (target && bar.end <= until) {
        arrows.push(`M${x(bar.end)},${middle}V${target.top + (target.top < track.top ? target.height : 0)}`);
      }
    }
  }
  return { paths, labels, arrows };
}

/** Returns the function that draws the panel again after a zoom. */
function drawTimelinePanel(section, result, x, zoom, inference) {
  const mostArrows = 80;
  const { lanes, makespan } = result.charts;
  const { tracks, height } = layOutLanes(lanes);
  const panel = addPanel(section, result.label, `${format.seconds(makespan / 1e9)} · ${timelineScope(result)}`);
  const svg = addChart(panel, fullWidth, height + timelineMargin.bottom, `Timeline of ${result.label}`);
  svg.attr("class", "timeline").call(zoom);
  const idle = add(svg, "path", "idle");
  const ticks = timeTicks(x.domain()[1]);
  const drawAxis = addAxis(svg, x, "bottom", height, height, (axis) => axis.ticks(10).tickFormat(ticks));
  const computeTracks = tracks.filter(({ kind }) => kind === "compute");
  for (const { lane, top, height } of computeTracks) {
    const name = format.shortened(lane.host, lane.gpus > 1 ? 10 : 13) + (lane.gpus > 1 ? ` +${lane.gpus - 1}` : "");
    add(svg, "text", { x: timelineMargin.left - 8, y: top + height / 2 + 4, "text-anchor": "end" }).text(name);
  }
  const arrowPath = add(svg, "path", { class: "line", stroke: "#1b2433", "stroke-width": 0.6, opacity: 0.6 });
  const barGroup = add(svg, "g", "bars");
  const labelGroup = svg.append("g");

  addTip(svg, (_, node) => {
    const [pointerX, pointerY] = d3.mouse(node);
    const track = tracks.find(({ top, height }) => pointerY >= top - 0.5 && pointerY <= top + height + 0.5);
    const within = (slack) =>
      track?.bars.find((bar) => x(bar.start) - slack <= pointerX && pointerX <= x(bar.end) + slack);
    const bar = within(0) ?? within(2);
    return bar && describeBar(bar, track, lanes, inference);
  });

  return () => {
    const { paths, labels, arrows } = timelineShapes(tracks, x);
    const [left, right] = x.range();
    const width = Math.max(0, Math.min(right, x(makespan / 1e9)) - left);
    drawAxis();
    idle.attr("d", computeTracks.map(({ top, height }) => rectangle(left, top, width, height)).join(""));
    arrowPath.attr("d", arrows.length <= mostArrows ? arrows.join("") : "");
    barGroup.text("");
    for (const [role, d] of paths) add(barGroup, "path", { d, fill: roleColours[role] });
    labelGroup.text("");
    for (const { text, ...place } of labels) add(labelGroup, "text", { class: "inside", ...place }).text(text);
  };
}

/** Says which GPUs the lanes stand for, and whether their bars were merged. */
function timelineScope(result) {
  const { lanes, replicas, distinct_workers: distinct } = result.charts;
  const parts = [planText(result)];
  if (replicas > 1) parts.push(`the last to finish of ${replicas} replicas`);
  if (lanes.length < distinct) parts.push(`${lanes.length} of ${distinct} lanes, evenly spaced`);
  const merged = lanes.some((lane) => trackNames.some((kind) => lane[kind].some((bar) => unpackBar(bar).merged > 1)));
  if (merged) parts.push("short bars are merged; --trace has them all");
  return parts.filter(Boolean).join(" · ");
}

function drawTimelines(results, inference) {
  const mostZoom = 1e5;
  const section = addSection(
    "timelines",
    "Timelines",
    `Thick bars are compute, numbered by ${inference ? "denoising step" : "microbatch"}; grey is idle. ` +
      "Thin bars are what that GPU sends. Drag to pan; double-click, pinch or Ctrl-scroll to zoom.",
  );
  const end = d3.max(results, (result) => result.charts.makespan) / 1e9;
  const [left, right] = [timelineMargin.left, fullWidth - timelineMargin.right];
  const x = linearScale([0, end], [left, right]);
  const zoom = d3.behavior.zoom().x(x).scaleExtent([1, mostZoom]);

  const controls = add(section, "div", "controls");
  const bars = results.flatMap(({ charts }) =>
    charts.lanes.flatMap((lane) => trackNames.flatMap((kind) => lane[kind])),
  );
  const used = new Set(bars.map((bar) => unpackBar(bar).role));
  const legend = data.roles.filter((role) => used.has(role)).map((role) => [role, roleColours[role]]);
  addLegend(controls, legend);
  const panels = results.map((result) => drawTimelinePanel(section, result, x, zoom, inference));

  const show = (scale, shift) => {
    zoom.scale(scale).translate([Math.min(left * (1 - scale), Math.max(right * (1 - scale), shift)), 0]);
    for (const draw of panels) draw();
  };
  const zoomBy = (factor) => {
    const scale = Math.max(1, Math.min(mostZoom, zoom.scale() * factor));
    const centre = (left + right) / 2;
    show(scale, centre - ((centre - zoom.translate()[0]) * scale) / zoom.scale());
  };
  zoom.on("zoom", () => show(zoom.scale(), zoom.translate()[0]));
  const addButton = (text, pressed) => controls.append("button").text(text).on("click", pressed);
  addButton("Zoom in", () => zoomBy(2)).attr("id", "zoom-in");
  addButton("Zoom out", () => zoomBy(0.5));
  addButton("Reset", () => show(1, 0));
  // A plain wheel keeps scrolling the page.
  section.node().addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);
  show(1, 0);
}
