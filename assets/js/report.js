/** Draws the figures of a saved report. It is written into that file, so it is not a module. */

for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(element.getAttribute("data-figure") ?? "");
  window.Plotly.newPlot(element, data, { ...layout, dragmode: false }, { displayModeBar: false, responsive: true });
}
