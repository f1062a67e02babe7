// Writes the names of streets and regions where there is room, those of the chosen rule first.

const MOST_NAMES = 28;

// Where a shape's name could go: [x, y, angle, the room there], in pixels.
function namePlaces(painter, { dimension, box, lines, x, y, path }) {
  const centre = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  if (dimension === 2) {
    painter.context.resetTransform();
    const inside = painter.context.isPointInPath(path, ...centre, "evenodd");
    return inside ? [[...painter.pixel(...centre), 0, (box[2] - box[0]) * painter.scale * 0.7]] : [];
  }
  const places = [];
  for (const [first, end] of lines) {
    if (dimension === 0) places.push([...painter.pixel(x[first], y[first]), 0, Infinity]);
    for (let at = first + 1; at < end; at++) {
      const [dx, dy] = [x[at] - x[at - 1], y[at] - y[at - 1]];
      const pieces = Math.min(Math.ceil((Math.hypot(dx, dy) * painter.scale) / 60), 40);
      const angle = Math.abs(dy) > 8 * Math.abs(dx) ? -Math.PI / 2 : -Math.atan(dy / dx);
      for (let piece = 0.5; piece < pieces; piece++) {
        places.push([...painter.pixel(x[at] - (dx * piece) / pieces, y[at] - (dy * piece) / pieces), angle, Infinity]);
      }
    }
  }
  return places;
}

// Each name in view, with its shapes, its colour if the rule holds it, and its extent in pixels.
function namesInView(painter, lit) {
  return painter.scene.layers.flatMap((layer, at) => {
    const names = new Map(), colours = new Map();
    for (const side of SIDES) for (const { index } of lit[at][side]?.shapes ?? []) colours.set(index, painter.colours[side]);
    for (const shape of layer.shapes) {
      const label = layer.labels[layer.label[shape.index]];
      if (label === undefined || !overlaps(shape.box, painter.view, 0)) continue;
      const text = /^[\d.]+$/.test(label) ? `${layer.name} ${label}` : label;
      if (!names.has(text)) names.set(text, { text, shapes: [], extent: 0 });
      const name = names.get(text), { box } = shape;
      name.shapes.push(shape);
      name.colour ??= colours.get(shape.index);
      name.extent += shape.dimension ? Math.hypot(box[2] - box[0], box[3] - box[1]) * painter.scale : 100;
    }
    return [...names.values()];
  }).sort((a, b) => !a.colour - !b.colour || b.extent - a.extent);
}

// `frame` is the part of the canvas that can be seen, and `subjects` the rule's events, which names avoid.
function paintNames(painter, lit, frame, subjects) {
  const taken = [], { context } = painter, square = (x, y) => Math.round(x / 12) * 4096 + Math.round(y / 12);
  const busy = new Set(subjects.flatMap(([x, y]) => [-4, 4].flatMap(dx => [-4, 4].map(dy => square(x + dx, y + dy)))));
  let written = 0;
  for (const { text, shapes, colour, extent } of namesInView(painter, lit).slice(0, 4 * MOST_NAMES)) {
    if (written === MOST_NAMES || (painter.overTiles && !colour)) break;
    context.font = `${colour ? "700 12.5px" : "10.5px"} Arial, sans-serif`;
    const width = context.measureText(text).width, dimension = shapes[0].dimension;
    if (!colour && extent < 2.5 * width) continue;
    const offset = dimension === 2 ? 0 : colour ? -17 : -7;
    const covered = ([x, y, angle]) => Array.from({ length: Math.ceil(width / 10) + 1 }, (_, step) => {
      const along = step * 10 - width / 2, [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      return [x + along * cos - offset * sin, y + along * sin + offset * cos];
    });
    const isFree = place => place[3] >= width && covered(place).every(([x, y]) =>
      overlaps([x, y, x, y], frame, -10) && taken.every(other => Math.hypot(x - other[0], y - other[1]) > 17));
    const places = shapes.flatMap(shape => namePlaces(painter, shape)).filter(([x, y]) => overlaps([x, y, x, y], frame, 0));
    const start = Math.floor(places.length * (colour ? 0.15 : 0.3));
    const free = [...places.slice(start), ...places.slice(0, start)].slice(0, 40).filter(isFree);
    const place = free.find(each => !covered(each).some(([x, y]) => busy.has(square(x, y)))) ?? (colour && free[0]);
    if (!place) continue;
    taken.push(...covered(place));
    written++;
    painter.inPixels().translate(place[0], place[1]);
    context.rotate(place[2]);
    Object.assign(context, {
      textAlign: "center", textBaseline: "middle", lineWidth: colour ? 4 : 3,
      strokeStyle: "#ffffffd9", fillStyle: colour ?? "#55645f",
    });
    context.strokeText(text, 0, offset);
    context.fillText(text, 0, offset);
  }
}
