// The charts of run, compare, tune and infer. The results come best first.

drawCosts("main");
if (data.results.length > 0) {
  if (data.results.length < data.simulated)
    addNote(d3.select("#ranking"), `The charts below show the first ${data.results.length} of these plans.`);
  for (const draw of [drawTimelines, drawModels, drawMemory, drawLinks]) draw(data.results);
}
startFigures();
