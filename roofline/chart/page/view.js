// The part of the plane that the chart shows, and where that is in pixels.

const view = { x: [0, 1], y: [0, 1], left: 58, top: 6, right: 100, bottom: 100 };

const shareOf = ([low, high], value) => (value - low) / (high - low);
const pixelX = (x) => view.left + shareOf(view.x, x) * (view.right - view.left);
const pixelY = (y) => view.bottom - shareOf(view.y, y) * (view.bottom - view.top);
const inFrame = (x, y) => x >= view.left && x <= view.right && y >= view.top && y <= view.bottom;
const radiusOf = (row) => Math.max(2.5, 14 * Math.sqrt(row.total / state.longest) || 0);

function widen(span, value) {
  if (!known(value)) return;
  if (value < span[0]) span[0] = value;
  if (value > span[1]) span[1] = value;
}

function padded([low, high]) {
  if (low > high) return [-1, 2];
  const half = 0.58 * Math.max(high - low, 2);
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

// Shows every point and every ridge.
function fitView() {
  const x = [Infinity, -Infinity];
  const y = [Infinity, -Infinity];
  for (const row of state.drawn) {
    widen(y, row.now.y);
    widen(y, row.ownRoof);
    row.now.x.forEach((value, level) => hasPoint(row, level) && widen(x, value));
    if (arrowLevel(row) < 0) continue;
    widen(x, row.old.x[arrowLevel(row)]);
    widen(y, row.old.y);
  }
  const { sloped, flat } = currentRoofs();
  for (const { height } of flat) {
    widen(y, height);
    for (const slope of sloped) [-1, 1].forEach((side) => widen(x, height - slope.height + side));
  }
  view.x = padded(x);
  view.y = padded(y);
}

// Keeps in place the point at these shares of the two axes.
function zoomView(factor, shareX = 0.5, shareY = 0.5) {
  const lengths = [view.x, view.y].map(([low, high]) => (high - low) / factor);
  if (factor > 1 ? Math.min(...lengths) < 0.02 : Math.max(...lengths) > 60) return;
  const zoomed = ([low, high], share, length) => {
    const start = low + share * (high - low - length);
    return [start, start + length];
  };
  view.x = zoomed(view.x, shareX, lengths[0]);
  view.y = zoomed(view.y, shareY, lengths[1]);
}

function panView(pixelsRight, pixelsUp) {
  const moved = ([low, high], share) => [low, high].map((end) => end + share * (high - low));
  view.x = moved(view.x, pixelsRight / (view.right - view.left));
  view.y = moved(view.y, pixelsUp / (view.bottom - view.top));
}

// Pans to a row's point if it is out of sight, and says whether it did.
function revealInView(row) {
  if (!row.levels) return false;
  const x = pixelX(row.now.x[firstLevel(row)]);
  const y = pixelY(row.now.y);
  if (inFrame(x, y)) return false;
  panView(x - (view.left + view.right) / 2, (view.top + view.bottom) / 2 - y);
  return true;
}

// The row whose marker's centre is nearest, among those at or beside the pixel.
function rowAt(x, y) {
  let best = null;
  let nearest = Infinity;
  if (!inFrame(x, y)) return null;
  for (const row of state.drawn) {
    const down = pixelY(row.now.y) - y;
    if (!row.matches || Math.abs(down) > 20) continue;
    for (let level = 0; level < LEVELS.length; level++) {
      if (!hasPoint(row, level)) continue;
      const distance = Math.hypot(pixelX(row.now.x[level]) - x, down);
      if (distance < nearest && distance <= radiusOf(row) + 5) [best, nearest] = [row, distance];
    }
  }
  return best;
}

// Coordinates to number along an axis: decades, or round values between them when zoomed in.
function ticksOf([low, high], most) {
  const ticks = [];
  if (high - low < 0.9) {
    const step = 10 ** Math.floor(Math.log10((10 ** high - 10 ** low) / 2));
    const first = Math.ceil(10 ** low / step);
    const count = Math.floor(10 ** high / step) - first + 1;
    const stride = Math.ceil((1.5 * count) / most);
    for (let at = 0; at < count; at += stride) ticks.push(Math.log10((first + at) * step));
    return ticks;
  }
  const step = Math.ceil((high - low) / most);
  const digits = high - low < most / 3.5 ? [1, 2, 5] : [1];
  for (let decade = Math.floor(low / step) * step; decade <= high; decade += step)
    ticks.push(...digits.map((digit) => decade + Math.log10(digit)));
  return ticks.filter((tick) => tick >= low && tick <= high);
}
