/** Draws a saved report's figures, and fits it to A4. It is written into that file, so it is not a module. */

for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(element.getAttribute("data-figure") ?? "");
  window.Plotly.newPlot(element, data, { ...layout, dragmode: false }, { displayModeBar: false, responsive: true });
}

const PAPER_WIDTH = 690;
const PAPER_HEIGHT = 1005;
const SMALLEST_SCALE = 0.7;

/** Scales the first page down for printing, if the user's own text would push the signatures onto a second sheet. */
function fitFirstPage() {
  const page = document.querySelector("header");
  if (!page) return;
  let scale = 1;
  for (; scale > SMALLEST_SCALE; scale -= 0.02) {
    page.style.width = `${PAPER_WIDTH / scale}px`;
    if (page.offsetHeight * scale <= PAPER_HEIGHT) break;
  }
  page.style.width = "";
  page.style.setProperty("--fit", scale.toFixed(2));
}

/** Scales down each table that is wider than the sheet. If that is not enough, its cells wrap, and at last its words. */
function fitTables() {
  for (const table of document.querySelectorAll("table")) {
    const box = table.parentElement;
    if (!box || table.closest("header")) continue;
    box.style.width = `${PAPER_WIDTH}px`;
    table.classList.toggle("wrapped", PAPER_WIDTH / table.offsetWidth < SMALLEST_SCALE);
    const scale = PAPER_WIDTH / table.offsetWidth;
    box.style.width = "";
    if (scale >= 1) continue;
    table.style.setProperty("zoom", String(Math.max(scale - 0.01, SMALLEST_SCALE)));
    table.classList.toggle("too-wide", scale < SMALLEST_SCALE);
  }
}

document.fonts.ready.then(() => {
  fitFirstPage();
  fitTables();
});
