// The switches above the chart and the notes below it.

const LEVEL_MARKS = ["\u25cf", "\u25a0", "\u25b2"];

function toggle(text, pressed, onChange) {
  const button = element("button", text, { "aria-pressed": pressed });
  button.onclick = () => {
    const next = button.getAttribute("aria-pressed") !== "true";
    if (onChange(next) !== false) button.setAttribute("aria-pressed", next);
  };
  return button;
}

function levelToggle(name, level) {
  return toggle(`${LEVEL_MARKS[level]} ${name}`, state.levels[level], (on) => {
    if (!on && state.levels.filter(Boolean).length === 1) return false; // one level stays
    state.levels[level] = on;
    return refresh({ fit: true });
  });
}

function kindToggle(kind) {
  const button = toggle(settings.kinds[kind].name, state.kinds[kind], (on) => {
    state.kinds[kind] = on;
    refresh();
  });
  button.prepend(swatch(kind));
  return button;
}

function layerToggle(name) {
  return toggle(name, state.layers[name], (on) => {
    state.layers[name] = on;
    requestPlot();
  });
}

function buildSwitches() {
  const counted = (level) =>
    state.levels[level] || state.rows.some((row) => known(row.now.bytes[level]));
  byId("levels").replaceChildren(...LEVELS.map(levelToggle).filter((_, level) => counted(level)));
  const working = state.rows.filter((row) => !row.absence && row.now.operations > 0);
  const kinds = new Set(working.map((row) => row.kind));
  byId("kinds").replaceChildren(...[...kinds].sort((a, b) => a - b).map(kindToggle));
  const layers = state.hasOld ? ["Labels", "Arrows"] : ["Labels"];
  byId("layers").replaceChildren(...layers.map(layerToggle));
}

function reasonToggle([reason, { rows, share }]) {
  const text = `${reason}: ${formatRows(rows)}${share ? `, ${formatPercent(share)}` : ""}`;
  const button = toggle(text, state.reason === reason, (on) => {
    state.reason = on ? reason : "";
    refresh();
    // The buttons are made anew, and the keyboard should keep its place.
    [...byId("absences").children].find((other) => other.textContent === text).focus();
  });
  button.title = "List only these in the table";
  return button;
}

function showNotes() {
  const { time, ceilings, cautions } = state.panel;
  const narrowed = state.query.trim() || state.module;
  const matches = narrowed ? `; ${formatCount(state.listed.length)} found` : "";
  const drawn = state.drawn.length + state.inStrip.length;
  byId("summary").textContent =
    `${formatCount(drawn)} of ${formatRows(state.rows.length)} drawn, ` +
    `${formatTime(time || NaN)} of GPU time in ${settings.byStep ? "the steps" : "all"}, ` +
    `${ceilings}${matches}`;
  const reasons = [...state.reasons].map(reasonToggle);
  byId("absences").replaceChildren(...(reasons.length ? ["Not drawn:", ...reasons] : []));
  byId("cautions").textContent = cautions;
}
