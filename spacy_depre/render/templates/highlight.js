// One annotation, node or edge is highlighted at a time, and the footer describes that one. It is
// the one that was clicked or reached with Tab, or failing that the one under the pointer.

const VERDICT_PREFIXES = { missed: "Missed: ", false: "False find: ", unjudged: "Not judged: " };

class Highlight {
  constructor() {
    this.hint = byId("details").textContent;
    this.lit = [];
    const itemAt = ({ target }) => target.closest(".depre-item");
    document.addEventListener("mouseover", (event) => {
      this.pointed = itemAt(event) ?? edgeOfRow(event.target);
      this.refresh();
    });
    document.addEventListener("focusin", (event) => {
      // It stays while the reader is at the filters.
      if (!event.target.closest("header")) this.keep(itemAt(event));
    });
    document.addEventListener("mousedown", (event) => {
      if (event.target.closest("main")) this.keep(itemAt(event));
    });
  }

  keep(item) {
    this.kept = item;
    this.refresh();
  }

  // Says whether there was anything to clear. The focus stays, so that Tab goes on from there.
  clear() {
    const { kept } = this;
    this.pointed = null;
    this.keep(null);
    return Boolean(kept);
  }

  refresh() {
    const isShown = (item) =>
      item?.isConnected && !item.closest(".hidden, [hidden], details:not([open])");
    if (!isShown(this.kept)) this.kept = null;
    const item = [this.kept, this.pointed].find(isShown);
    const lit = item
      ? [
          [item, "active"],
          [item.closest("svg"), "dimmed"],
          ...relatedTo(item).map((each) => [each, "related"]),
        ]
      : [];
    this.lit.forEach(([element, name]) => element.classList.remove(name));
    lit.forEach(([element, name]) => element.classList.add(name));
    this.lit = lit;
    const text = item ? description(item) : this.hint;
    if (byId("details").textContent !== text) byId("details").textContent = text;
  }
}

function edgeOfRow(target) {
  const row = target.closest(".fact");
  const drawn = row ? all(`#graph [data-fact="${row.dataset.fact}"]`) : [];
  return drawn.find((each) => each.matches(".node")) ?? drawn[0];
}

// An arc's own stroke, and with an event all its arguments, and the events nested in it.
function relatedTo(item) {
  const annotation = ANNOTATIONS.get(item);
  if (!annotation)
    return item.dataset.fact ? all(`#graph [data-fact="${item.dataset.fact}"]`) : edgesAt(item);
  const { kind, finding, nested, parts } = annotation;
  const family = new Set(kind === "event" ? [finding] : nested ? [nested] : []);
  for (const member of family) member.nested.forEach((each) => family.add(each));
  const related = finding.document.annotations.filter((each) => family.has(each.finding));
  return [parts, related.map((each) => each.parts)].flat(2);
}

function edgesAt(node) {
  const entity = entities[node.dataset.entity];
  return all("#graph [data-fact]").filter((each) =>
    facts[each.dataset.fact].members.some((m) => m.entity === entity),
  );
}

function description(item) {
  const verdict = Object.keys(VERDICT_PREFIXES).find((name) => item.classList.contains(name));
  const { kind, finding } = ANNOTATIONS.get(item) ?? {};
  const differs = kind === "event" && !verdict && isMistake(finding.verdict);
  const note = differs ? "\nThe trigger is on both sides, but not with these arguments." : "";
  return (VERDICT_PREFIXES[verdict] ?? "") + item.querySelector("title").textContent + note;
}
