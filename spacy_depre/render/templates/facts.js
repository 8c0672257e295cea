// The list of distinct facts. A row opens on the sentences in which its fact was found.

const ROWS = 20;
// How deep a row spells out nested events.
const DEEPEST = 3;
// The characters that are kept on each side of an argument in a very long sentence.
const CONTEXT = 240;
const VERDICT_NAMES = { right: "right", missed: "missed", false: "false", unjudged: "not judged" };

class FactList {
  // `onEntity` is given an entity, and `onFinding` a finding, that the reader asks for.
  constructor({ onEntity, onFinding }) {
    Object.assign(this, { onEntity, onFinding, rows: new Map(), opened: new Set() });
    // Rows are made as the reader nears the end of the list, which keeps a filter quick.
    const scroller = byId("fact-list").parentElement;
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollHeight - scroller.scrollTop < 2 * scroller.clientHeight) this.extend(ROWS);
    });
    byId("more-facts").addEventListener("click", () => this.extend(ROWS)[0].firstChild.focus());
  }

  show(listings, filters) {
    const mistakes = (each) => (filters.worstFirst ? each.missed + each.false : 0);
    this.filters = filters;
    byId("fact-list").parentElement.scrollTop = 0;
    this.listings = [...listings.values()].sort(
      (a, b) => mistakes(b) - mistakes(a) || a.fact.id - b.fact.id,
    );
    this.rows.clear();
    byId("fact-list").replaceChildren();
    this.extend(ROWS);
    const none = findings.length
      ? "No fact matches the filters."
      : "No relation or event was found.";
    const total = DATA.totals?.facts;
    const rest = total > facts.length ? ` · this page has ${leading(facts.length, total)}` : "";
    byId("facts-note").textContent =
      (listings.size ? plural(listings.size, "distinct fact") : none) + rest;
  }

  extend(count) {
    const next = this.listings.slice(this.rows.size, this.rows.size + count);
    const rows = next.map((listing) => this.row(listing));
    byId("fact-list").append(...rows);
    byId("more-facts").hidden = this.rows.size === this.listings.length;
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
    row.parentElement.parentElement.scrollTop = row.offsetTop;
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
      this.opened[row.open ? "add" : "delete"](fact);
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
    if (this.filters.entity || this.opened.has(fact)) this.open(row, listing);
    this.rows.set(fact, row);
    return row;
  }

  sentences({ fact, findings: own }) {
    const others = [...fact.entities].filter((entity) => entity !== this.filters.entity);
    const link = (entity) => html("button", { click: () => this.onEntity(entity) }, entity.name);
    const isDoubted = ({ status }) => status !== fact.status;
    const best = own.toSorted((a, b) => isDoubted(a) - isDoubted(b) || b.score - a.score);
    return html(
      "div",
      { class: "sentences" },
      best.map((finding) => this.sentence(finding)),
      others.length > 0 && html("p", { class: "about quiet" }, "All about", others.map(link)),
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
      html("span", { class: "text", dir: "auto" }, finding.quote ?? passage(finding)),
      " ",
      finding.document
        ? html("button", attributes, `${finding.document.name} ↓`)
        : html("span", { class: "quiet" }, `${finding.source} · `),
      !finding.gold && html("span", { class: "quiet" }, finding.score.toFixed(2)),
      finding.status !== "stated" && badge(finding.status, finding.status),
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
      texts.length > 1 ? { class: "detail disputed", title: "The findings disagree" } : { class: "detail" },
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

// The sentences that hold a finding's arguments, with those and its evidence marked. The offsets
// count code points, as Python does.
function passage({ document: source, highlights }) {
  const letters = (source.letters ??= [...source.text]);
  const members = highlights.filter(([, , kind]) => kind !== "evidence");
  const stretches = members.map(([start, end]) => sentenceAround(source, start, end));
  const parts = [];
  let done = null;
  for (const [start, end] of stretches.sort((a, b) => a[0] - b[0])) {
    if (done === null ? !source.sentences.includes(start) : start > done) parts.push(" … ");
    if (end > done) parts.push(marked(letters, Math.max(start, done), end, highlights));
    done = Math.max(done, end);
  }
  if (done < letters.length && !source.sentences.includes(done)) parts.push(" …");
  return parts;
}

function sentenceAround({ sentences, letters }, start, end) {
  const first = sentences.findLast((at) => at <= start);
  const last = sentences.find((at) => at >= end) ?? letters.length;
  if (last - first <= 4 * CONTEXT) return [first, last];
  return [Math.max(first, start - CONTEXT), Math.min(last, end + CONTEXT)];
}

function marked(letters, start, end, highlights) {
  const inside = highlights.flatMap(([a, b]) => [a, b]).filter((at) => start < at && at < end);
  const cuts = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const text = letters.slice(cuts[i], to).join("");
    const kinds = highlights.filter(([a, b]) => a <= cuts[i] && to <= b).map(([, , kind]) => kind);
    const [, , , name] = highlights.find(([, b, , name]) => name && b === to) ?? [];
    return [
      kinds.length ? html("mark", { class: kinds.join(" ") }, text) : text,
      name && html("span", { class: "antecedent" }, ` [${name}]`),
    ];
  });
}
