// What the map shows for a rule: a tally of events for each mark, and the features that meet each side.
// Coordinates are Web Mercator metres from the scene's south-west corner, so that a canvas keeps them exact.

const CLASSES = ["both", "conditions", "prediction", "neither"];
const EARTH_RADIUS = 6378137;
const SMALLEST_CELL = 10;  // pixels

function coordinates(steps, { step, box }) {
  const half = steps.length / 2;
  return [steps.subarray(0, half), steps.subarray(half)]
    .map((axis, i) => runningTotals(axis).map(value => value * step - box[i]));
}

function readShapes({ dimensions, paths, vertices, steps }, scene) {
  const [x, y] = coordinates(steps, scene);
  let line = 0, vertex = 0;
  return Array.from(dimensions, (dimension, index) => {
    const path = new Path2D(), box = [Infinity, Infinity, -Infinity, -Infinity], lines = [];
    for (const last = line + paths[index]; line < last; line++) {
      const first = vertex;
      path.moveTo(x[first], y[first]);
      for (; vertex < first + vertices[line]; vertex++) {
        // A point is a very short line, which round caps draw as a dot.
        path.lineTo(x[vertex] + (dimension ? 0 : 0.05), y[vertex]);
        extend(box, x[vertex], y[vertex]);
      }
      lines.push([first, vertex]);
    }
    return { index, dimension, path, box, lines, x, y };
  });
}

function extend(box, x, y) {
  box[0] = Math.min(box[0], x);
  box[1] = Math.min(box[1], y);
  box[2] = Math.max(box[2], x);
  box[3] = Math.max(box[3], y);
}

function overlaps(box, other, margin) {
  return box[0] - margin <= other[2] && box[2] + margin >= other[0] &&
    box[1] - margin <= other[3] && box[3] + margin >= other[1];
}

// For each row, how many of the lists hold it.
function hits(lists, length) {
  const counts = new Uint8Array(length);
  for (const list of lists) for (let i = 0; i < list.length; i++) counts[list[i]]++;
  return counts;
}

class Scene {
  constructor(scene) {
    Object.assign(this, scene);
    if (scene.kind === "shapes") {
      this.shapes = readShapes(scene.marks, scene);
      this.x = this.shapes.map(({ box }) => (box[0] + box[2]) / 2);
      this.y = this.shapes.map(({ box }) => (box[1] + box[3]) / 2);
    } else {
      [this.x, this.y] = coordinates(scene.marks, scene);
    }
    if (!scene.smallest) {
      this.holders = holderLists(scene.holders);
      this.ends = runningTotals(scene.sizes);
    }
    this.layers = scene.layers.map(layer =>
      ({ ...layer, shapes: readShapes(layer.shapes, scene), holders: holderLists(layer.holders) }));
  }

  // Metres of the plane per metre of ground.
  stretch(y) {
    return Math.cosh((y + this.box[1]) / EARTH_RADIUS);
  }

  // For each class, the events at each mark. A published page knows only the lower end of a range.
  tally(row, conditions, predictions) {
    const marks = this.x.length, tally = CLASSES.map(() => new Float64Array(marks));
    if (this.smallest) {
      this.levels[row]?.forEach((level, slot) => {
        tally[Math.floor(slot / marks)][slot % marks] = level && this.smallest * 2 ** (level - 1);
      });
      return tally;
    }
    const [met, predicted] = [conditions, predictions]
      .map(side => hits(side.map(item => this.holders[item]), this.weights.length));
    const [wantMet, wantPredicted] = [conditions.length || -1, predictions.length || -1];
    for (let mark = 0, event = 0; mark < marks; mark++) {
      for (; event < this.ends[mark]; event++) {
        const kind = 3 - 2 * (met[event] === wantMet) - (predicted[event] === wantPredicted);
        tally[kind][mark] += this.weights[event];
      }
    }
    return tally;
  }

  // The marks to draw at a scale. Cells too small to be seen are merged into larger squares.
  marksAt(scale, tally) {
    const { x, y } = this, factor = Math.ceil(SMALLEST_CELL / (this.side * scale));
    if (!this.side || this.smallest || factor === 1) return { x, y, side: this.side, tally };
    const merged = { x: [], y: [], side: this.side * factor, tally: CLASSES.map(() => []) }, places = new Map();
    for (let mark = 0; mark < x.length; mark++) {
      const [column, row] = [x, y].map(axis => Math.floor(Math.round((axis[mark] - axis[0]) / this.side) / factor));
      const key = column * 2 ** 24 + row;
      if (!places.has(key)) {
        places.set(key, places.size);
        merged.x.push(x[0] + (column + 0.5) * merged.side - this.side / 2);
        merged.y.push(y[0] + (row + 0.5) * merged.side - this.side / 2);
      }
      const at = places.get(key);
      merged.tally.forEach((counts, kind) => { counts[at] = (counts[at] ?? 0) + tally[kind][mark]; });
    }
    return { ...merged, tally: merged.tally.map(counts => Float64Array.from(counts)) };
  }

  // A layer's features that meet a side, each with the distance that counts as near it, or else null.
  // An event's one feature must have all of the items. Where it can have several, any item will do.
  meeting(layer, side) {
    const own = side.filter(item => item in layer.reach);
    if (!own.length) return null;
    const counts = hits(own.map(item => layer.holders[item]), layer.shapes.length);
    const needed = own.every(item => layer.single.includes(item)) ? own.length : 1;
    const reach = new Float64Array(layer.shapes.length);
    for (const item of own) for (const at of layer.holders[item]) reach[at] = Math.max(reach[at], layer.reach[item]);
    return { shapes: layer.shapes.filter(({ index }) => counts[index] >= needed), reach };
  }

  // The box around the marks that meet the conditions, less the outermost few, or null if there are none.
  focus(tally) {
    const marks = [...this.x.keys()].filter(mark => tally[0][mark] + tally[1][mark]);
    if (!marks.length) return null;
    const trim = Math.floor(marks.length / 200);
    const [x, y] = [this.x, this.y].map(axis => Float64Array.from(marks, mark => axis[mark]).sort());
    return [x[trim], y[trim], x.at(-1 - trim), y.at(-1 - trim)];
  }
}
