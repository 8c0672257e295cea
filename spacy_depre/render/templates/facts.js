// The list of distinct facts. A row opens on the sentences in which its fact was found.

const ROWS = 20;
// How deep a row spells out nested events.
const DEEPEST = 3;
const VERDICT_NAMES = { right: "right", missed: "missed", false: "false", unjudged: "not judged" };

class FactList {
  // `onEntity` is given an entity, and `onFinding` a finding, that the reader asks for. The app
  // sets `onEnd`, which fetches more facts, and `actions`, which gives a fact's buttons.
  constructor({ onEntity, onFinding }) {
    Object.assign(this, { onEntity, onFinding, rows: new Map(), opened: new Set() });
    // Rows are made as the reader nears the end of the list, which keeps a filter quick.
    this.scroller = byId("fact-list").parentElement;
    this.scroller.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.scroller;
      if (scrollHeight - scrollTop < 2 * clientHeight) this.more();
    });
    byId("more-facts").addEventListener("click", () => this.more()[0]?.firstChild.focus());
  }

  more() {
    if (this.rows.size === this.listings.length) this.onEnd?.();
    return this.extend(ROWS);
  }

  show(listings, filters) {
    const mistakes = (each) => (filters.worstFirst ? each.missed + each.false : 0);
    const place = this.place();
    const focused = this.focused();
    const isNewOrder = ["entity", "worstFirst"].some(
      (name) =>
        (filters[name]?.key ?? filters[name]) !==
        (this.filters?.[name]?.key ?? this.filters?.[name]),
    );
    this.filters = filters;
    this.listings = [...listings.values()]
      .filter(({ fact }) => !fact.unlisted)
      .sort((a, b) => mistakes(b) - mistakes(a) || a.fact.id - b.fact.id);
    this.rows.clear();
    byId("fact-list").replaceChildren();
    this.extend(ROWS);
    this.restore(isNewOrder ? [] : place);
    this.focus(focused, { preventScroll: true });
    const none = filters.narrow
      ? "No fact matches the filters."
      : "No relation or event was found.";
    const count = DATA.matches ?? listings.size;
    const total = DATA.matches === undefined && DATA.totals?.facts;
    const rest = total > facts.length ? ` · this page has ${leading(facts.length, total)}` : "";
    byId("facts-note").textContent = (count ? plural(count, "distinct fact") : none) + rest;
  }

  // The rows in view, each with its distance from the top. While the reader has not scrolled, it
  // is the place from before, so that taking a filter back returns there.
  place() {
    const { scrollTop, clientHeight } = this.scroller;
    if (this.kept?.scrollTop === scrollTop) return this.kept.place;
    return [...this.rows]
      .map(([{ key }, row]) => [key, row.offsetTop - scrollTop, row.offsetHeight])
      .filter(([, top, height]) => scrollTop && -height < top && top < clientHeight);
  }

  restore(place) {
    const keys = new Set(this.listings.map(({ fact }) => fact.key));
    const [key, top] = place.find(([key]) => keys.has(key)) ?? [];
    this.scroller.scrollTop = key ? this.rowOf(key).offsetTop - top : 0;
    this.kept = { place, scrollTop: this.scroller.scrollTop };
  }

  rowOf(key) {
    const at = this.listings.findIndex(({ fact }) => fact.key === key);
    if (at >= 0) this.extend(Math.max(at + ROWS - this.rows.size, 0));
    return this.rows.get(this.listings[at]?.fact);
  }

  // The row that has the focus, its position, and which of its controls has it.
  focused() {
    const rows = [...this.rows];
    const at = rows.findIndex(([, row]) => row.contains(document.activeElement));
    if (at < 0) return null;
    const control = all("summary, button", rows[at][1]).indexOf(document.activeElement);
    return { key: rows[at][0].key, at, control };
  }

  // Where the row has gone, the one that took its place gets the focus.
  focus(focused, options) {
    if (!focused) return;
    const row = this.rowOf(focused.key);
    const control = row && all("summary, button", row)[focused.control];
    (control ?? (row ?? [...this.rows.values()][focused.at])?.firstChild)?.focus(options);
  }

  extend(count) {
    const next = this.listings.slice(this.rows.size, this.rows.size + count);
    const rows = next.map((listing) => this.row(listing));
    byId("fact-list").append(...rows);
    byId("more-facts").hidden = this.rows.size === this.listings.length && !DATA.more?.facts;
    return rows;
  }

  // Opens a fact's row alone. A nested event that the filters do not list gets a row at the top.
  reveal(listing) {
    let place = this.listings.findIndex(({ fact }) => fact === listing.fact);
    if (place < 0) {
      place = 0;
      this.listings.unshift(listing);
      byId("fact-list").prepend(this.row(listing));
    }
    if (place >= this.rows.size) this.extend(place + 1 - this.rows.size);
    this.closeAll();
    const row = this.rows.get(listing.fact);
    this.open(row, this.listings[place]);
    this.opened.add(listing.fact.key);
    this.scroller.scrollTop = row.offsetTop;
  }

  closeAll() {
    this.opened.clear();
    this.rows.forEach((row) => (row.open = false));
  }

  open(row, listing) {
    if (row.childElementCount === 1) row.append(this.sentences(listing));
    row.open = true;
  }

  row(listing) {
    const { fact } = listing;
    const click = (event) => {
      event.preventDefault();
      if (row.open) row.open = false;
      else this.open(row, listing);
      this.opened[row.open ? "add" : "delete"](fact.key);
    };
    const row = html(
      "details",
      { class: ["fact", ...stylesOf(listing)].join(" "), "data-fact": fact.id },
      html(
        "summary",
        { click },
        html("span", { class: "statement" }, statement(fact, qualifiedLabel(fact)), details(fact)),
        html("span", { class: "figures" }, figures(listing)),
      ),
    );
    if (this.filters.entity || this.opened.has(fact.key)) this.open(row, listing);
    this.rows.set(fact, row);
    return row;
  }

  sentences({ fact, findings: own }) {
    const others = [...fact.entities].filter(({ key }) => key !== this.filters.entity?.key);
    const link = (entity) => html("button", { click: () => this.onEntity(entity) }, entity.name);
    const isDoubted = ({ status }) => status !== fact.status;
    const best = own.toSorted((a, b) => isDoubted(a) - isDoubted(b) || b.score - a.score);
    return html(
      "div",
      { class: "sentences" },
      best.map((finding) => this.sentence(finding)),
      !this.filters.narrow &&
        fact.findings > own.length &&
        html("p", { class: "quiet" }, `And ${plural(fact.findings - own.length, "more sentence")}`),
      others.length > 0 && html("p", { class: "about quiet" }, "All about", others.map(link)),
      this.actions?.(fact),
    );
  }

  sentence(finding) {
    const verdict = verdictAt(finding, this.filters.least);
    const attributes = {
      class: "source",
      title: "Show it in the document",
      click: () => this.onFinding(finding),
    };
    return html(
      "p",
      { class: "sentence" },
      html(
        "span",
        { class: "text", dir: "auto" },
        finding.quote ? quotation(finding) : passage(finding),
      ),
      " ",
      finding.document || this.actions
        ? html("button", attributes, `${finding.source} ↓`)
        : html("span", { class: "quiet" }, `${finding.source} · `),
      !finding.gold && html("span", { class: "quiet" }, finding.score.toFixed(2)),
      finding.status !== "stated" && badge(finding.status, finding.status),
      finding.verified && badge("right", "verified", "The teacher agrees"),
      verdict && badge(verdict, `${VERDICTS[verdict]} ${VERDICT_NAMES[verdict]}`),
    );
  }
}

const badge = (style, text, title = text) => html("span", { class: `badge ${style}`, title }, text);

function statement(fact, label = fact.label, depth = 0) {
  const value = ({ entity, fact: nested, denied }) =>
    entity
      ? html(
          "bdi",
          { class: "name", style: `background: ${tint(entity.type)}`, title: describe(entity) },
          entity.name,
        )
      : html(
          "span",
          { class: "nested" },
          statement(nested, (denied ? "not " : "") + nested.label, depth + 1),
        );
  if (isPair(fact)) {
    const [head, tail] = fact.members.map(value);
    return [
      head,
      html("span", { class: "label" }, ` ${label} ${fact.symmetric ? "↔" : "→"} `),
      tail,
    ];
  }
  const trigger = fact.trigger && html("bdi", { class: "quiet" }, ` “${fact.trigger}”`);
  const opening = [html("span", { class: "label" }, label), trigger];
  if (depth === DEEPEST) return [opening, fact.members.length > 0 && " …"];
  const role = (member) => member.role && html("span", { class: "quiet" }, `${member.role}\u00a0`);
  return [opening, fact.members.map((member) => [" ", role(member), value(member)])];
}

// Values that disagree stand side by side, the likeliest first.
function details(fact) {
  return fact.details.map(([name, texts]) => [
    " ",
    html(
      "span",
      texts.length > 1
        ? { class: "detail disputed", title: "The findings disagree" }
        : { class: "detail" },
      html("span", { class: "quiet" }, `${name}\u00a0`),
      html("bdi", {}, texts.join(" | ")),
    ),
  ]);
}

const isPair = (fact) => fact.trigger === undefined && fact.members.length === 2;
const describe = ({ names, type }) => names.replaceAll(" | ", " · ") + (type && ` (${type})`);

function figures(listing) {
  const { fact } = listing;
  const mixed = ([name, count]) => badge(name, count < fact.findings ? `${count} ${name}` : name);
  const statuses = Object.entries(fact.statuses).filter(([name, n]) => n && name !== "stated");
  const verdicts = Object.keys(VERDICTS).filter((name) => listing[name]);
  return [
    fact.accepted && badge("right", "✓", "Judged right"),
    statuses.map(mixed),
    verdicts.map((name) => badge(name, `${VERDICTS[name]} ${listing[name]}`, VERDICT_NAMES[name])),
    html(
      "span",
      { class: "support" },
      fact.findings > fact.documents && `${fact.findings}× in `,
      plural(fact.documents, "doc"),
    ),
    html("span", { class: "score", title: "Best score" }, fact.score?.toFixed(2)),
  ];
}
