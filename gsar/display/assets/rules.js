// The rules of a page, by row, and the one that is chosen.

class RuleBook {
  constructor(data, root) {
    Object.assign(this, { data, root, ids: runningTotals(data.idSteps), listeners: [], chosen: -1 });
    const { both, condition, prediction } = data.counts, total = data.total;
    this.measures = {
      [data.by]: row => data.extra[row],
      id: row => this.ids[row],
      count: row => both[row],
      confidence: row => both[row] / condition[row],
      lift: row => (both[row] * total) / (condition[row] * prediction[row]),
      support: row => both[row] / total,
      condition_support: row => condition[row] / total,
      deployability: row => (condition[row] - both[row]) / total,
      evidence: row => data.verdicts[row] - data.oneAddress[row] / 2,
    };
    root.addEventListener("click", event => {
      const chooser = event.target.closest("[data-rule]");
      if (chooser) this.choose(Number(chooser.dataset.rule), true);
    });
    root.addEventListener("change", event => {
      if (event.target.matches(".gsar-switch input")) this.showChart(event.target.value);
    });
  }

  items(side, row) {
    return this.data[side].map(column => column[row] - 1).filter(item => item >= 0);
  }

  text(side, row) {
    return this.items(side, row).map(item => this.data.labels[item]).join(" & ");
  }

  flags(row) {
    const { flags, verdicts, oneAddress } = this.data;
    const found = [flags.verdicts[verdicts[row]], ...(oneAddress[row] ? [flags.oneAddress] : [])];
    return found.map(([text, tone]) => element("span", `gsar-flag ${tone}`, text));
  }

  // Only the leading rules come with a sentence. The others are told by their labels.
  caption(row) {
    const { cards, counts, total, noun, verdicts } = this.data;
    const [sentence, evidence, test] = cards[this.ids[row]] ?? [
      `Of the ${countText(counts.condition[row])} ${noun}s with ${this.text("conditions", row)}, ` +
      `${countText(counts.both[row])} (${percentText(this.measures.confidence(row))}) have ` +
      `${this.text("predictions", row)}, against ${percentText(counts.prediction[row] / total)} of all ${noun}s.`,
      [`lift ${this.measures.lift(row).toFixed(2)}`], "",
    ];
    const facts = [`Rule ${this.ids[row]}`, ...evidence];
    return [
      element("p", "gsar-sentence", sentence),
      element("p", "gsar-evidence", ...(verdicts[row] ? this.flags(row) : []), facts.join(" · ")),
      ...(test ? [element("p", "gsar-evidence gsar-test", `Test \u2013 ${test}`)] : []),
    ];
  }

  showChart(name) {
    for (const chart of this.root.querySelectorAll("[data-chart]")) chart.hidden = chart.dataset.chart !== name;
    const first = this.root.querySelector("[data-chart]:not([hidden]) [data-rule]");
    if (first) this.choose(Number(first.dataset.rule), false);
  }

  choose(id, clicked) {
    this.chosen = this.ids.indexOf(id);
    if (this.chosen >= 0) this.root.querySelector(".gsar-caption")?.replaceChildren(...this.caption(this.chosen));
    this.markChosen();
    for (const listener of this.listeners) listener(this.chosen, clicked);
  }

  markChosen() {
    for (const button of this.root.querySelectorAll("button[data-rule]")) {
      button.setAttribute("aria-pressed", Number(button.dataset.rule) === this.ids[this.chosen]);
    }
  }
}
