// Draws a scene on a canvas. `view` is the box shown, and `scale` the pixels per metre of the plane.

const SIDES = ["meets", "predicted"];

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
    const plain = { edge: colours.border, line: colours.street, width: this.scale > 0.03 ? 1.5 : 0.9 };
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

  // Events that are lines or areas of their own.
  eventShapes(tally, shown) {
    const { colours } = this, alphas = { both: 0.85, conditions: 0.75, prediction: 0.6, neither: 0.06 };
    for (const at of [3, 2, 1, 0]) {
      const kind = CLASSES[at], colour = colours[kind];
      if (!shown[kind]) continue;
      this.shapes(this.scene.shapes.filter(({ index }) => tally[at][index]), {
        fill: colour, alpha: alphas[kind], edge: ["#fff", colours.ink, "#fff", "#8d9a9855"][at], edgeWidth: 0.5,
        line: kind === "conditions" ? colours.ink : colour, width: [3.5, 1.5, 2.5, 1][at],
      });
    }
  }

  // The radius in pixels for a count. Cells share one scale, on which the fullest few fill their squares.
  sizer(tally) {
    const { scene, scale } = this;
    if (scene.kind === "cells") {
      const counts = tally[0].map((both, mark) => Math.max(both + tally[1][mark], tally[2][mark]));
      const sorted = counts.filter(Boolean).sort(), full = sorted[Math.floor(sorted.length * 0.97)] ?? 1;
      const largest = Math.min(scene.side * scale * 0.5, 26);
      return count => largest * Math.sqrt(Math.min(count / full, 1));
    }
    const spacing = scale * Math.sqrt(((scene.box[2] - scene.box[0]) * (scene.box[3] - scene.box[1])) / scene.x.length);
    const radius = Math.min(Math.max(spacing * 0.2, 1), 4);
    return count => radius * Math.min(count ** 0.3, 4);
  }

  // At one mark, the blue disc lies inside the white one, which stands for all that meet the conditions.
  symbols(tally, shown) {
    const { scene, colours, view } = this, context = this.inPixels(), size = this.sizer(tally);
    const cells = scene.kind === "cells", side = scene.side * this.scale, roomy = side > 30;
    const visible = [...scene.x.keys()].filter(mark =>
      overlaps([scene.x[mark], scene.y[mark], scene.x[mark], scene.y[mark]], view, scene.side + 20 / this.scale));
    if (roomy || scene.smallest) {
      Object.assign(context, { strokeStyle: "#1c2b3330", lineWidth: 1 });
      for (const mark of visible) {
        const [x, y] = this.pixel(scene.x[mark], scene.y[mark]);
        context.strokeRect(x - side / 2, y - side / 2, side, side);
      }
    }
    for (const at of [3, 2, 1, 0]) {
      const kind = CLASSES[at];
      if (!shown[kind]) continue;
      context.fillStyle = colours[kind];
      context.strokeStyle = kind === "conditions" ? colours.ink : "#fff";
      context.globalAlpha = [1, 1, 0.8, 0.45][at];
      for (const mark of visible) {
        if (!tally[at][mark]) continue;
        const whole = size(tally[at][mark] + (at === 1 ? tally[0][mark] : 0));
        const beside = at === 0 && tally[1][mark] && !cells;
        let radius = beside ? size(tally[0][mark] + tally[1][mark]) * Math.sqrt(tally[0][mark] / (tally[0][mark] + tally[1][mark])) : whole;
        radius *= cells ? [1, 1, 0.8, 0.4][at] * (roomy ? 0.7 : 1) : [1.2, 1.1, 0.8, 0.55][at];
        if (!cells && at < 2) radius = Math.max(radius, at ? 2 : 1.8);
        const [x, y] = this.pixel(scene.x[mark], scene.y[mark]);
        const [right, down] = roomy ? [[-0.12, -0.1], [-0.12, -0.1], [0.24, 0.24], [-0.32, 0.34]][at] : [0, 0];
        context.beginPath();
        traceSymbol(context, kind, x + right * side, y + down * side, radius);
        context.fill();
        context.lineWidth = Math.min(radius / 3.5, 1);
        if (at === 1 || (at < 3 && radius > 2.5)) context.stroke();
      }
    }
    context.globalAlpha = 1;
  }
}
