// The charts of a sweep. They stand above its ranking, which may be long.

drawCosts("#leading-charts");
drawBandwidth();
if (data.kind !== "offers" || variedAxes.length > 1) drawHeatMap();
startFigures();
