// The lanes of one result's timeline.

const roleColours = {
  forward: "#2f6fd0",
  "approximate step": "#c2352b",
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
const trackNames = ["compute", "messages", "collectives", "to_host", "from_host"];
const copyWords = { to_host: "copied to host memory", from_host: "copied from host memory" };
const waitingRole = "waiting for a link";
const unitOfWork = data.inference ? "step" : "microbatch";

/** As the cuts call it. Images that are made side by side have GPUs of the same numbers. */
function gpuName({ device, replica }, { lanes }) {
  return `${lanes.some((lane) => lane.replica !== lanes[0].replica) ? `image ${replica}, ` : ""}GPU ${device}`;
}

function hostName({ host, gpus }) {
  return gpus > 1 ? `${host} +${gpus - 1}` : host;
}

/** Gives every lane a strip for each kind of bar that the result has. */
function layOutLanes({ lanes, approximate }) {
  const unpack = ([start, length, index, stage, microbatch, merged, bytes, receiver]) => {
    const inexact = data.roles[index] === "forward" && approximate.some(([a, b]) => a <= microbatch && microbatch <= b);
    const role = inexact ? "approximate step" : data.roles[index];
    return { start: start / 1e9, end: (start + length) / 1e9, role, stage, microbatch, merged, bytes, receiver };
  };
  const [thick, thin] = lanes.length > 16 ? [9, 2] : lanes.length > 8 ? [12, 3] : [16, 4];
  const tracks = [];
  let top = 2;
  for (const lane of lanes) {
    for (const kind of trackNames) {
      if (kind !== "compute" && lanes.every((other) => other[kind].length === 0)) continue;
      const height = kind === "compute" ? thick : thin;
      const waits = kind === "compute" ? lane.waiting.map((bar) => ({ ...unpack(bar), role: waitingRole })) : [];
      tracks.push({ lane, kind, top, height, bars: [...waits, ...lane[kind].map(unpack)].sort((a, b) => a.start - b.start) });
      top += height + 1;
    }
    top += 2;
  }
  return { tracks, height: top };
}

function describeBar(bar, track, result) {
  const receiver = result.lanes.find((lane) => lane.worker === bar.receiver);
  const what = [bar.role];
  if (bar.stage >= 0) what.push(`stage ${bar.stage}`);
  if (bar.microbatch >= 0) what.push(`${unitOfWork} ${bar.microbatch}`);
  const where = (lane) => `${gpuName(lane, result)} (${hostName(lane)})`;
  return [
    bar.merged > 1 ? `${bar.merged} merged; the longest is ${what.join(", ")}` : what.join(", "),
    receiver ? `${where(track.lane)} to ${where(receiver)}` : where(track.lane),
    `${format.seconds(bar.end - bar.start)}, from ${format.seconds(bar.start)}`,
    track.kind !== "compute" && `${format.bytes(bar.bytes)} ${copyWords[track.kind] ?? "sent"}`,
  ];
}

/** The visible bars as a path per role, the labels that fit, and a line from each message to its receiver. */
function timelineShapes(tracks, x, highlight, result) {
  const [from, until] = x.domain();
  const computeTracks = new Map(tracks.filter(({ kind }) => kind === "compute").map((t) => [t.lane.worker, t]));
  const shapes = { bright: new Map(), dimmed: new Map(), labels: [], arrows: [], stops: [] };
  for (const track of tracks) {
    for (const bar of track.bars) {
      if (bar.end < from || bar.start > until) continue;
      const left = x(Math.max(bar.start, from));
      const width = x(Math.min(bar.end, until)) - left;
      const drawn = width > 3 ? width - 0.7 : Math.max(width, 0.3);
      const bright = highlight === null || bar.microbatch === highlight;
      const paths = bright ? shapes.bright : shapes.dimmed;
      paths.set(bar.role, (paths.get(bar.role) ?? "") + rectangle(left, track.top, drawn, track.height));
      const middle = track.top + track.height / 2;
      shapes.stops.push({ x: left + width / 2, y: middle, width, track, bar, describe: () => describeBar(bar, track, result) });
      if (!bright) continue;
      const text = String(bar.microbatch);
      if (track.height >= 12 && bar.microbatch >= 0 && bar.merged === 1 && width > 6.5 * text.length + 3) {
        shapes.labels.push({ x: left + width / 2, y: middle + 3.5, text });
      }
      const target = computeTracks.get(bar.receiver);
      if (target && bar.end <= until) {
        shapes.arrows.push(`M${x(bar.end)},${middle}V${target.top + (target.top < track.top ? target.height : 0)}`);
      }
    }
  }
  return shapes;
}

/** Returns the fill. Each chart has its own, so that it can be saved alone. */
function addHatching(svg, id) {
  const pattern = add(svg.append("defs"), "pattern", { id, width: 4, height: 4, patternUnits: "userSpaceOnUse" });
  pattern.attr("patternTransform", "rotate(45)");
  add(pattern, "rect", { width: 4, height: 4, fill: "#fbe3c4" });
  add(pattern, "rect", { width: 1.5, height: 4, fill: "#d9822b" });
  return `url(#${id})`;
}

/** `view` has the times `from` and `until`, and the microbatch to `highlight`. */
function drawLanes(svg, frame, result, { tracks, height }, view) {
  const mostArrows = 80;
  const { left, right } = frame;
  const x = linearScale([view.from, view.until], [left, right]);
  const fills = { ...roleColours, [waitingRole]: addHatching(svg, `waiting-${data.results.indexOf(result)}`) };
  const ticks = timeTicks(view.end);
  const digits = ticks(x.ticks(5)[1] ?? view.until).length;
  addAxis(svg, x, "bottom", height, height, (axis) => axis.ticks((right - left) / (12 * digits + 30)).tickFormat(ticks));
  const computeTracks = tracks.filter(({ kind }) => kind === "compute");
  const idleWidth = Math.max(0, Math.min(right, x(result.makespan / 1e9)) - left);
  add(svg, "path", { class: "idle", d: computeTracks.map((t) => rectangle(left, t.top, idleWidth, t.height)).join("") });
  for (const { lane, top, height: thickness } of computeTracks) {
    const name = gpuName(lane, result);
    const host = shortened(hostName(lane), left - 34 - textWidth(name));
    addText(svg, host ? `${name} · ${host}` : name, left - 6, top + thickness / 2 + 4, "end", "lane");
  }
  const { bright, dimmed, labels, arrows, stops } = timelineShapes(tracks, x, view.highlight, result);
  if (arrows.length <= mostArrows) add(svg, "path", { class: "line ink", d: arrows.join(""), "stroke-width": 0.6, opacity: 0.6 });
  for (const [style, paths] of Object.entries({ dimmed, bright })) {
    const group = add(svg, "g", style);
    for (const [role, d] of paths) add(group, "path", { d, fill: fills[role], "data-role": role });
  }
  for (const { text, ...place } of labels) add(svg, "text", { class: "inside", ...place }).text(text);

  const used = new Set(tracks.flatMap(({ bars }) => bars.map(({ role }) => role)));
  const legend = Object.keys(fills).filter((role) => used.has(role)).map((role) => [role, { fill: fills[role] }]);
  const stopAt = ([atX, atY]) => {
    const inTrack = stops.filter(({ y, track }) => Math.abs(atY - y) <= track.height / 2 + 0.5);
    const within = (slack) => inTrack.find((stop) => Math.abs(atX - stop.x) <= stop.width / 2 + slack);
    return within(0) ?? within(2);
  };
  return {
    height: addAxisTitles(svg, { left, right, top: 0, bottom: height }, "Time", "GPU"),
    legend: [...legend, ["bubble", { class: "idle" }]],
    stops,
    stopAt,
  };
}
