// The table. Only the rows in sight exist as elements.

const ROW_HEIGHT = 26; // as in page.css

// A column with a `format` holds numbers.
const COLUMNS = [
  { title: "Name", width: "minmax(260px, 3fr)", value: (row) => row.name },
  { title: "From", width: "minmax(200px, 3fr)", value: (row) => row.origin },
  { title: "Range", width: "minmax(70px, 1fr)", value: (row) => row.nvtx },
  { title: "Share", width: "76px", value: (row) => row.share, format: formatPercent },
  { title: "Launches", width: "92px", value: (row) => row.launches, format: formatCount },
  { title: "Time", width: "76px", value: (row) => row.now.time, format: formatTime },
  { title: "Change", width: "82px", value: (row) => row.change, format: formatChange },
  {
    title: "FLOP/B",
    width: "82px",
    value: (row) => row.now.operations / row.now.bytes[mainLevel(row)],
    format: formatNumber,
  },
  {
    title: "FLOP/s",
    width: "80px",
    value: (row) => (1e9 * row.now.operations) / row.now.time,
    format: (value) => formatSi(value, ""),
  },
  { title: "Of roof", width: "80px", value: (row) => row.percent, format: formatPercent },
  { title: "Bound", width: "76px", value: (row) => row.bound },
  {
    title: "Precision",
    width: "124px",
    value: (row) => (row.now.operations > 0 ? settings.kinds[row.kind].name : ""),
  },
  { title: "Note", width: "minmax(90px, 1fr)", value: (row) => row.reason || row.cautions },
];

const BY_SHARE = COLUMNS.find(({ title }) => title === "Share");
const sorting = { column: BY_SHARE, descending: true };

function shownColumns() {
  const wanted = { Change: state.hasOld, From: state.hasOrigins, Range: state.hasRanges };
  return COLUMNS.filter(({ title }) => wanted[title] ?? true);
}

// Rows with no value come last in either direction.
function sortTable() {
  const { column, descending } = sorting;
  const keys = new Array(state.rows.length);
  const [filled, blank] = [[], []];
  for (const row of state.listed) {
    const key = (keys[row.rank] = column.value(row));
    ((column.format ? known(key) : key) ? filled : blank).push(row);
  }
  const sign = descending ? -1 : 1;
  filled.sort((a, b) => {
    const [first, second] = [keys[a.rank], keys[b.rank]];
    return first === second ? a.rank - b.rank : first < second ? -sign : sign;
  });
  state.listed = filled.concat(blank);
  shownColumns().forEach((shown, at) => {
    const order = descending ? "descending" : "ascending";
    byId("head").children[at].setAttribute("aria-sort", shown === column ? order : "none");
  });
  byId("body").style.height = `${state.listed.length * ROW_HEIGHT}px`;
  byId("table").setAttribute("aria-rowcount", state.listed.length + 1);
  byId("table").scrollTop = 0;
  drawTable();
}

function buildTableHead() {
  const columns = shownColumns();
  byId("table").style.setProperty("--columns", columns.map(({ width }) => width).join(" "));
  if (!columns.includes(sorting.column)) sorting.column = BY_SHARE;
  const cells = columns.map((column) => {
    const cell = element("div", "", { role: "columnheader", class: column.format ? "number" : "" });
    cell.appendChild(element("button", column.title)).onclick = () => {
      sorting.descending = sorting.column === column ? !sorting.descending : Boolean(column.format);
      sorting.column = column;
      sortTable();
    };
    return cell;
  });
  byId("head").replaceChildren(...cells);
}

function swatch(kind) {
  const dot = element("span", "", { class: "swatch" });
  dot.style.background = kindColour(kind);
  return dot;
}

function tableRow(row, at) {
  const line = element("div", "", {
    id: `row-${row.rank}`,
    role: "row",
    "aria-rowindex": at + 2,
    "aria-selected": row === state.selected,
  });
  line.style.top = `${at * ROW_HEIGHT}px`;
  for (const { value, format } of shownColumns()) {
    const text = format ? format(value(row)) : value(row);
    const attributes = format ? { class: "number" } : { title: text };
    line.append(element("div", text, { role: "gridcell", ...attributes }));
  }
  const dot = swatch(row.kind);
  dot.style.visibility = row.levels || row.stripLevels ? "visible" : "hidden";
  line.firstChild.prepend(dot);
  line.onclick = () => select(row);
  line.onpointermove = () => hover(row);
  return line;
}

function drawTable() {
  const table = byId("table");
  const first = Math.max(0, Math.floor(table.scrollTop / ROW_HEIGHT) - 5);
  const rows = state.listed.slice(first, first + Math.ceil(table.clientHeight / ROW_HEIGHT) + 10);
  byId("body").replaceChildren(...rows.map((row, at) => tableRow(row, first + at)));
  if (rows.includes(state.selected))
    table.setAttribute("aria-activedescendant", `row-${state.selected.rank}`);
  else table.removeAttribute("aria-activedescendant");
}

function revealInTable(row) {
  const table = byId("table");
  const top = state.listed.indexOf(row) * ROW_HEIGHT;
  const lowest = top + 2 * ROW_HEIGHT - table.clientHeight;
  if (top >= 0) table.scrollTop = Math.min(top, Math.max(table.scrollTop, lowest));
}
