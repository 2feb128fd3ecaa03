// Labels on the canvas. Each takes the first free place of those offered, or is left out.

const LABEL_HEIGHT = 15;
const INK_CELL = 4;

class Labels {
  constructor(pen, colours) {
    this.pen = pen;
    this.colours = colours;
    this.boxes = [];
    this.columns = Math.ceil(view.right / INK_CELL) + 1;
    this.ink = new Uint8Array(this.columns * (Math.ceil(view.bottom / INK_CELL) + 1));
  }

  cellAt(x, y) {
    return Math.floor(y / INK_CELL) * this.columns + Math.floor(x / INK_CELL);
  }

  // Notes a marker, which labels avoid where they can.
  avoid(x, y, radius) {
    if (!inFrame(x, y)) return;
    for (let down = -radius; down <= radius; down += INK_CELL)
      for (let right = -radius; right <= radius; right += INK_CELL)
        this.ink[this.cellAt(x + right, y + down)] = 1;
  }

  avoidLine(x0, y0, x1, y1) {
    const steps = Math.ceil(Math.hypot(x1 - x0, y1 - y0) / INK_CELL);
    for (let step = 0; step < steps; step++)
      this.avoid(x0 + ((x1 - x0) * step) / steps, y0 + ((y1 - y0) * step) / steps, 0);
  }

  isFree([left, top, right, bottom]) {
    if (!inFrame(left, top) || !inFrame(right, bottom)) return false;
    if (this.boxes.some(([l, t, r, b]) => left < r && l < right && top < b && t < bottom))
      return false;
    for (let y = top + 1; y < bottom; y += INK_CELL - 1)
      for (let x = left; x < right; x += INK_CELL) if (this.ink[this.cellAt(x, y)]) return false;
    return true;
  }

  write(text, x, y, angle, colour = this.colours.ink) {
    const { pen } = this;
    pen.save();
    Object.assign(pen, { textAlign: "center", lineWidth: 3, lineJoin: "round" });
    Object.assign(pen, { strokeStyle: this.colours.paper, fillStyle: colour });
    pen.translate(x, y);
    pen.rotate(angle);
    pen.strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
    pen.restore();
  }

  // `places` gives centres for a label of some half width. Says whether one was free.
  put(text, places, colour) {
    const half = this.pen.measureText(text).width / 2 + 3;
    for (const [x, y] of places(half)) {
      const box = [x - half, y - LABEL_HEIGHT / 2, x + half, y + LABEL_HEIGHT / 2];
      if (!this.isFree(box)) continue;
      this.boxes.push(box);
      this.write(text, x, y, 0, colour);
      return true;
    }
    return false;
  }

  // Along the start of a line. A roof's label must show, so it covers markers if it has to.
  along(text, [x0, y0, x1, y1], above) {
    const angle = Math.atan2(y1 - y0, x1 - x0);
    const [cos, sin, lift] = [Math.cos(angle), Math.sin(angle), above ? 9 : -10];
    const at = (distance) => [x0 + distance * cos + lift * sin, y0 + distance * sin - lift * cos];
    const [start, width] = [30, this.pen.measureText(text).width];
    this.write(text, ...at(start + width / 2), angle);
    for (let distance = start; distance < start + width + 6; distance += 6) {
      const [x, y] = at(distance);
      this.boxes.push([x - 7, y - 7, x + 7, y + 7]);
    }
  }

  // Beside a marker, with a leader line that crosses no other label. Says whether there was room.
  near(text, x, y, radius, colour) {
    const leaderIsFree = (toX, toY) =>
      !this.boxes.some(([left, top, right, bottom]) => {
        for (let share = 0; share <= 1; share += 0.04) {
          const [atX, atY] = [x + share * (toX - x), y + share * (toY - y)];
          if (atX > left && atX < right && atY > top && atY < bottom) return true;
        }
        return false;
      });
    let end = null;
    function* places(half) {
      for (const gap of [6, 14, 26, 42, 62, 86, 114, 146]) {
        for (let step = 0; step < 24; step++) {
          const angle = Math.PI * (1 + step / 12); // from the left, where the roof leaves room
          const [right, down] = [Math.cos(angle), Math.sin(angle)];
          end = [x + right * (radius + gap), y + down * (radius + gap)];
          const side = Math.max(-1, Math.min(1, 4 * right));
          if (leaderIsFree(...end))
            yield [end[0] + side * half, end[1] + (down * LABEL_HEIGHT) / 2];
        }
      }
    }
    if (!this.put(text, places, colour)) return false;
    const skip = radius / Math.hypot(end[0] - x, end[1] - y);
    const start = [x + (end[0] - x) * skip, y + (end[1] - y) * skip];
    strokeLine(this.pen, ...start, ...end, this.colours.faint, 0.7);
    this.avoidLine(...start, ...end);
    return true;
  }
}
