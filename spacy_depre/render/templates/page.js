// Joins the controls to the list of facts, the graph and the documents.

let chosenEntity = null;
const labelBoxes = all("[name=label]");
const highlight = new Highlight();
const documentList = new DocumentList();
const factList = new FactList({
  onEntity: chooseEntity,
  onFinding: (finding) => documentList.reveal(finding),
});
const factGraph = new FactGraph({
  onEntity: chooseEntity,
  onFact: (listing) => factList.reveal(listing),
});

function update() {
  const filters = readFilters(chosenEntity);
  const selection = select(filters);
  const listings = listFacts(selection.listed, filters.least);
  const nested = listFacts(
    [...withArguments(selection.listed.flatMap((each) => each.nested), filters.least)],
    filters.least,
  );
  factList.show(listings, filters);
  showControls(filters);
  factGraph.show(listings, nested, filters.entity);
  documentList.show(selection, filters);
  highlight.refresh();
}

function showControls({ least, entity, narrow, hiddenLabels }) {
  byId("least").value = least.toFixed(2);
  byId("entity").hidden = !entity;
  byId("entity").textContent = entity ? `About ${entity.name} ✕` : "";
  byId("clear").hidden = !narrow;
  if (labelBoxes.length) byId("all").checked = !hiddenLabels.size;
}

function chooseEntity(entity) {
  chosenEntity = entity === chosenEntity ? null : entity;
  update();
  byId("facts-heading").focus({ preventScroll: true });
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", ({ target }) => {
  if (target.id === "all") labelBoxes.forEach((box) => (box.checked = target.checked));
  update();
});
byId("entity").addEventListener("click", () => chooseEntity(null));
byId("clear").addEventListener("click", () => {
  byId("filters").reset();
  chooseEntity(null);
});
for (const button of all("[data-go]")) {
  button.addEventListener("click", () =>
    goTo(byId(button.dataset.go), button.closest("#facts") ? "nearest" : "start"),
  );
}
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || (target.id === "search" && target.value) || highlight.clear()) return;
  factList.closeAll();
  if (chosenEntity) chooseEntity(null);
});

// The header's height depends on the labels, and what is scrolled to must not lie under it.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.scrollPaddingTop = `${target.offsetHeight + 24}px`;
  byId("overview").style.maxHeight = `max(320px, 100vh - ${target.offsetHeight + 104}px)`;
}).observe(document.querySelector("header"));

// After Back, a browser puts the controls as they were, but only once the script has run.
addEventListener("pageshow", () => {
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") setTimeout(update);
});
update();
