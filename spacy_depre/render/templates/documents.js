// The drawn documents: hiding what the filters leave out, counting the rest, and their order.

class DocumentList {
  constructor() {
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
    document.addEventListener("keydown", ({ key }) => key === "Tab" && this.settleOrder());
    byId("fold").addEventListener("click", () => this.fold(!this.folded));
    byId("unmatched").addEventListener("click", () => {
      this.withUnmatched = !this.withUnmatched;
      this.arrange();
    });
  }

  show(selection, filters) {
    this.filters = filters;
    this.matching = new Set(selection.chosen.flatMap((finding) => finding.document ?? []));
    const total = {};
    for (const source of documents) {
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

  arrange() {
    const unmatched = new Set(
      documents.filter((each) => this.filters.narrow && !this.matching.has(each)),
    );
    for (const source of documents)
      source.element.hidden = unmatched.has(source) && !this.withUnmatched;
    const count = plural(documents.length, "document");
    const total = DATA.totals?.documents;
    const rest = total > documents.length ? ` · this page has ${leading(documents.length, total)}` : "";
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

  reveal(finding) {
    finding.document.element.open = true;
    goTo(finding.document.annotations.find((each) => each.finding === finding).element, "center");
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
