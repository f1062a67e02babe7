// Draws a scene on a canvas. `view` is the box shown, and `scale` the pixels per metre of the plane.

const SIDES = ["meets", "predicted"];
const ROOMY_CELL = 30;  // pixels
const SYMBOLS = {
  both: { atPoint: 1.15, inCell: 1, alpha: 1, corner: [-0.12, -0.1] },
  conditions: { atPoint: 1.15, inCell: 1, alpha: 1, corner: [-0.12, -0.1] },
  prediction: { atPoint: 0.8, inCell: 0.8, alpha: 0.8, corner: [0.22, 0.22] },
  neither: { atPoint: 0.55, inCell: 0.4, alpha: 0.5, corner: [-0.32, 0.34] },
};
const EVENT_SHAPES = {
  both: { alpha: 0.85, edge: "#fff", width: 3.5 },
  conditions: { alpha: 0.75, edge: "#1c2b33", width: 1.5 },
  prediction: { alpha: 0.6, edge: "#fff", width: 2.5 },
  neither: { alpha: 0.06, edge: "#8d9a9855", width: 1 },
};

// One class of event. Each has its own shape, so that colour is never the only sign.
function traceSymbol(context, kind, x, y, radius) {
  if (kind === "prediction") {
    const reach = radius * 1.25;
    context.moveTo(x, y - reach);
    context.lineTo(x + reach, y);
    context.lineTo(x, y + reach);
    context.lineTo(x - reach, y);
    context.lineTo(x, y - reach);
  } else {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
}

function nearlyMost(counts) {
  const sorted = counts.filter(Boolean).sort();
  return sorted[Math.floor(sorted.length * 0.98)] ?? 0;
}

class Painter {
  constructor(canvas, scene, colours, view, scale, overTiles) {
    Object.assign(this, { canvas, scene, colours, view, scale, overTiles });
    this.ratio = Math.max(window.devicePixelRatio, 1.5);
    const [width, height] = [(view[2] - view[0]) * scale, (view[3] - view[1]) * scale];
    Object.assign(canvas, { width: Math.max(1, width * this.ratio), height: Math.max(1, height * this.ratio) });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    this.context = canvas.getContext("2d");
  }

  pixel(x, y) {
    return [(x - this.view[0]) * this.scale, (this.view[3] - y) * this.scale];
  }

  inPlane(context = this.context) {
    const scale = this.scale * this.ratio;
    context.setTransform(scale, 0, 0, -scale, -this.view[0] * scale, this.view[3] * scale);
    context.lineCap = context.lineJoin = "round";
    return context;
  }

  inPixels() {
    this.context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    return this.context;
  }

  // Areas get `fill` and a thin `edge`. Lines and points are drawn in `line`, `width` pixels wide.
  shapes(shapes, { fill, alpha = 1, edge, edgeWidth = 0.8, line, width }) {
    const context = this.inPlane();
    const visible = shapes.filter(({ box }) => overlaps(box, this.view, 10 / this.scale));
    Object.assign(context, { fillStyle: fill, globalAlpha: alpha });
    for (const { dimension, path } of visible) if (dimension === 2 && fill) context.fill(path, "evenodd");
    context.globalAlpha = 1;
    for (const { dimension, path } of visible) {
      context.strokeStyle = dimension === 2 ? edge : line;
      context.lineWidth = [2 * width + 3, width, edgeWidth][dimension] / this.scale;
      context.stroke(path);
    }
  }

  // A stroke with round ends, twice the distance wide, covers exactly what lies within that distance.
  band({ shapes, reach }, colour) {
    const { width, height } = this.canvas, sheet = Object.assign(element("canvas"), { width, height });
    const context = this.inPlane(sheet.getContext("2d"));
    context.strokeStyle = colour;
    for (const { index, path, box } of shapes) {
      const radius = reach[index] * this.scene.stretch((box[1] + box[3]) / 2);
      if (!radius || !overlaps(box, this.view, radius)) continue;
      context.lineWidth = 2 * radius;
      context.stroke(path);
    }
    this.context.resetTransform();
    this.context.globalAlpha = 0.5;
    this.context.drawImage(sheet, 0, 0);
    this.context.globalAlpha = 1;
  }

  layers(lit) {
    const { colours, scene } = this, alpha = this.overTiles ? 0.3 : 1;
    const each = (dimensions, draw) => scene.layers.forEach((layer, at) => {
      if (dimensions.includes(layer.shapes[0].dimension)) draw(layer, lit[at]);
    });
    const plain = { edge: colours.border, line: colours.street, width: Math.min(Math.max(this.scale * 22, 0.5), 1.6) };
    const highlight = (layer, sides) => SIDES.forEach(side => sides[side] && this.shapes(sides[side].shapes, {
      fill: colours[`${side}Fill`], alpha: 0.6, edge: colours[side], edgeWidth: 1.2, line: colours[side], width: 2.5,
    }));
    each([2], layer => this.shapes(layer.shapes, { ...plain, fill: colours.region, alpha }));
    each([2], highlight);
    each([0, 1, 2], (layer, sides) => SIDES.forEach(side => {
      if (sides[side]?.reach.some(Boolean)) this.band(sides[side], colours[`${side}Fill`]);
    }));
    each([0, 1], layer => this.shapes(layer.shapes, plain));
    each([0, 1], highlight);
  }

  // One class of events that are lines or areas of their own.
  eventShapes({ tally }, kind) {
    const { colours } = this, counts = tally[CLASSES.indexOf(kind)], style = EVENT_SHAPES[kind];
    const line = colours[kind === "conditions" ? "ink" : kind];
    this.shapes(this.scene.shapes.filter(({ index }) => counts[index]), { ...style, fill: colours[kind], line, edgeWidth: 0.5 });
  }

  // The radius in pixels for a count. Cells share one scale, on which the fullest few fill their squares.
  sizer({ side, tally, x }) {
    const { scale, scene: { box } } = this;
    if (side) {
      const met = tally[0].map((both, mark) => both + tally[1][mark]);
      const full = Math.max(nearlyMost(met), nearlyMost(tally[2])) || nearlyMost(tally[3]);
      const largest = Math.min(side * scale * 0.5, 26);
      return count => largest * Math.sqrt(Math.min(count / full, 1));
    }
    const spacing = scale * Math.sqrt(((box[2] - box[0]) * (box[3] - box[1])) / x.length);
    const radius = Math.min(Math.max(spacing * 0.2, 1.1), 4);
    return count => radius * Math.min(count ** 0.3, 4);
  }

  // [mark, x, y] for the marks in view, in pixels.
  visible({ x, y, side }) {
    const { view } = this, margin = side + 20 / this.scale, found = [];
    for (let mark = 0; mark < x.length; mark++) {
      if (overlaps([x[mark], y[mark], x[mark], y[mark]], view, margin)) found.push([mark, ...this.pixel(x[mark], y[mark])]);
    }
    return found;
  }

  cellEdges(marks) {
    const context = this.inPixels(), side = marks.side * this.scale;
    Object.assign(context, { strokeStyle: "#1c2b3340", lineWidth: 0.8 });
    context.setLineDash([3, 3]);
    for (const [, x, y] of this.visible(marks)) context.strokeRect(x - side / 2 + 1.5, y - side / 2 + 1.5, side - 3, side - 3);
    context.setLineDash([]);
  }

  // One class of event. The white disc stands for all that meet the conditions, and the blue one inside it
  // covers the share of them that meet the prediction. In a roomy cell, the classes stand apart.
  symbols(marks, kind) {
    const { colours } = this, { tally } = marks, at = CLASSES.indexOf(kind), symbol = SYMBOLS[kind];
    const context = this.inPixels(), size = this.sizer(marks), side = marks.side * this.scale, roomy = side > ROOMY_CELL;
    const [right, down] = symbol.corner.map(share => roomy ? share * side : 0);
    const factor = side ? symbol.inCell * (roomy ? 0.7 : 1) : symbol.atPoint;
    Object.assign(context, {
      fillStyle: colours[kind], strokeStyle: kind === "conditions" ? colours.ink : "#fff", globalAlpha: symbol.alpha,
    });
    for (const [mark, x, y] of this.visible(marks)) {
      if (!tally[at][mark]) continue;
      const all = at < 2 ? tally[0][mark] + tally[1][mark] : tally[at][mark];
      let radius = factor * size(all);
      if (at < 2 && !side) radius = Math.max(radius, 2);
      if (at === 0) radius *= Math.sqrt(tally[0][mark] / all);
      context.beginPath();
      traceSymbol(context, kind, x + right, y + down, radius);
      context.fill();
      context.lineWidth = Math.min(radius / 5, 1);
      if (at === 1 || (at < 3 && radius > 2.5)) context.stroke();
    }
    context.globalAlpha = 1;
  }
}
