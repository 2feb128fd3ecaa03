// The rows without FLOPs, on a linear axis of bandwidth under the roofline.

const NAMED_LANES = 3; // the other rows share one more
const LANE_HEIGHT = 17;

// Its points are in pixels, the longest-running first.
const strip = { points: [], left: 0, right: 0, high: 1 };

const bandwidth = (counts, level) => counts.bytes[level] / counts.time;
const stripX = (rate) => strip.left + (rate / strip.high) * (strip.right - strip.left);
const laneY = (lane) => (lane + 1.5) * LANE_HEIGHT;
const stripRadius = (row) => Math.min(radiusOf(row), 0.6 * LANE_HEIGHT);
const stripLevelsOf = (row) => [0, 1, 2].filter((level) => row.stripLevels & (1 << level));
const shareOfRows = (rows) => formatPercent(rows.reduce((sum, row) => sum + (row.share || 0), 0));
const formatBandwidth = (rate) => formatSi(1e9 * rate, "B/s");
const oldBandwidth = (row) =>
  row.old && state.layers.Arrows ? bandwidth(row.old, mainLevel(row)) : NaN;

function fitStrip(pen, rows, named, roofs, width) {
  const span = [0, 0];
  for (const { rate } of roofs) widen(span, rate);
  for (const row of named) widen(span, oldBandwidth(row));
  for (const row of rows)
    for (const level of stripLevelsOf(row)) widen(span, bandwidth(row.now, level));
  const names = Math.max(120, ...named.map((row) => pen.measureText(row.name).width));
  const left = Math.min(0.48 * width, names + 64);
  Object.assign(strip, { left, right: width - 76, high: 1.04 * span[1] });
  strip.points = rows.flatMap((row, at) =>
    stripLevelsOf(row).map((level) => ({
      row,
      level,
      x: stripX(bandwidth(row.now, level)),
      y: laneY(Math.min(at, named.length)),
    })),
  );
}

function nameLane(pen, lane, rows, name, colours) {
  Object.assign(pen, { fillStyle: colours.faint, textAlign: "right" });
  pen.fillText(shareOfRows(rows), 44, laneY(lane), 44);
  Object.assign(pen, { fillStyle: colours.ink, textAlign: "left" });
  pen.fillText(name, 52, laneY(lane), strip.left - 64);
}

function drawNamedLane(pen, row, lane, colours) {
  const [rate, y] = [bandwidth(row.now, mainLevel(row)), laneY(lane)];
  nameLane(pen, lane, [row], row.name, colours);
  pen.fillText(formatBandwidth(rate), strip.right + 8, y, 66);
  strokeLine(pen, strip.left, y, stripX(rate), y, colours.rule, 3);
  if (!known(oldBandwidth(row))) return;
  strokeLine(pen, stripX(oldBandwidth(row)), y, stripX(rate), y, colours.faint, 1.2);
  traceMarker(pen, 0, stripX(oldBandwidth(row)), y, 3);
  pen.fillStyle = colours.paper;
  pen.fill();
  pen.stroke();
}

// Under the lanes, each roof is named on a line of its own.
function drawStripRoofs(pen, roofs, bottom, colours) {
  Object.assign(pen, { strokeStyle: colours.edge, lineWidth: 1 });
  pen.strokeRect(strip.left, LANE_HEIGHT, strip.right - strip.left, bottom - LANE_HEIGHT);
  Object.assign(pen, { fillStyle: colours.ink, textAlign: "right" });
  roofs.forEach(({ level, rate }, at) => {
    const [x, y] = [stripX(rate), bottom + (at + 1) * LANE_HEIGHT];
    strokeLine(pen, x, LANE_HEIGHT, x, y, colours.ink, 1.7, DASHES[level]);
    pen.fillText(`${LEVELS[level]} ${formatBandwidth(rate)}`, x - 5, y - LANE_HEIGHT / 2);
  });
}

// The search picks its rows, so that any row can get a lane.
function drawStrip() {
  const rows = state.inStrip.filter((row) => row.matches);
  const box = byId("strip");
  box.hidden = !state.inStrip.length;
  strip.points = [];
  if (box.hidden) return;
  const levels = state.inStrip.reduce((all, row) => all | row.stripLevels, 0);
  const roofs = state.panel.memory.flatMap((rate, level) =>
    rate && levels & (1 << level) ? [{ level, rate }] : [],
  );
  const bottom = (1 + Math.min(state.inStrip.length, NAMED_LANES + 1)) * LANE_HEIGHT;
  box.style.height = `${bottom + roofs.length * LANE_HEIGHT + 2}px`;
  const [pen, colours] = [clearedPen(byId("lanes")), themeColours()];
  const named = rows.slice(0, rows.length > NAMED_LANES + 1 ? NAMED_LANES : rows.length);
  fitStrip(pen, rows, named, roofs, box.clientWidth);

  const heading =
    `Bandwidth of ${formatRows(rows.length)} without FLOPs (${shareOfRows(rows)} of GPU time)`;
  box.setAttribute("aria-label", heading);
  pen.fillStyle = colours.ink;
  pen.fillText(heading, 0, LANE_HEIGHT / 2, box.clientWidth);
  named.forEach((row, lane) => drawNamedLane(pen, row, lane, colours));
  const rest = rows.slice(named.length);
  if (rest.length)
    nameLane(pen, named.length, rest, `${formatCount(rest.length)} more rows`, colours);
  Object.assign(pen, { fillStyle: colours.faint, strokeStyle: colours.paper });
  Object.assign(pen, { lineWidth: 0.7, globalAlpha: 0.8 });
  strip.points.forEach(({ row, level, x, y }, at) => {
    if (at >= MOST_MARKERS) return pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    traceMarker(pen, level, x, y, stripRadius(row));
    pen.fill();
    return pen.stroke();
  });
  pen.globalAlpha = 1;
  drawStripRoofs(pen, roofs, bottom, colours);
}

function drawStripOverlay() {
  const pen = clearedPen(byId("lanes-overlay"));
  pen.strokeStyle = themeColours().ink;
  if (!state.selected?.stripLevels && !state.hovered?.stripLevels) return;
  for (const { row, level, x, y } of strip.points) {
    if (row !== state.selected && row !== state.hovered) continue;
    pen.lineWidth = row === state.selected ? 2.5 : 1.5;
    traceMarker(pen, level, x, y, stripRadius(row) + 2);
    pen.stroke();
  }
}

// The row whose point is nearest, in the lane at that pixel.
function stripRowAt(x, y) {
  let best = null;
  for (const point of strip.points) {
    if (Math.abs(point.y - y) > LANE_HEIGHT / 2) continue;
    if (!best || Math.abs(point.x - x) < Math.abs(best.x - x)) best = point;
  }
  return best?.row ?? null;
}
