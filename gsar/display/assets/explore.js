// Puts the bar chart and the legend on a folium map.

window.gsarExplore = async (map, name) => {
  const panel = document.getElementById(name), container = map.getContainer();
  const data = await unpack(panel.querySelector("script"));
  const book = new RuleBook(data, panel), control = L.control({ position: "topright" });
  control.onAdd = () => panel;
  panel.hidden = false;
  control.addTo(map);
  L.DomEvent.disableClickPropagation(panel).disableScrollPropagation(panel);
  L.DomEvent.on(panel, "mousemove", L.DomEvent.stopPropagation);
  container.style.background = data.colours.paper;
  const ruleMap = new RuleMap(map, book, panel.querySelector(".gsar-legend"));
  const layOut = () => {
    panel.style.maxHeight = `${container.clientHeight - 70}px`;
    ruleMap.padding = { paddingBottomRight: [container.clientWidth > 2 * panel.offsetWidth ? panel.offsetWidth + 10 : 0, 0] };
  };
  layOut();
  map.on("resize", layOut);
  // A view that the user set in Python stays until they choose a rule.
  ruleMap.stay = map.getZoom() !== 1 || !map.getCenter().equals([0, 0], 1);
  book.choose(data.first, false);
  document.body.dataset.ready = "true";
};
