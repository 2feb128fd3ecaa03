// The numbers of one row: all of them beside the chart, a few at the pointer.

function trafficText(counts, level) {
  const bytes = counts.bytes[level];
  if (!(bytes > 0)) return formatSi(bytes, "B");
  const parts = [formatSi(bytes, "B"), formatSi((1e9 * bytes) / counts.time, "B/s")];
  if (known(counts.x[level])) parts.push(`${formatNumber(10 ** counts.x[level])} FLOP/B`);
  return parts.join(", ");
}

function oldFacts(row) {
  if (!row.old) return [];
  return [
    ["Old time", `${formatTime(row.old.time)}, now ${formatChange(row.change)}`],
    ["Old rate", formatRate(row.old.y, row.kind)],
    [`Old ${LEVELS[mainLevel(row)]}`, trafficText(row.old, mainLevel(row))],
  ];
}

function factsOf(row) {
  const kind = settings.kinds[row.kind];
  const work = formatSi(row.now.operations, kind.unit);
  const bound = row.bound && `, ${row.bound} bound`;
  return [
    ["Not drawn", row.reason],
    ["From", row.origin],
    ["Range", row.nvtx],
    ["Total time", `${formatTime(row.total)} (${formatPercent(row.share)})`],
    ["Launches", `${formatCount(row.launches)} of ${formatTime(row.now.time)}`],
    ["Work", row.now.operations > 0 ? `${work}, ${kind.name}` : work],
    ["Rate", formatRate(row.now.y, row.kind)],
    ["Of its roof", formatPercent(row.percent) + bound],
    ["Own roof", known(row.ownRoof) && formatRate(row.ownRoof, row.kind)],
    ...LEVELS.map((name, level) => [name, trafficText(row.now, level)]),
    ...oldFacts(row),
    ["Grid, block", (row.grid || row.block) && `${row.grid || "-"}, ${row.block || "-"}`],
    ["Source", row.source],
    ["Flags", row.flags],
  ].filter(([, text]) => text && text !== "-");
}

const exactNumber = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

// Names and values in turn. A name is a text's index, and so is a value in brackets.
function readCells(cells, into = new Map()) {
  for (let at = 0; at < cells.length; at += 2) {
    const value = cells[at + 1];
    if (Array.isArray(value)) into.set(texts[cells[at]], texts[value[0]]);
    else into.set(texts[cells[at]], value === null ? "" : exactNumber.format(value));
  }
  return into;
}

function factList(facts, attributes) {
  const list = element("dl", "", attributes);
  for (const [name, text] of facts) if (text) list.append(element("dt", name), element("dd", text));
  return list;
}

function showDetails() {
  const row = state.hovered ?? state.selected;
  if (!row) return byId("details").replaceChildren();
  const { further, metrics, part, advice, command } = row.more;
  return byId("details").replaceChildren(
    element("h2", row.name),
    element("p", part && advice ? `(${part}) ${advice}` : advice),
    factList(factsOf(row)),
    factList(readCells(metrics), { class: "cells" }),
    element("p", row.kernel === row.name ? "" : row.kernel, { class: "code" }),
    element("p", command, { class: "code command" }),
    factList(readCells(further, readCells(state.panel.cells)), { class: "cells" }),
  );
}

function showTooltip(row, x, y) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !row;
  if (!row) return;
  const intensity = formatNumber(10 ** row.now.x[mainLevel(row)]);
  tooltip.textContent =
    `${row.name}\n${formatPercent(row.share)} of GPU time, ` +
    `${formatRate(row.now.y, row.kind)}, ${intensity} FLOP per ${LEVELS[mainLevel(row)]} byte`;
  tooltip.style.left = "0";
  const [width, height] = [tooltip.offsetWidth, tooltip.offsetHeight];
  tooltip.style.left = `${Math.max(0, Math.min(x + 16, view.right - width))}px`;
  tooltip.style.top = `${y + 18 + height > view.bottom ? y - 18 - height : y + 18}px`;
}
