"use strict";
// The lists of items. packing.py describes the data. Text enters the page only as text nodes.

const { pool, lists } = JSON.parse(document.getElementById("items").textContent);
const PAGE_SIZE = 15;
const SHORT_NAME = 16;
const NOT_FACETS = ["items", "search", "page", "open"];
const MATHML = "http://www.w3.org/1998/Math/MathML";
const TONES = {
  right: "good", better: "good", wrong: "bad", flawed: "bad", worse: "bad",
  failed: "warning", unjudged: "warning",
};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function filled(element, content) {
  for (const each of content) {
    if (typeof each === "string" || each instanceof Node) element.append(each);
    else element.setAttribute(each.name, each.value);
  }
  return element;
}

const labelled = (label, body) => make("div", "block", label && make("h4", "", label), body);
const inline = (tag, className) => (_, content) => make(tag, className, ...content);

const BLOCKS = {
  text: (label, content) => labelled(label, make("div", "text", ...content)),
  prose: (label, content) => labelled(label, make("div", "prose", ...content)),
  code: (label, content) => labelled(label, make("pre", "", ...content)),
  group: (label, content) => labelled(label, make("div", "group", ...content)),
  given: (_, [content]) => content,
  table: (label, content) => labelled(label, make("table", "", ...content)),
  row: (_, content) => make("tr", "", ...content.map((each) => make("td", "", each))),
  fold: (label, content) => make("details", "fold", make("summary", "", label), ...content),
  unfolded: (label, content) => Object.assign(BLOCKS.fold(label, content), { open: true }),
  step: inline("div", "step"),
  fact: (label, content) => make("div", "", make("dt", "", label), make("dd", "", ...content)),
  facts: inline("dl", "facts"),
  columns: inline("div", "columns"),
  mark: inline("mark"),
  literal: inline("code"),
  tag: inline("span", "tag"),
  good: inline("span", "tag good"),
  bad: inline("span", "tag bad"),
  attribute: (name, [value]) => ({ name, value }),
  element: (tag, content) => filled(document.createElement(tag), content),
  mathml: (tag, content) => filled(document.createElementNS(MATHML, tag), content),
};

function draw(place) {
  if (typeof pool[place] === "string") return pool[place];
  const [kind, label, ...content] = pool[place];
  return BLOCKS[pool[kind]](pool[label], content.map(draw));
}

const facetsAt = new Map();

const unpacked = (place) => (typeof pool[place] === "string" ? pool[place] : pool[place].map(unpacked));

function readItem(place) {
  const [id, title, facets, body, answers, earlier] = pool[place];
  if (!facetsAt.has(facets)) {
    facetsAt.set(facets, new Map(unpacked(facets).map(([name, ...values]) => [name, values])));
  }
  const own = facetsAt.get(facets);
  // An id is the model, the method, the repeat and the item's own id, with slashes between.
  const rest = pool[id].slice(`${own.get("model")}/${own.get("method")}/`.length);
  const itemId = rest.slice(rest.indexOf("/") + 1);
  const texts = [id, title, facets, body];
  return { id: pool[id], itemId, title: pool[title], facets: own, body, answers, earlier, texts };
}

// Search ignores letter case, and the width of Japanese letters and digits.
const folded = (text) => text.normalize("NFKC").toLowerCase();
const foldedPool = [];

// A block's kind is not text to search, and neither are the names of elements and attributes.
function searchable(value) {
  const kind = pool[value[0]];
  if (kind === "attribute") return [];
  if (kind === "element" || kind === "mathml") return value.slice(2);
  return Object.hasOwn(BLOCKS, kind) ? value.slice(1) : value;
}

// A test of whether a value holds the word anywhere. Each shared text is read once.
function holds(word) {
  const known = new Int8Array(pool.length);
  const test = (place) => {
    if (!known[place]) {
      const value = pool[place];
      const found =
        typeof value === "string"
          ? (foldedPool[place] ??= folded(value)).includes(word)
          : searchable(value).some(test);
      known[place] = found ? 1 : -1;
    }
    return known[place] > 0;
  };
  return (item) => item.texts.some(test);
}

const tag = (outcome, text) => make("span", `tag ${TONES[outcome] ?? ""}`, text);

class ItemList {
  constructor(root, places) {
    this.root = root;
    this.items = places.map(readItem);
    this.find = (selector) => root.querySelector(selector);
    this.find("input").oninput = (event) => this.filter("search", event.target.value);
    this.find("input").onchange = () => (this.isTyping = false);
    this.find(".previous").onclick = () => this.turn(this.page - 1);
    this.find(".next").onclick = () => this.turn(this.page + 1);
    this.find(".clear").onclick = () => this.go(this.unfiltered());
    this.addFilters();
    this.show(this.unfiltered());
  }

  unfiltered() {
    return new URLSearchParams({ items: this.root.dataset.experiment });
  }

  addFilters() {
    const choices = new Map();
    const distinct = [...new Set(this.items.map((item) => item.facets))];
    for (const facets of distinct) {
      for (const [name, values] of facets) {
        if (!choices.has(name)) choices.set(name, new Set());
        for (const value of values) choices.get(name).add(value);
      }
    }
    this.sharedByAll = new Set();
    for (const [name, values] of choices) {
      if (values.size === 1 && distinct.every((each) => each.has(name))) this.sharedByAll.add(name);
      const sorted = [...values];
      // Models and methods come in the config's order already.
      if (name !== "model" && name !== "method") {
        sorted.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
      }
      const options = sorted.map((value) => new Option(value, value));
      const select = make("select", "", new Option("any", ""), ...options);
      select.name = name;
      select.autocomplete = "off";
      select.onchange = () => this.filter(name, select.value);
      const isLong = name === "model" && sorted.some((value) => value.length > SHORT_NAME);
      this.find(".filters").append(make("label", isLong ? "long" : "", name, select));
    }
  }

  filter(name, value) {
    const state = new URLSearchParams(this.state);
    for (const stale of [name, "page", "open"]) state.delete(stale);
    if (value) state.set(name, value);
    // A search is one step back, however many keys it took.
    this.go(state, name === "search" && this.isTyping);
    this.isTyping = name === "search";
  }

  turn(page) {
    this.filter("page", page);
  }

  go(state, isSameStep = false) {
    // The step is added first, so that the one before keeps its place on the page.
    if (!isSameStep) history.pushState(null, "");
    this.show(state);
    remember(`#${state}`);
  }

  // A word that is an item's id finds that item alone. Among other words, a number is only text.
  searchTests(search) {
    this.ids ??= new Set(this.items.map((item) => folded(item.itemId)));
    const whole = folded(search).trim();
    const words = this.ids.has(whole) ? [whole] : (whole.match(/\S+/g) ?? []);
    const isId = (word) => this.ids.has(word) && (word === whole || /\D/.test(word));
    return words.map((word) => (isId(word) ? (item) => folded(item.itemId) === word : holds(word)));
  }

  matching(state) {
    const wanted = [...state].filter(([name]) => !NOT_FACETS.includes(name));
    const tests = state.has("search") ? this.searchTests(state.get("search")) : [];
    return this.items.filter(
      (item) =>
        wanted.every(([name, value]) => item.facets.get(name)?.includes(value)) &&
        tests.every((test) => test(item)),
    );
  }

  show(state) {
    this.state = state;
    this.isTyping = false;
    const found = this.matching(state);
    const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
    const opened = found.findIndex((item) => item.id === state.get("open"));
    const asked = opened < 0 ? parseInt(state.get("page")) : Math.floor(opened / PAGE_SIZE) + 1;
    this.page = Math.min(Math.max(asked || 1, 1), pages);
    const first = (this.page - 1) * PAGE_SIZE;
    const shown = found.slice(first, first + PAGE_SIZE);
    this.find(".items").replaceChildren(...shown.map((item) => this.row(item)));

    const [from, to, all] = [first + 1, first + shown.length, found.length].map((count) =>
      count.toLocaleString("en"),
    );
    const { noun, total } = this.root.dataset;
    const within = this.items.length < Number(total) ? " in this sample" : "";
    const status = found.length ? `${from}–${to} of ${all}` : `No ${noun} matches`;
    this.find("[role=status]").textContent = status + within;
    this.find(".previous").disabled = this.page === 1;
    this.find(".next").disabled = this.page === pages;
    this.find(".clear").hidden = found.length === this.items.length;
    this.showFilters(state);
  }

  showFilters(state) {
    this.find("input").value = state.get("search") ?? "";
    for (const select of this.root.querySelectorAll("select")) {
      const value = state.get(select.name) ?? "";
      select.value = value;
      // A figure may link to a value that no item has.
      if (select.value !== value) select.add(new Option(value, value, false, true));
      select.classList.toggle("set", value !== "");
      select.parentElement.hidden = !value && this.sharedByAll.has(select.name);
    }
  }

  row(item) {
    const facet = (name) => item.facets.get(name)?.[0] ?? "";
    const outcome = facet("outcome");
    const word = outcome === "wrong" && facet("status") !== "ok" ? facet("status") : outcome;
    const ways = item.facets.get("change")?.slice(1) ?? [];
    const summary = make(
      "summary",
      "",
      tag(outcome, word || outcome),
      make("span", "title", ...ways.flatMap((way) => [tag(way, way), " "]), item.title),
      make("span", "cell", `${facet("model")} · ${facet("method")}`),
    );
    const row = make("details", "item", summary);
    const fill = () => row.childElementCount === 1 && row.append(this.opened(item));
    summary.onclick = () => {
      fill();
      if (!row.open) this.state.set("open", item.id);
      else if (this.state.get("open") === item.id) this.state.delete("open");
      if (this.page > 1) this.state.set("page", this.page);
      remember(`#${this.state}`);
    };
    row.open = item.id === this.state.get("open");
    if (row.open) fill();
    return row;
  }

  opened(item) {
    const facts = ["model", "method"].map((name) => BLOCKS.fact(name, item.facets.get(name)));
    facts.push(BLOCKS.fact("id", [item.itemId]));
    const [when, earlier] = unpacked(item.earlier);
    if (earlier) {
      const [, , , outcome, text] = earlier;
      facts.push(BLOCKS.fact("earlier answer", [tag(outcome, text), ` ${outcome}, on ${when}`]));
    }
    return BLOCKS.group("", [BLOCKS.facts("", facts), draw(item.body), this.everyAnswer(item)]);
  }

  // A row for each model and a column for each method. An answer that the list has is a link.
  everyAnswer(item) {
    const answers = unpacked(item.answers);
    if (answers.length < 2) return "";
    const listed = new Set(this.items.filter((each) => each.itemId === item.itemId).map((each) => each.id));
    const [models, methods] = [0, 1].map((at) => [...new Set(answers.map((each) => each[at]))]);
    const cells = models.map(() => methods.map(() => make("td")));
    for (const [model, method, repeat, outcome, text] of answers) {
      const id = [model, method, repeat, item.itemId].join("/");
      let entry = tag(outcome, text);
      if (id === item.id) entry.setAttribute("aria-current", "true");
      else if (listed.has(id)) {
        entry = make("a", "", entry);
        entry.href = `#${this.unfiltered()}&${new URLSearchParams({ search: item.itemId, open: id })}`;
      }
      entry.title = `${outcome}, repeat ${repeat}${listed.has(id) ? "" : ", not in this sample"}`;
      cells[models.indexOf(model)][methods.indexOf(method)].append(entry, " ");
    }
    const head = make("tr", "", ...["", ...methods].map((each) => make("th", "", each)));
    const rows = models.map((model, at) => make("tr", "", make("td", "", model), ...cells[at]));
    const table = make("div", "scroll", make("table", "answers", head, ...rows));
    return labelled(`Every cell's ${this.root.dataset.noun}`, table);
  }
}

const placesOf = new Map(lists);
const shown = new Map();
for (const root of document.querySelectorAll(".list")) {
  const { experiment } = root.dataset;
  shown.set(experiment, new ItemList(root, placesOf.get(experiment)));
}

// An address names one list's view. Each step of the history keeps the views of all lists.
function remember(address) {
  history.replaceState([...shown.values()].map((list) => String(list.state)), "", address);
}

function restore(views) {
  for (const view of views) {
    const state = new URLSearchParams(view);
    const list = shown.get(state.get("items"));
    if (list && String(list.state) !== view) list.show(state);
  }
}

function followAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  const list = shown.get(state.get("items"));
  list?.show(state);
  remember();
  (list?.find(".item[open]") ?? list?.root)?.scrollIntoView();
}

// Back and Forward bring a step's views with them, and the browser its place. A link brings none.
addEventListener("popstate", ({ state }) => (state ? restore(state) : followAddress()));
// A link to the present address makes no step, and must still lead there.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") !== location.hash) return;
  if (!location.hash.startsWith("#items=")) return;
  event.preventDefault();
  followAddress();
});
followAddress();
