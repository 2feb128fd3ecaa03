// Ties the pointer and the keyboard to the chart and the table.

let plotRequested = false;

// Many events in one frame cost one drawing.
function requestPlot() {
  if (plotRequested) return;
  plotRequested = true;
  requestAnimationFrame(() => {
    plotRequested = false;
    drawPlot();
  });
}

function refresh({ fit = false } = {}) {
  applySwitches();
  if (fit) fitView();
  sortTable();
  showNotes();
  showDetails();
  requestPlot();
}

function hover(row) {
  if (row === state.hovered) return;
  state.hovered = row;
  showDetails();
  drawOverlay();
}

function select(row) {
  state.selected = row;
  state.hovered = null;
  if (row) {
    revealInTable(row);
    if (revealInView(row)) requestPlot();
  }
  drawTable();
  showDetails();
  drawOverlay();
}

function selectNext(rows, step) {
  const at = rows.indexOf(state.selected) + step;
  if (rows.length) select(rows[Math.max(0, Math.min(rows.length - 1, at))]);
}

function changeView(change) {
  change();
  showTooltip(null);
  requestPlot();
}

function showPanel(index) {
  openPanel(index);
  document.title = byId("heading").textContent = state.panel.heading;
  byId("steps").textContent = state.panel.steps;
  byId("steps").hidden = !state.panel.steps;
  buildModules();
  buildSwitches();
  buildTableHead();
  refresh({ fit: true });
  view.x = settings.x ?? view.x;
  view.y = settings.y ?? view.y;
}

function setTheme(dark) {
  state.dark = dark;
  document.documentElement.classList.toggle("dark", dark);
  byId("theme").setAttribute("aria-pressed", dark);
  buildSwitches();
  drawTable();
  requestPlot();
}

function listenToPointer(chart) {
  let drag = null;
  chart.onpointerdown = (event) => {
    if (event.button !== 0) return;
    drag = { x: event.clientX, y: event.clientY, moved: false };
    chart.setPointerCapture(event.pointerId);
  };
  chart.onpointermove = ({ clientX, clientY, offsetX, offsetY }) => {
    if (!drag) {
      hover(rowAt(offsetX, offsetY));
      showTooltip(state.hovered, offsetX, offsetY);
    } else if (drag.moved || Math.hypot(clientX - drag.x, clientY - drag.y) > 4) {
      changeView(() => panView(drag.x - clientX, clientY - drag.y));
      drag = { x: clientX, y: clientY, moved: true };
    }
  };
  chart.onpointerup = (event) => {
    if (drag && !drag.moved) select(rowAt(event.offsetX, event.offsetY));
    drag = null;
  };
  chart.onpointercancel = () => (drag = null);
  chart.onpointerleave = byId("strip").onpointerleave = byId("body").onpointerleave = () => {
    hover(null);
    showTooltip(null);
  };
  chart.ondblclick = () => changeView(fitView);
  const zoomAtPointer = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const shareX = shareOf([view.left, view.right], event.offsetX);
    const shareY = shareOf([view.bottom, view.top], event.offsetY);
    changeView(() => zoomView(Math.exp(-pixels / 400), shareX, shareY));
  };
  chart.addEventListener("wheel", zoomAtPointer, { passive: false });
}

function listenToKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const typing = event.target === byId("search") && event.key !== "Escape";
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function search(query) {
  state.query = byId("search").value = query;
  refresh();
}

function listen() {
  const zoom = (factor) => () => changeView(() => zoomView(factor));
  const pan = (right, up) => () => changeView(() => panView(right, up));
  const stepRows = (step) => () => selectNext(state.listed, step);
  const points = () => [...state.drawn, ...state.inStrip].filter((row) => row.matches);
  const stepPoints = (step) => () => selectNext(points(), step);
  const fit = () => changeView(fitView);
  listenToPointer(byId("chart"));
  byId("strip").onpointermove = (event) => hover(stripRowAt(event.offsetX, event.offsetY));
  byId("strip").onclick = (event) => select(stripRowAt(event.offsetX, event.offsetY));
  listenToKeys(byId("chart"), {
    ArrowLeft: pan(-60, 0),
    ArrowRight: pan(60, 0),
    ArrowUp: pan(0, 60),
    ArrowDown: pan(0, -60),
    "+": zoom(1.5),
    "=": zoom(1.5),
    "-": zoom(1 / 1.5),
    0: fit,
    n: stepPoints(1),
    p: stepPoints(-1),
  });
  listenToKeys(byId("table"), {
    ArrowDown: stepRows(1),
    ArrowUp: stepRows(-1),
    PageDown: stepRows(10),
    PageUp: stepRows(-10),
    Home: stepRows(-Infinity),
    End: stepRows(Infinity),
  });
  listenToKeys(document, {
    "/": () => byId("search").focus(),
    Escape: () => (state.selected ? select(null) : search("")),
  });
  byId("search").oninput = (event) => search(event.target.value);
  byId("zoom-in").onclick = zoom(1.5);
  byId("zoom-out").onclick = zoom(1 / 1.5);
  byId("zoom-fit").onclick = fit;
  byId("theme").onclick = () => setTheme(!state.dark);
  byId("gpu").onchange = (event) => showPanel(event.target.selectedIndex);
  byId("table").onscroll = drawTable;
  new ResizeObserver(requestPlot).observe(byId("chart"));
  new ResizeObserver(drawTable).observe(byId("table"));
}

byId("gpu").append(...panels.map(({ about }) => element("option", about.heading)));
byId("gpu").hidden = panels.length < 2;
showPanel(0);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.onchange = () => setTheme(darkScheme.matches);
setTheme(darkScheme.matches);
listen();
