// Draws the chart. Hovering repaints only the overlay, so it costs the same for any run.

const FONT = '12px Helvetica, Arial, "Liberation Sans", sans-serif';
const DASHES = [[], [7, 3], [2, 3]];
const MOST_MARKERS = 1200; // further points in view are plain dots
const MOST_ARROWS = 500;

const isNarrow = () => byId("plot").clientWidth < 640;
const marginText = ({ name, text }) => (isNarrow() ? name : text);

function clearedPen(canvas) {
  const scale = window.devicePixelRatio;
  canvas.width = canvas.clientWidth * scale;
  canvas.height = canvas.clientHeight * scale;
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  return Object.assign(pen, { font: FONT, textBaseline: "middle" });
}

function themeColours() {
  const style = getComputedStyle(document.documentElement);
  const names = ["paper", "ink", "faint", "rule", "edge"];
  return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
}

function clipToFrame(pen) {
  pen.beginPath();
  pen.rect(view.left, view.top, view.right - view.left, view.bottom - view.top);
  pen.clip();
}

function strokeLine(pen, x0, y0, x1, y1, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
  pen.setLineDash([]);
}

function tracePolygon(pen, x, y, reach, corners, turn) {
  pen.beginPath();
  for (let corner = 0; corner < corners; corner++) {
    const angle = turn + (2 * Math.PI * corner) / corners;
    pen.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
  }
  pen.closePath();
}

// A circle, square or triangle by level, all of one area.
function traceMarker(pen, level, x, y, radius) {
  if (level === 1) return tracePolygon(pen, x, y, 1.253 * radius, 4, Math.PI / 4);
  if (level === 2) return tracePolygon(pen, x, y, 1.555 * radius, 3, -Math.PI / 2);
  pen.beginPath();
  return pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function drawAxes(pen, colours) {
  const { left, top, right, bottom } = view;
  Object.assign(pen, { fillStyle: colours.faint, textAlign: "center" });
  const xs = ticksOf(view.x, Math.max(2, (right - left) / 70));
  const room = Math.min(...xs.slice(1).map((x, at) => pixelX(x) - pixelX(xs[at])), 76) - 4;
  for (const x of xs) {
    strokeLine(pen, pixelX(x), top, pixelX(x), bottom, colours.rule, 1);
    pen.fillText(formatNumber(10 ** x), pixelX(x), bottom + 12, room);
  }
  pen.textAlign = "right";
  for (const y of ticksOf(view.y, Math.max(2, (bottom - top) / 32))) {
    strokeLine(pen, left, pixelY(y), right, pixelY(y), colours.rule, 1);
    pen.fillText(formatSi(10 ** (y + 9), ""), left - 5, pixelY(y), left - 22);
  }
  pen.strokeStyle = colours.edge;
  pen.strokeRect(left, top, right - left, bottom - top);

  const level = LEVELS.find((_, at) => state.drawnLevels === 1 << at);
  Object.assign(pen, { fillStyle: colours.ink, textAlign: "center" });
  const unit = level ? `FLOP per ${level} byte` : "FLOP per byte";
  pen.fillText(`Arithmetic intensity (${unit})`, (left + right) / 2, bottom + 30, right - left);
  pen.rotate(-Math.PI / 2);
  pen.fillText("Performance (FLOP/s)", -(top + bottom) / 2, 8);
  pen.rotate(Math.PI / 2);
}

function flatRoofNames({ index, height }) {
  const name = settings.kinds[index].roof;
  return { name, text: `${name} ${formatRate(height, index)}` };
}

// The roofs in pixels, cut to the view.
function roofLines(colours) {
  const { sloped, flat } = currentRoofs();
  const heights = sloped.map((roof) => roof.height);
  const top = Math.min(view.y[1], flat.length ? Math.max(...flat.map((r) => r.height)) : Infinity);
  const lines = sloped.map(({ index, height }) => {
    const [x0, x1] = [Math.max(view.x[0], view.y[0] - height), Math.min(view.x[1], top - height)];
    const text = `${LEVELS[index]} ${formatSi(10 ** (height + 9), "B/s")}`;
    const ends = [pixelX(x0), pixelY(x0 + height), pixelX(x1), pixelY(x1 + height)];
    return { ends, text, colour: colours.ink, dashes: DASHES[index] };
  });
  for (const { index, height } of flat) {
    const x0 = sloped.length ? Math.max(view.x[0], height - Math.max(...heights)) : view.x[0];
    const ends = [pixelX(x0), pixelY(height), view.right, pixelY(height)];
    const ridge = height - Math.min(...heights);
    lines.push({ ends, ...flatRoofNames({ index, height }), ridge, colour: kindColour(index) });
  }
  return lines.filter(({ ends }) => ends[0] < ends[2]);
}

// The flat roofs are named right of the frame, where no name can hide a point.
function nameFlatRoofs(pen, lines, colours) {
  const flat = lines.filter(({ ends, name }) => name && inFrame(view.right, ends[1]));
  flat.sort((a, b) => a.ends[1] - b.ends[1]);
  let y = -Infinity;
  flat.forEach((line, at) => {
    const { ends, colour } = line;
    const lowest = view.bottom - (flat.length - 1 - at) * LABEL_HEIGHT;
    y = Math.min(lowest, Math.max(ends[1], y + LABEL_HEIGHT));
    strokeLine(pen, view.right, ends[1], view.right + 10, y, colour, 1.5);
    Object.assign(pen, { fillStyle: colours.ink, textAlign: "left" });
    pen.fillText(marginText(line), view.right + 13, y);
  });
}

function labelRoofs(pen, lines, labels, colours) {
  // The lowest of several slopes is named from below, where no other can be mistaken for it.
  const slopes = lines.filter(({ name }) => !name);
  slopes.forEach(({ ends, text }, at) => labels.along(text, ends, at > 0 || slopes.length === 1));
  for (const { ends, colour, ridge } of lines) {
    if (!inFrame(pixelX(ridge), ends[1])) continue;
    tracePolygon(pen, pixelX(ridge), ends[1], 4.5, 4, 0);
    Object.assign(pen, { fillStyle: colours.paper, strokeStyle: colour, lineWidth: 1.5 });
    pen.fill();
    pen.stroke();
    labels.near(`ridge ${formatNumber(10 ** ridge)}`, pixelX(ridge), ends[1], 5, colours.faint);
  }
}

// Rows come longest first, so large markers hide no small ones. The rest of a crowd goes
// underneath, one dot to a cell: the picture has only so many pixels.
function drawPoints(pen, rows, colourOf, labels) {
  const dotted = new Uint8Array(labels.ink.length);
  const markers = [];
  for (const row of rows) {
    const y = pixelY(row.now.y);
    for (let level = 0; level < LEVELS.length; level++) {
      const x = pixelX(row.now.x[level]);
      if (!hasPoint(row, level) || !inFrame(x, y)) continue;
      if (markers.length < MOST_MARKERS) {
        markers.push({ row, level, x, y });
      } else if (!dotted[labels.cellAt(x, y)]) {
        dotted[labels.cellAt(x, y)] = 1;
        pen.fillStyle = colourOf(row);
        pen.fillRect(x - 1.5, y - 1.5, 3, 3);
        if (row.matches) labels.avoid(x, y, 0);
      }
    }
  }
  for (const { row, level, x, y } of markers) {
    pen.fillStyle = colourOf(row);
    traceMarker(pen, level, x, y, radiusOf(row));
    pen.fill();
    pen.stroke();
    if (row.matches) labels.avoid(x, y, radiusOf(row));
  }
}

function drawArrow(pen, row, colours) {
  const level = arrowLevel(row);
  if (level < 0) return;
  const [x, y] = [pixelX(row.old.x[level]), pixelY(row.old.y)];
  const [right, down] = [pixelX(row.now.x[level]) - x, pixelY(row.now.y) - y];
  const share = 1 - (radiusOf(row) + 5) / Math.hypot(right, down);
  if (share <= 0) return;
  strokeLine(pen, x, y, x + share * right, y + share * down, kindColour(row.kind), 1.2);
  tracePolygon(pen, x + share * right, y + share * down, 4, 3, Math.atan2(down, right));
  pen.fillStyle = kindColour(row.kind);
  pen.fill();
  traceMarker(pen, 0, x, y, 3);
  pen.fillStyle = colours.paper;
  pen.fill();
  pen.stroke();
}

function drawOwnRoof(pen, row, labels) {
  if (!known(row.ownRoof)) return;
  const [x, y] = [pixelX(row.now.x[firstLevel(row)]), pixelY(row.ownRoof)];
  strokeLine(pen, x, pixelY(row.now.y), x, y, kindColour(row.kind), 0.7);
  strokeLine(pen, x - 8, y, x + 8, y, kindColour(row.kind), 2);
  labels.avoid(x, y, 6);
}

function labelPoints(rows, labels) {
  const named = new Set();
  for (const row of rows) {
    if (named.size >= settings.labels) break;
    const [x, y] = [pixelX(row.now.x[firstLevel(row)]), pixelY(row.now.y)];
    if (!inFrame(x, y) || named.has(row.name)) continue;
    named.add(row.name);
    if (!labels.near(row.name, x, y, radiusOf(row))) continue;
    traceMarker(labels.pen, firstLevel(row), x, y, radiusOf(row));
    labels.pen.strokeStyle = labels.colours.ink;
    labels.pen.stroke();
  }
}

function drawPlot() {
  drawStrip(); // first, since its height sets the roofline's
  const canvas = byId("plot");
  const pen = clearedPen(canvas);
  const names = currentRoofs().flat.map((roof) => marginText(flatRoofNames(roof)));
  const margin = 16 + Math.max(20, ...names.map((name) => pen.measureText(name).width));
  view.right = Math.max(view.left + 50, canvas.clientWidth - margin);
  view.bottom = Math.max(view.top + 50, canvas.clientHeight - 40);
  const colours = themeColours();
  const labels = new Labels(pen, colours);
  drawAxes(pen, colours);
  const lines = roofLines(colours);
  nameFlatRoofs(pen, lines, colours);
  clipToFrame(pen);

  const matching = state.drawn.filter((row) => row.matches);
  const others = state.drawn.filter((row) => !row.matches);
  Object.assign(pen, { strokeStyle: colours.paper, lineWidth: 0.7, globalAlpha: 0.4 });
  drawPoints(pen, others, () => colours.edge, labels);
  pen.globalAlpha = 0.8;
  drawPoints(pen, matching, (row) => kindColour(row.kind), labels);
  pen.globalAlpha = 1;
  for (const { ends, colour, dashes } of lines) {
    strokeLine(pen, ...ends, colour, 1.7, dashes);
    labels.avoidLine(...ends);
  }
  for (const row of matching.slice(0, MOST_ARROWS)) drawArrow(pen, row, colours);
  for (const row of matching.slice(0, MOST_MARKERS)) drawOwnRoof(pen, row, labels);
  labelRoofs(pen, lines, labels, colours);
  if (state.layers.Labels) labelPoints(matching, labels);
  drawOverlay();
}

// Rings the selected and the hovered row, and joins a row's levels.
function drawOverlay() {
  drawStripOverlay();
  const pen = clearedPen(byId("overlay"));
  const colours = themeColours();
  clipToFrame(pen);
  for (const row of [state.selected, state.hovered]) {
    if (!row?.levels) continue;
    const y = pixelY(row.now.y);
    const xs = row.now.x.filter((_, level) => hasPoint(row, level)).map(pixelX);
    drawArrow(pen, row, colours);
    strokeLine(pen, Math.min(...xs), y, Math.max(...xs), y, colours.faint, 1);
    Object.assign(pen, { strokeStyle: colours.ink, fillStyle: kindColour(row.kind) });
    pen.lineWidth = row === state.selected ? 2.5 : 1.5;
    row.now.x.forEach((x, level) => {
      if (!hasPoint(row, level)) return;
      traceMarker(pen, level, pixelX(x), y, radiusOf(row));
      pen.fill();
      traceMarker(pen, level, pixelX(x), y, radiusOf(row) + 3);
      pen.stroke();
    });
  }
}
