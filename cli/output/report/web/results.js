// The page of run, compare, tune and infer. The results come best first.

const speed = (result) => result.samples_per_second ?? 1 / result.latency_seconds;

/** Gives the results that fit their `place`, and marks those that share one. */
function assignPlaces(results) {
  const fitting = results.filter((result) => result.status === "ok");
  let leader = 0;
  fitting.forEach((result, index) => {
    if (speed(fitting[leader]) / speed(result) >= 1 + result.tie_margin) leader = index;
    result.place = result.rank ?? leader + 1;
  });
  fitting.forEach((result, index) => {
    const neighbours = [fitting[index - 1], fitting[index + 1]];
    result.tied = Boolean(result.tie) || neighbours.some((other) => other?.place === result.place);
  });
  return fitting;
}

function headlineCards(results, fitting, inference) {
  const best = fitting[0] ?? results.find((result) => result.peak_memory_bytes != null);
  if (!best) return [["Answer", "Nothing can run", "The table gives the reasons"]];
  const seconds = inference ? best.latency_seconds : best.iteration_seconds;
  const caption =
    fitting.length === 0 ? "Nothing fits; shown is" : results.length > 1 ? "Fastest that fits" : "Strategy";
  const cards = [[caption, format.shortened(best.name, 40), planText(best)]];
  if (inference) {
    const exactness = best.approximate_steps > 0 ? format.counted(best.approximate_steps, "approximate step") : "exact";
    cards.push(["Latency", format.seconds(seconds), `${format.times(best.speedup)} as fast as one GPU; ${exactness}`]);
  } else {
    cards.push(["Throughput", `${format.number(speed(best))} samples/s`, `${format.seconds(seconds)} per iteration`]);
  }
  const range = best.latency_seconds_range ?? best.iteration_seconds_range;
  cards.push(["Likely range", format.range(range), "of four real runs in five"]);
  const rival = fitting.find((result) => result.strategy !== best.strategy) ?? fitting[1];
  if (rival) {
    const tie = rival.place === best.place ? ", which is a tie" : "";
    cards.push(["Lead", format.times(speed(best) / speed(rival)), `over ${format.shortened(rival.name, 40)}${tie}`]);
  }
  const waiting = format.percent(best.exposed_communication_seconds / seconds);
  const computing = format.percent(best.compute_seconds / seconds);
  cards.push(["GPUs computing", computing, `of the time; ${waiting} is lost to links`]);
  const usable = best.charts ? `of ${format.memory(best.charts.memory[0].usable)} usable` : "";
  cards.push(["Peak memory", format.memory(best.peak_memory_bytes), usable]);
  return cards;
}

function drawResultsHeader(results, fitting, inference) {
  const distinct = (read) => [...new Set(results.map(read).filter((value) => value != null))];
  const subjects = distinct((result) => result.subject);
  const batches = distinct((result) => result.settings.global_batch);
  const steps = distinct((result) => result.settings.steps);
  const workloads = distinct(({ settings }) => settings.workload).join(", ");
  const clusters = distinct((result) => result.cluster);
  const described = clusters.length > 1 ? [format.counted(clusters.length, "cluster")] : clusters;
  const platforms = [...distinct(({ settings }) => settings.platform), ...described].join(", ");
  const facts = [
    `${format.counted(results.length, "plan")}, of which ${fitting.length} ${fitting.length === 1 ? "fits" : "fit"}`,
  ];
  if (batches.length === 1) facts.push(`global batch ${batches[0]}`);
  if (steps.length === 1) facts.push(format.counted(steps[0], "denoising step"));
  if (subjects.length > 1 || batches.length > 1)
    facts.push("the rows differ in their workload, GPUs, links or global batch");
  const title = subjects.length === 1 ? subjects[0] : [workloads, platforms].filter(Boolean).join(" on ") || "Results";
  const cards = headlineCards(results, fitting, inference);
  drawHeader(inference ? "inference" : "training", title, facts.join(" · "), cards);
}

function drawResultsPage({ results }) {
  const inference = results.some((result) => "latency_seconds" in result);
  // The label of a searched plan spells out its settings, which the page shows beside the name.
  const searchedOptions = /:(pp|dp|tp|cp|ring|microbatch-size|layout|recompute)=[^:]*/g;
  for (const result of results)
    result.name = "rank" in result ? result.label.replace(searchedOptions, "") : result.label;
  drawResultsHeader(results, assignPlaces(results), inference);
  drawRanking(results, inference);
  drawAssumptions();
  const charted = results.filter((result) => result.charts);
  if (charted.length === 0) return;
  if (charted.length < results.filter((result) => result.peak_memory_bytes != null).length) {
    addNote(d3.select("#ranking"), `The charts below show ${charted.length} of these plans.`);
  }
  drawTimelines(charted, inference);
  drawModels(charted);
  drawMemory(charted);
  drawLinks(charted);
}

drawResultsPage(data);
document.body.dataset.drawn = "true";
