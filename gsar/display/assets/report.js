// Starts the report.

function startMap(container, book) {
  const { tiles } = book.data;
  const map = L.map(container, {
    zoomSnap: 0.1, zoomAnimation: false, scrollWheelZoom: false, maxZoom: 21, center: [0, 0], zoom: 1, trackResize: false,
  });
  if (tiles) {
    const { attr: attribution, subdomains, max_native_zoom: maxNativeZoom } = tiles;
    L.tileLayer(tiles.tiles, { attribution, subdomains, maxNativeZoom, maxZoom: 22 }).addTo(map);
  }
  // The wheel scrolls the page until the reader has turned to the map.
  map.on("focus", () => map.scrollWheelZoom.enable()).on("blur", () => map.scrollWheelZoom.disable());
  const ruleMap = new RuleMap(map, book, document.querySelector(".gsar-legend"));
  new ResizeObserver(() => map.invalidateSize({ animate: false })).observe(container);
  matchMedia("print").addEventListener("change", () => ruleMap.frame());
  document.getElementById("whole").addEventListener("click", () => ruleMap.fit(ruleMap.whole));
}

unpack(document.getElementById("data")).then(data => {
  const book = new RuleBook(data, document.body), section = document.getElementById("rules");
  const panel = document.getElementById("chosen");
  if (data.scene) startMap(document.getElementById("map"), book);
  book.listeners.push((row, clicked) => {
    if (clicked) panel.classList.add("asked");
    if (clicked && getComputedStyle(panel).position !== "sticky") panel.scrollIntoView({ block: "nearest" });
  });
  book.choose(data.first, false);
  if (section) {
    const table = new RuleTable(section, book);
    for (const word of document.querySelectorAll("[data-search]")) {
      word.addEventListener("click", () => { table.search.value = word.dataset.search; table.filter(); });
    }
  }
  document.body.dataset.ready = "true";
});
