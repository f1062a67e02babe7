// Shows the chosen rule on a Leaflet map, with a legend, a scale bar and tooltips.

const MARGIN = 0.2;  // of the map's size, drawn beyond each edge so that dragging shows no blank

class RuleMap {
  constructor(map, book, legend) {
    Object.assign(this, { map, book, legend, scene: new Scene(book.data.scene), padding: {} });
    this.shown = { both: true, conditions: true, prediction: true, neither: this.scene.kind !== "cells" };
    this.whole = [0, 0, this.scene.box[2] - this.scene.box[0], this.scene.box[3] - this.scene.box[1]];
    this.canvas = element("canvas", "gsar-canvas");
    this.tooltip = L.tooltip({ className: "gsar-tooltip", offset: [8, 0], opacity: 1 });
    map.createPane("gsar").append(this.canvas);
    map.getPane("gsar").style.zIndex = 350;  // above tiles, beneath the layers that a user adds
    map.getContainer().ruleMap = this;
    map.attributionControl?.setPrefix(false);
    L.control.scale({ position: "bottomright" }).addTo(map);
    map.on("moveend", () => this.paint());
    map.on("zoom", () => this.paintSoon());
    map.on("mousemove click", event => this.point(event.latlng));
    map.on("mouseout movestart", () => this.tooltip.remove());
    book.listeners.push(row => this.show(row));
  }

  toPlane(latlng) {
    const { x, y } = L.CRS.EPSG3857.project(latlng);
    return [x - this.scene.box[0], y - this.scene.box[1]];
  }

  toLatLng(x, y) {
    return L.CRS.EPSG3857.unproject(L.point(x + this.scene.box[0], y + this.scene.box[1]));
  }

  fit(box) {
    this.map.invalidateSize({ animate: false, pan: false, debounceMoveend: true });  // a new caption changes its height
    const bounds = L.latLngBounds(this.toLatLng(box[0], box[1]), this.toLatLng(box[2], box[3]));
    this.map.fitBounds(bounds, { animate: false, maxZoom: 18, ...this.padding });
  }

  // Zoom to the events that meet the conditions, keeping enough around them to tell where they are.
  frame() {
    const box = this.scene.focus(this.tally) ?? this.whole, [, , width, height] = this.whole;
    const extent = Math.max(box[2] - box[0], box[3] - box[1]), all = Math.max(width, height);
    const margin = Math.max(extent * 0.15, (Math.min(all / 3, 3500) - extent) / 2, 2.5 * this.scene.side);
    const around = box.map((edge, at) => edge + (at < 2 ? -margin : margin));
    this.fit(extent + 2 * margin > 0.8 * all ? this.whole : around);
  }

  show(row) {
    const { scene, book } = this;
    const [conditions, predictions] = ["conditions", "predictions"].map(side => row < 0 ? [] : book.items(side, row));
    const { colours } = book.data;
    this.colours = row < 0 ? { ...colours, neither: colours.ink } : colours;  // with no rule, events are all there is
    this.tally = scene.tally(row, conditions, predictions);
    this.lit = scene.layers.map(layer =>
      ({ meets: scene.meeting(layer, conditions), predicted: scene.meeting(layer, predictions) }));
    this.painter = null;
    this.writeLegend(row);
    if (!this.stay) this.frame();
    this.stay = false;
    if (!this.painter) this.paint();
  }

  paintSoon() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { map, scene, book } = this, size = map.getSize();
    cancelAnimationFrame(this.request);
    if (!this.tally || !size.x || !size.y) return;
    const margin = size.multiplyBy(MARGIN).round(), corner = map.containerPointToLayerPoint(margin.multiplyBy(-1));
    const [x, y] = this.toPlane(map.getCenter()), full = size.add(margin.multiplyBy(2));
    const scale = map.options.crs.scale(map.getZoom()) / (2 * Math.PI * EARTH_RADIUS);
    const [across, down] = [full.x / scale / 2, full.y / scale / 2];
    const view = [x - across, y - down, x + across, y + down];
    const painter = new Painter(this.canvas, scene, this.colours, view, scale, book.data.tiles);
    L.DomUtil.setPosition(this.canvas, corner);
    const marks = this.marks = scene.marksAt(scale, this.tally);
    painter.layers(this.lit);
    if (scene.smallest || marks.side * scale > ROOMY_CELL) painter.cellEdges(marks);
    for (const kind of CLASSES.toReversed().filter(each => this.shown[each])) {
      if (scene.shapes) painter.eventShapes(marks, kind); else painter.symbols(marks, kind);
    }
    const frame = [margin.x, margin.y, margin.x + size.x, margin.y + size.y];
    const subjects = painter.visible(marks).filter(([mark]) => marks.tally[0][mark] + marks.tally[1][mark]);
    paintNames(painter, this.lit, frame, subjects.map(([, ...pixel]) => pixel));
    this.painter = painter;
  }

  swatch(kind, fill, edge) {
    const swatch = element("span", `gsar-swatch ${kind}`);
    Object.assign(swatch.style, { background: fill, borderColor: edge ?? fill });
    return swatch;
  }

  classSwatch(kind) {
    const { colours } = this, shape = this.scene.kind === "shapes" ? "area" : kind;
    return this.swatch(shape, colours[kind], kind === "conditions" ? colours.ink : null);
  }

  writeLegend(row) {
    const { colours, scene } = this;
    const events = CLASSES.map((kind, at) => {
      const box = Object.assign(element("input"), { type: "checkbox", checked: this.shown[kind] || row < 0 });
      this.shown[kind] = box.checked;
      box.addEventListener("change", () => { this.shown[kind] = box.checked; this.paint(); });
      const count = scene.smallest ? "" : countText(this.tally[at].reduce((sum, each) => sum + each, 0));
      const name = row < 0 ? "Events" : scene.classNames[kind];
      return element("label", `gsar-key-${kind}`, box, this.classSwatch(kind), name, element("b", "", count));
    });
    const features = scene.layers.flatMap((layer, at) => {
      const shape = ["both", "line", "area"][layer.shapes[0].dimension], area = shape === "area";
      const keys = SIDES.filter(side => this.lit[at][side]).map(side => {
        const reach = this.lit[at][side].reach.reduce((most, each) => Math.max(most, each), 0);
        const swatch = this.swatch(reach ? "band" : shape, colours[area || reach ? `${side}Fill` : side], colours[side]);
        const role = side === "meets" ? "meets the conditions" : "is predicted";
        return element("span", "", swatch, `${layer.name} that ${role}${reach ? `, with ${lengthText(reach)} around it` : ""}`);
      });
      const plain = this.swatch(shape, area ? colours.region : colours.street, area ? colours.border : null);
      return [...keys, element("span", "", plain, keys.length ? `other ${layer.name}` : layer.name)];
    });
    this.legend.replaceChildren(
      element("div", "gsar-classes", ...(row < 0 ? events.slice(3) : events)), element("div", "gsar-features", ...features));
  }

  point(latlng) {
    if (!this.painter) return;
    const [x, y] = this.toPlane(latlng), mark = this.markAt(x, y);
    const lines = [...(mark < 0 ? [] : this.markLines(mark)), ...this.featureLines(x, y)];
    if (lines.length) this.tooltip.setLatLng(latlng).setContent(element("div", "", ...lines)).addTo(this.map);
    else this.tooltip.remove();
  }

  touches({ dimension, path, box }, x, y) {
    const { context, scale } = this.painter;
    if (!overlaps(box, [x, y, x, y], 6 / scale)) return false;
    context.resetTransform();
    context.lineWidth = 12 / scale;
    return dimension === 2 ? context.isPointInPath(path, x, y, "evenodd") : context.isPointInStroke(path, x, y);
  }

  markAt(x, y) {
    const { scene, marks } = this;
    if (scene.shapes) return scene.shapes.findIndex(shape => this.touches(shape, x, y));
    let found = -1, nearest = marks.side / 2 || 7 / this.painter.scale;
    for (let mark = 0; mark < marks.x.length; mark++) {
      const distance = Math.max(Math.abs(marks.x[mark] - x), Math.abs(marks.y[mark] - y));
      if (distance < nearest) [found, nearest] = [mark, distance];
    }
    return found;
  }

  markLines(mark) {
    const { scene, book } = this, range = count => `${countText(count)} to ${countText(2 * count - 1)}`;
    const lines = CLASSES.flatMap((kind, at) => {
      const count = this.marks.tally[at][mark], name = book.chosen < 0 ? "Events" : scene.classNames[kind];
      if (!count && !scene.smallest) return [];
      const text = !scene.smallest ? countText(count) : count ? range(count) : `fewer than ${scene.smallest}`;
      return element("div", "", this.classSwatch(kind), `${name}: `, element("b", "", text));
    });
    if (scene.kind === "cells") return lines;
    const size = scene.sizes[mark], first = scene.ends[mark] - size, listed = Math.min(size, 4);
    for (let event = first; event < first + listed; event++) {
      const facts = [
        ...book.data.labels.filter((_, item) => scene.own[item] && includes(scene.holders[item], event)),
        ...scene.columns.map(({ name, values, codes }) => `${name}: ${values[codes[event]] ?? "none"}`),
      ];
      if (facts.length) lines.push(element("div", "gsar-fact", facts.join(" · ")));
    }
    if (size > listed) lines.push(element("div", "gsar-fact", `and ${countText(size - listed)} more here`));
    return lines;
  }

  featureLines(x, y) {
    return this.scene.layers.flatMap(layer => {
      const shape = layer.shapes.findLast(each => this.touches(each, x, y));
      if (!shape) return [];
      const name = layer.labels[layer.label[shape.index]];
      const items = this.book.data.labels.filter((label, item) =>
        includes(layer.holders[item], shape.index) && !label.startsWith(`${layer.name}=`));
      const title = element("b", "", name === undefined ? layer.name : `${layer.name}: ${name}`);
      return element("div", "gsar-feature", title, ...items.map(label => element("div", "gsar-fact", label)));
    });
  }
}

// In feet or miles where the distance is a round number of those, and otherwise in metres.
function lengthText(metres) {
  const units = [["km", 1000], ["mi", 1609.344], ["m", 1], ["ft", 0.3048]];
  const isRound = ([unit, size]) => {
    const steps = metres / size / { km: 0.5, mi: 0.05, m: 1, ft: 1 }[unit];
    return Math.abs(steps - Math.round(steps)) < 1e-6 && (unit !== "km" || metres >= size);
  };
  const [unit, size] = units.find(isRound) ?? ["m", 1];
  return `${countText(Number((metres / size).toFixed(2)))} ${unit}`;
}
