// A timeline per result. All share one time axis, one zoom and one highlight.

/** Says which GPUs the lanes stand for, and whether their bars were merged. */
function timelineScope(result, { tracks }) {
  const { lanes, replicas, distinct_workers: distinct, approximate } = result;
  const parts = [format.seconds(result.makespan / 1e9), result.plan];
  if (replicas > 1) parts.push(`the last to finish of ${replicas} replicas`);
  if (approximate.length > 0) {
    const steps = approximate.map(([first, last]) => (first === last ? first : `${first}–${last}`));
    parts.push(`steps ${steps.join(", ")} are approximate, and change the image`);
  }
  if (lanes.length < distinct) parts.push(`${lanes.length} of ${distinct} lanes, evenly spaced`);
  if (tracks.some(({ bars }) => bars.some(({ merged }) => merged > 1)))
    parts.push("short bars are merged; --trace has them all");
  return parts.join(" · ");
}

/** What the timelines show, and the ways to change that. Each calls `changed`. */
function timelineView(results, changed) {
  const mostZoom = 1e5;
  const end = d3.max(results, ({ makespan }) => makespan) / 1e9;
  const view = { from: 0, until: end, end, highlight: null };
  const span = () => view.until - view.from;
  const show = (from, length) => {
    view.from = Math.max(0, Math.min(end - length, from));
    view.until = view.from + length;
    changed();
  };
  const zoomed = (factor) => Math.max(end / mostZoom, Math.min(end, span() / factor));
  return Object.assign(view, {
    reset: () => show(0, end),
    pan: (share) => show(view.from + share * span(), span()),
    /** The time at that share of the view stays where it is. */
    zoomAt: (factor, share) => show(view.from + share * (span() - zoomed(factor)), zoomed(factor)),
    /** Centres on what is in view of the result, which may end long before the others. */
    zoomOn: (factor, { makespan }) => {
      const until = view.from < makespan / 1e9 ? Math.min(view.until, makespan / 1e9) : view.until;
      show((view.from + until - zoomed(factor)) / 2, zoomed(factor));
    },
  });
}

function addTimelineGestures({ svg, stopAt }, result, view, frameOf, highlight) {
  const node = svg.node();
  const shareAt = () => {
    const { left, right } = frameOf(node.viewBox.baseVal.width);
    return (d3.mouse(node)[0] - left) / (right - left);
  };
  let drag = null;
  svg.on("pointerdown", () => {
    drag = { share: shareAt(), startX: d3.event.clientX, moved: false };
    node.setPointerCapture(d3.event.pointerId);
  });
  svg.on("pointermove", () => {
    if (!drag || !(drag.moved ||= Math.abs(d3.event.clientX - drag.startX) > 3)) return;
    const share = shareAt();
    view.pan(drag.share - share);
    drag.share = share;
  });
  svg.on("pointerup", () => {
    const microbatch = stopAt(d3.mouse(node))?.bar.microbatch ?? -1;
    if (drag && !drag.moved) highlight(microbatch < 0 || microbatch === view.highlight ? null : microbatch);
    drag = null;
  });
  svg.on("pointercancel", () => (drag = null));
  svg.on("dblclick", () => view.zoomAt(2, shareAt()));
  svg.on("wheel", () => {
    if (!d3.event.ctrlKey && !d3.event.metaKey) return; // A plain wheel keeps scrolling the page.
    d3.event.preventDefault();
    view.zoomAt(2 ** (-d3.event.deltaY / 200), shareAt());
  });
  const keys = {
    ArrowLeft: () => view.pan(-0.2),
    ArrowRight: () => view.pan(0.2),
    "+": () => view.zoomOn(2, result),
    "=": () => view.zoomOn(2, result),
    "-": () => view.zoomOn(0.5, result),
    0: view.reset,
  };
  svg.on("keydown.view", () => {
    if (!(d3.event.key in keys) || d3.event.ctrlKey || d3.event.metaKey || d3.event.altKey) return;
    d3.event.preventDefault();
    keys[d3.event.key]();
  });
}

function drawTimelines(results) {
  const section = addSection(
    "timelines",
    "Timelines",
    `Thick bars are compute, numbered by ${unitOfWork}, and thin bars are what that GPU sends. Grey is bubble, which ` +
      "no network would remove, and hatching is waiting for a link. Drag or use ← and → to pan, double-click or use " +
      `+ and − to zoom, and click a bar to follow its ${unitOfWork}. ↑ and ↓ go from bar to bar.`,
  );
  const panels = [];
  const redraw = () => panels.forEach((panel) => panel.redraw());
  const view = timelineView(results, redraw);
  const widest = (name) => d3.max(results, (result) => d3.max(result.lanes, (lane) => textWidth(name(lane, result))));
  const [ofGpu, ofHost] = [widest(gpuName), widest(hostName)];
  const frameOf = (width) => ({ left: 24 + ofGpu + (width < 600 ? 0 : Math.min(ofHost, 130) + 11), right: width - 22 });

  const controls = add(section, "div", "controls");
  const addButton = (text, pressed) => controls.append("button").text(text).on("click", pressed);
  addButton("Zoom in", () => view.zoomOn(2, results[0])).attr("id", "zoom-in");
  addButton("Zoom out", () => view.zoomOn(0.5, results[0]));
  addButton("Reset", view.reset);
  const field = add(controls.append("label").text(`Highlight ${unitOfWork}`), "input", { type: "number", min: 0 });
  const highlight = (microbatch) => {
    view.highlight = microbatch;
    field.property("value", microbatch ?? "");
    redraw();
  };
  field.on("input", () => highlight(field.property("value") === "" ? null : Number(field.property("value"))));

  for (const result of results) {
    const layout = layOutLanes(result);
    const panel = addPanel(section, result.name, timelineScope(result, layout));
    const draw = (svg, width) => drawLanes(svg, frameOf(width), result, layout, view);
    const figure = addFigure(panel, `Timeline of ${result.name}`, draw, { ArrowUp: -1, ArrowDown: 1 });
    figure.svg.attr("class", "timeline");
    addTimelineGestures(figure, result, view, frameOf, highlight);
    panels.push(figure);
  }
}
