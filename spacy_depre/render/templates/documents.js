// The drawn documents: hiding what the filters leave out, counting the rest, and their order.

// Below this width the arcs would be too small to read, and a document is running text.
const NARROW = matchMedia("(max-width: 760px)");

class DocumentList {
  // `onMention` is given the words of a mention that is clicked, and its entity if it has one.
  constructor({ onMention }) {
    this.onMention = onMention;
    document.addEventListener("keydown", ({ key }) => key === "Tab" && this.settleOrder());
    byId("fold").addEventListener("click", () => this.fold(!this.folded));
    byId("unmatched").addEventListener("click", () => {
      this.withUnmatched = !this.withUnmatched;
      this.arrange();
    });
    // A mention's words lie over its tint, so the click is looked for beneath them too.
    byId("documents").addEventListener("click", ({ target, clientX, clientY }) => {
      if (!target.closest(".words, [data-place]") || !getSelection().isCollapsed) return;
      const beneath = document.elementsFromPoint(clientX, clientY);
      const mention = beneath.map((each) => each.closest("[data-place]")).find(Boolean);
      const source = documents.find(({ element }) => element.contains(target));
      const place = mention?.dataset.place.split(" ").map((at) => at - source.origin);
      if (place) this.choose(source, place);
    });
  }

  choose(source, [start, end]) {
    const words = lettersOf(source).slice(start, end).join("");
    this.onMention(words, source.entities.get(`${start} ${end}`));
  }

  // Joins the records to their elements.
  attach() {
    ANNOTATIONS.clear();
    all(".document").forEach((element, i) => {
      const headings = all(".heading", element).map((chip) => {
        return {
          chip,
          events: chip.dataset.findings
            .trim()
            .split(" ")
            .map((id) => findings[id]),
        };
      });
      Object.assign(documents[i], {
        element,
        headings,
        annotations: all("svg", element).flatMap(annotationsOf),
      });
      element.querySelector(".skip").addEventListener("click", () => this.skip(documents[i]));
    });
    if (this.folded) this.fold(true);
  }

  show(selection, filters) {
    this.filters = filters;
    this.matching = new Set(selection.chosen.flatMap((finding) => finding.document ?? []));
    const total = {};
    const listed = new Set(NARROW.matches ? selection.listed : []);
    for (const source of documents) {
      if (source.matches || selection.named.has(source.name)) this.matching.add(source);
      if (NARROW.matches) this.showProse(source, listed, filters.least);
      const counts = filterAnnotations(source.annotations, selection, filters.least);
      if (JSON.stringify(counts) !== JSON.stringify(source.counts)) {
        source.element.querySelector(".counts").replaceChildren(...countsText(counts));
      }
      source.counts = counts;
      for (const { chip, events } of source.headings) {
        chip.classList.toggle("hidden", !events.some((event) => selection.drawn.has(event)));
      }
      for (const [name, count] of Object.entries(counts)) total[name] = (total[name] ?? 0) + count;
    }
    byId("counts").replaceChildren(...countsText(total));
    this.arrange();
  }

  showProse(source, listed, least) {
    source.prose ??= source.element.appendChild(
      prose(source, (place) => this.choose(source, place)),
    );
    for (const finding of source.findings) {
      finding.row.hidden = !listed.has(finding);
      if (listed.has(finding)) finding.row.replaceChildren(...describeFinding(finding, least));
    }
  }

  // The document at the top of the window and its distance from there, once the list is behind.
  // While the reader has not scrolled, it is the place from before.
  place() {
    if (this.kept?.scrollY === scrollY) return this.kept.place;
    const edge = Math.max(document.querySelector("header").getBoundingClientRect().bottom, 0);
    if (byId("documents-bar").getBoundingClientRect().top > edge + 40) return null;
    const isInView = ({ element }) =>
      !element.hidden && element.getBoundingClientRect().bottom > edge;
    const source = this.order?.find(isInView);
    return (
      source && { position: source.position, top: source.element.getBoundingClientRect().top, edge }
    );
  }

  // Where that document is filtered out, the next one takes its place.
  restore(place) {
    const at = this.order.findIndex(({ position }) => position === place?.position);
    const source = at >= 0 && this.order.slice(at).find(({ element }) => !element.hidden);
    if (source) {
      const top = source === this.order[at] ? place.top : place.edge;
      scrollBy(0, source.element.getBoundingClientRect().top - top);
    }
    this.kept = place && { place, scrollY };
  }

  arrange() {
    const unmatched = new Set(
      documents.filter((each) => this.filters.narrow && !this.matching.has(each)),
    );
    for (const source of documents)
      source.element.hidden = unmatched.has(source) && !this.withUnmatched;
    const count = plural(documents.length, "document");
    const total = DATA.totals?.documents;
    const rest = total > documents.length ? ` drawn, of ${NUMBERS.format(total)}` : "";
    byId("documents-note").textContent =
      (unmatched.size ? `Matches in ${this.matching.size} of ${count}` : count) + rest;
    byId("unmatched").hidden = !unmatched.size;
    byId("unmatched").textContent =
      `${this.withUnmatched ? "Hide" : "Show"} the ${unmatched.size} with no match`;

    const mistakes = ({ counts }) => (counts.missed ?? 0) + (counts.false ?? 0);
    this.order = this.filters.worstFirst
      ? documents.toSorted((a, b) => mistakes(b) - mistakes(a))
      : documents;
    this.order.forEach(({ element }, i) => (element.style.order = i));
  }

  // Moving the elements is slow, so the style orders them until Tab, which follows the elements.
  settleOrder() {
    const { children } = byId("documents");
    if (this.order.every(({ element }, i) => element === children[i])) return;
    const focused = document.activeElement;
    byId("documents").replaceChildren(...this.order.map(({ element }) => element));
    focused.focus({ preventScroll: true });
  }

  fold(folded) {
    this.folded = folded;
    documents.forEach(({ element }) => (element.open = !folded));
    byId("fold").textContent = folded ? "Unfold all" : "Fold all";
  }

  skip(source) {
    const next = this.order
      .slice(this.order.indexOf(source) + 1)
      .find(({ element }) => !element.hidden);
    goTo(next ? next.element.firstElementChild : byId("end"));
  }

  // Documents off the screen have only a guessed height, so the place is sought until it is still.
  async reveal(finding) {
    const { element, annotations } = finding.document;
    Object.assign(element, { open: true, hidden: false }).style.contentVisibility = "visible";
    const target = NARROW.matches
      ? finding.row
      : annotations.find((each) => each.finding === finding).element;
    for (let frame = 0, top = null; frame < 10; frame++) {
      if (top === target.getBoundingClientRect().top && frame > 1) break;
      goTo(target, "center");
      top = target.getBoundingClientRect().top;
      await new Promise(requestAnimationFrame);
      if (document.activeElement !== target) break;
    }
  }
}

// For the element of each drawn relation, event and argument, its record.
const ANNOTATIONS = new Map();

function annotationsOf(figure) {
  const strokes = all(".stroke", figure).values();
  return all(".depre-item", figure).map((element) => {
    const { dataset, classList } = element;
    const finding = findings[dataset.finding];
    const kind = ["relation", "event", "role"].find((name) => classList.contains(name));
    const annotation = {
      element,
      kind,
      finding,
      parts: kind === "event" ? [element] : [element, strokes.next().value],
      nested: findings[dataset.nested],
      gold: finding.gold,
      score: kind === "role" ? +dataset.score : finding.score,
      found: +dataset.found,
      verdict: Object.keys(VERDICTS).find((name) => classList.contains(name)),
      repeat: "repeat" in dataset,
      styles: { missed: classList.contains("missed") },
    };
    ANNOTATIONS.set(element, annotation);
    return annotation;
  });
}

// Gives the number of each kind of annotation that passes, or with gold of each verdict.
function filterAnnotations(annotations, { counted, drawn }, least) {
  const counts = {};
  for (const annotation of annotations) {
    const { finding, nested, kind, repeat } = annotation;
    const verdict = verdictAt(annotation, least);
    const passes = scoresEnough(annotation, least) && (!nested || scoresEnough(nested, least));
    const tallied = passes && counted.has(finding) && !repeat && !isFoundGold(annotation, least);
    if (tallied) counts[verdict ?? kind] = (counts[verdict ?? kind] ?? 0) + 1;
    restyle(annotation, "hidden", !(passes && drawn.has(finding)));
    restyle(annotation, "context", drawn.has(finding) && !counted.has(finding));
    restyle(annotation, "missed", verdict === "missed");
  }
  return counts;
}

function restyle({ styles, parts }, name, on) {
  if (Boolean(styles[name]) === on) return;
  styles[name] = on;
  parts.forEach((part) => part.classList.toggle(name, on));
}

function countsText(counts) {
  const names = COMPARED
    ? {
        right: "Right",
        missed: "Missed",
        false: "False",
        ...(counts.unjudged && { unjudged: "Not judged" }),
      }
    : { relation: "Relations", event: "Events" };
  return Object.entries(names).flatMap(([name, text], i) => [
    i ? " · " : "",
    html("span", { class: COMPARED && counts[name] ? name : "" }, `${text}: ${counts[name] ?? 0}`),
  ]);
}
