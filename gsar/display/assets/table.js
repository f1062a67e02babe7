// The table of every rule: searched, sorted and shown a page at a time.

const PAGE_LENGTH = 15;

class RuleTable {
  constructor(section, book) {
    Object.assign(this, { section, book, page: 0, headers: [...section.querySelectorAll("th")] });
    this.search = section.querySelector("input[type=search]");
    this.distinct = section.querySelector("input[type=checkbox]");
    this.folded = book.data.labels.map(label => label.toLowerCase());
    for (const input of [this.search, this.distinct]) input?.addEventListener("input", () => this.filter());
    for (const header of section.querySelectorAll("[data-sort]")) {
      header.addEventListener("click", () => this.sort(header.dataset.sort));
    }
    for (const button of section.querySelectorAll("[data-turn]")) {
      button.addEventListener("click", () => { this.page += Number(button.dataset.turn); this.write(); });
    }
    this.sort(book.data.by);
  }

  // The first click on a column puts the best first, and a second reverses it.
  sort(name) {
    const { book } = this, { avoiding, counts } = book.data;
    const lowest = name === "id" || name.startsWith("p_") || (avoiding && ["lift", "confidence", "leverage"].includes(name));
    this.ascending = name === this.sortedBy ? !this.ascending : lowest;
    this.sortedBy = name;
    const sign = this.ascending ? 1 : -1, measure = book.measures[name];
    const keys = book.ids.map((_, row) => sign * measure(row)).map(key => Number.isNaN(key) ? Infinity : key);
    const size = avoiding ? book.ids.map((_, row) => counts.condition[row] * counts.prediction[row]) : counts.both;
    this.order = Uint32Array.from(book.ids.keys()).sort((a, b) => keys[a] - keys[b] || size[b] - size[a] || a - b);
    for (const header of this.headers) {
      header.ariaSort = header.dataset.sort !== name ? "none" : this.ascending ? "ascending" : "descending";
    }
    this.filter();
  }

  // Text that one item holds is looked for whole. Otherwise each word must be in some item. "#12" is an id.
  filter() {
    const { book, folded } = this, { conditions, predictions, distinct } = book.data;
    const query = this.search.value.trim().toLowerCase(), columns = [...conditions, ...predictions];
    const whole = folded.some(label => label.includes(query));
    const tests = (whole ? [query] : query.split(/\s+/)).filter(term => term && (whole || term !== "&")).map(term => {
      if (!whole && /^#\d+$/.test(term)) return row => book.ids[row] === Number(term.slice(1));
      const found = [false, ...folded.map(label => label.includes(term))];
      return row => columns.some(column => found[column[row]]);
    });
    if (this.distinct?.checked) tests.push(row => distinct[row]);
    this.rows = tests.reduce((rows, test) => rows.filter(test), this.order);
    this.page = 0;
    this.write();
  }

  cell(name, row) {
    const { book } = this;
    if (!name) {
      const button = element("button", "gsar-rule", element("span", "gsar-if", book.text("conditions", row)), " ",
        element("span", "gsar-then", book.text("predictions", row)));
      button.dataset.rule = book.ids[row];
      return element("td", "", button);
    }
    if (name === "evidence") return element("td", "evidence", ...book.flags(row));
    const value = book.measures[name](row);
    const text = name === "id" ? String(value) : name === "lift" ? value.toFixed(2)
      : ["confidence", "support", "condition_support", "deployability"].includes(name) ? percentText(value)
      : Math.abs(value) >= 1000 ? countText(Math.round(value)) : String(Number(value.toPrecision(3)));
    return element("td", "number", text);
  }

  write() {
    const { section, rows, book } = this, first = this.page * PAGE_LENGTH;
    const shown = [...rows.subarray(first, first + PAGE_LENGTH)];
    section.querySelector("tbody").replaceChildren(...shown.map(row => {
      const line = element("tr", "", ...this.headers.map(header => this.cell(header.dataset.sort, row)));
      line.dataset.rule = book.ids[row];
      return line;
    }));
    section.querySelector("[role=status]").textContent = rows.length
      ? `${countText(first + 1)} to ${countText(first + shown.length)} of ${countText(rows.length)}`
      : "No rule matches.";
    const [back, forward] = section.querySelectorAll("[data-turn]");
    back.disabled = !this.page;
    forward.disabled = first + PAGE_LENGTH >= rows.length;
    book.markChosen();
  }
}
