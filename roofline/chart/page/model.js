// The run's rows, and which of them the switches let through.
// Coordinates are decimal logarithms: x of FLOPs per byte, y of GFLOP/s. NaN stands for unknown.

const LEVELS = ["DRAM", "L2", "L1"];
const { settings, panels, texts } = JSON.parse(byId("data").textContent);

const state = {
  panel: null,
  rows: [], // of the panel, longest total time first
  drawn: [], // those with a point on the roofline
  inStrip: [], // those without FLOPs, which have one in the strip
  listed: [], // those in the table, in its order
  levels: LEVELS.map((_, level) => Boolean(settings.levels & (1 << level))),
  kinds: settings.kinds.map(() => true),
  layers: { Labels: true, Arrows: true },
  query: "",
  module: "", // the path that is chosen in the tree
  reason: "", // lists only the rows that are not drawn for this reason
  selected: null,
  hovered: null,
  dark: false,
};

function readCounts([time, operations, bytes]) {
  const counts = { time: time ?? NaN, operations: operations ?? NaN };
  counts.bytes = bytes.map((value) => value ?? NaN);
  counts.x = counts.bytes.map((value) => Math.log10(counts.operations / value));
  counts.y = Math.log10(counts.operations / counts.time);
  return counts;
}

function readRow(cells, rank) {
  const [kind, absence, launches, total, percent, ownRoof, counts, old, ...rest] = cells;
  const [further, metrics, ...words] = rest;
  const [name, kernel, nvtx, grid, block, bound, source, flags, cautions, part, advice, command] =
    words.map((at) => texts[at]);
  const row = { rank, kind, absence, name, kernel, nvtx, grid, block, bound, source, flags };
  [row.origin, row.module] = words.slice(-2).map((at) => texts[at]);
  row.cautions = cautions;
  row.more = { further, metrics, part, advice, command };
  row.searched = [...words.slice(0, 3), ...words.slice(-2)];
  row.launches = launches ?? NaN;
  row.total = total || NaN;
  const hasShare = absence !== settings.gone && absence !== settings.startUp;
  row.share = hasShare ? (100 * row.total) / state.panel.time : NaN;
  row.percent = percent ?? NaN;
  row.ownRoof = ownRoof ?? NaN; // the y that it can reach, if the drawn roofs are not its own
  row.now = readCounts(counts);
  row.old = old && readCounts(old);
  row.change = old ? 100 * (row.now.time / row.old.time - 1) : NaN;
  row.levels = 0; // a bit for each level at which it has a point
  row.stripLevels = 0; // likewise in the strip
  row.reason = "";
  row.matches = true;
  return row;
}

function openPanel(index) {
  state.panel = panels[index].about;
  state.rows = panels[index].rows.map(readRow);
  state.hasOld = state.rows.some((row) => row.old);
  state.hasRanges = state.rows.some((row) => row.nvtx);
  state.hasOrigins = state.rows.some((row) => row.origin);
  state.selected = state.hovered = null;
}

const hasPoint = (row, level) => Boolean(row.levels & (1 << level));
const firstLevel = (row) => LEVELS.findIndex((_, level) => hasPoint(row, level));
const kindColour = (kind) => settings.kinds[kind][state.dark ? "dark" : "light"];
const formatRate = (y, kind) => formatSi(10 ** (y + 9), `${settings.kinds[kind].unit}/s`);

// The level whose traffic stands for a row.
function mainLevel(row) {
  const level = LEVELS.findIndex((_, at) => (row.levels | row.stripLevels) & (1 << at));
  return level >= 0 ? level : Math.max(0, state.levels.indexOf(true));
}

// The slowest level at which both runs have a point, or -1.
function arrowLevel(row) {
  if (!row.old || !state.layers.Arrows || !known(row.old.y)) return -1;
  return row.old.x.findIndex((x, level) => known(x) && hasPoint(row, level));
}

// Sets the levels at which a row has a point, or the reason that it has none.
function locate(row, chosen) {
  row.levels = row.stripLevels = 0;
  row.reason = settings.absences[row.absence];
  if (row.reason) return;
  let counted = false;
  for (let level = 0; level < LEVELS.length; level++) {
    const standsIn = level === 1 && state.levels[0] && !known(row.now.bytes[0]);
    if (!state.levels[level] && !standsIn) continue;
    counted = counted || known(row.now.bytes[level]);
    if (known(row.now.x[level]) && known(row.now.y)) row.levels |= 1 << level;
    if (row.now.operations === 0 && row.now.bytes[level] > 0) row.stripLevels |= 1 << level;
  }
  if (row.levels || row.stripLevels) return;
  row.reason = counted ? `No ${chosen} traffic` : `${chosen} traffic not counted`;
}

let lowerTexts = null;

// Start-up is listed only when it is asked for, by its button or by a search.
function isListed(row) {
  if (row.absence === settings.startUp) return Boolean(state.query.trim());
  return !row.levels || state.kinds[row.kind];
}

function applySwitches() {
  const chosen = LEVELS.filter((_, level) => state.levels[level]).join(" or ");
  const query = state.query.trim().toLowerCase();
  if (query && !lowerTexts) lowerTexts = texts.map((text) => text.toLowerCase());
  const found = query ? lowerTexts.map((text) => text.includes(query)) : null;
  state.reasons = new Map();
  for (const row of state.rows) {
    locate(row, chosen);
    row.matches = inModule(row, state.module) && (!found || row.searched.some((at) => found[at]));
    if (!row.reason) continue;
    const sum = state.reasons.get(row.reason) ?? { rows: 0, share: 0 };
    sum.rows++;
    sum.share += row.share || 0;
    state.reasons.set(row.reason, sum);
  }
  if (!state.reasons.has(state.reason)) state.reason = "";
  state.drawn = state.rows.filter((row) => row.levels && state.kinds[row.kind]);
  state.inStrip = state.rows.filter((row) => row.stripLevels);
  state.drawnLevels = state.drawn.reduce((levels, row) => levels | row.levels, 0);
  state.longest = state.rows.find((row) => row.levels || row.stripLevels)?.total;
  state.listed = state.rows.filter(
    (row) =>
      row.matches &&
      (state.reason ? row.reason === state.reason : isListed(row)),
  );
}

// The roofs to draw, each with the logarithm of its rate as its height.
function currentRoofs() {
  const pick = (rates, wanted) =>
    rates.flatMap((rate, index) =>
      rate && wanted(index) ? [{ index, height: Math.log10(rate) }] : [],
    );
  const levelShown = (level) =>
    state.drawnLevels ? state.drawnLevels & (1 << level) : state.levels[level];
  return {
    sloped: pick(state.panel.memory, levelShown),
    flat: pick(state.panel.work, (kind) => state.kinds[kind]),
  };
}
