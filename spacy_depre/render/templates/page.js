// Joins the controls to the list of facts, the graph and the documents.

let chosenEntity = null;
// The app replaces this, to fetch what the filters ask for before it is shown.
let refresh = async () => update();
const labelBoxes = all("[name=label]");
const highlight = new Highlight();
const documentList = new DocumentList({ onMention: chooseMention });
const factList = new FactList({ onEntity: chooseEntity, onFinding: showFinding });
const factGraph = new FactGraph({
  onEntity: chooseEntity,
  onFact: (listing) => factList.reveal(listing),
});

function start(place) {
  linkRecords();
  documentList.attach();
  update(place);
}

function update(place = documentList.place()) {
  const filters = readFilters(chosenEntity);
  const selection = select(filters);
  const listings = listFacts(selection.listed, filters.least);
  const nested = listFacts(
    [
      ...withArguments(
        selection.listed.flatMap((each) => each.nested),
        filters.least,
      ),
    ],
    filters.least,
  );
  factList.show(listings, filters);
  showControls(filters);
  factGraph.show(listings, nested, filters.entity);
  documentList.show(selection, filters);
  documentList.restore(place);
  highlight.refresh();
}

function showControls({ least, entity, narrow, hiddenLabels }) {
  byId("least").value = least.toFixed(2);
  byId("entity").hidden = !entity;
  byId("entity").textContent = entity ? `About ${entity.name} ✕` : "";
  byId("clear").hidden = !narrow;
  if (labelBoxes.length) byId("all").checked = !hiddenLabels.size;
}

// Each step away from the list is an entry in the browser's history, so that Back returns.
function whereabouts() {
  return {
    entity: chosenEntity && { key: chosenEntity.key, name: chosenEntity.name },
    search: byId("search").value,
    least: byId("threshold").value,
    unticked: all("#filters [type=checkbox]").map((box) => !box.checked),
    list: factList.place(),
    focused: factList.focused(),
    document: documentList.place(),
  };
}

function step(change) {
  history.replaceState({ ...history.state, ...whereabouts() }, "");
  const isAway = change();
  history.pushState({ ...whereabouts(), list: [], focused: null, document: null, isAway }, "");
  byId("back").hidden = !isAway;
}

async function returnTo(state) {
  chosenEntity = state.entity;
  byId("search").value = state.search;
  byId("threshold").value = state.least;
  all("#filters [type=checkbox]").forEach((box, i) => (box.checked = !state.unticked[i]));
  await refresh();
  factList.restore(state.list);
  if (state.document) documentList.restore(state.document);
  else scrollTo(0, 0);
  factList.focus(state.focused);
}

function showFinding(finding) {
  step(() => true);
  documentList.reveal(finding);
}

// All about something means all, so no earlier filter stays.
async function showAll(entity, search = "") {
  step(() => {
    byId("filters").reset();
    byId("search").value = search;
    chosenEntity = entity;
  });
  await refresh();
  scrollTo(0, 0);
  byId("facts-heading").focus({ preventScroll: true });
}

function chooseEntity(entity) {
  if (entity && entity.key !== chosenEntity?.key) return showAll(entity);
  chosenEntity = null;
  byId("facts-heading").focus({ preventScroll: true });
  return refresh();
}

function chooseMention(words, entity) {
  const known = entity ?? entities.find((each) => each.name === words);
  showAll(known ?? null, known ? "" : words);
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", ({ target }) => {
  if (target.id === "all") labelBoxes.forEach((box) => (box.checked = target.checked));
  showControls(readFilters(chosenEntity));
  refresh();
});
byId("entity").addEventListener("click", () => chooseEntity(null));
byId("clear").addEventListener("click", () => {
  byId("filters").reset();
  chooseEntity(null);
});
byId("back").addEventListener("click", () => history.back());
for (const button of all("[data-go]")) {
  button.addEventListener("click", () =>
    goTo(byId(button.dataset.go), button.closest("#facts") ? "nearest" : "start"),
  );
}
document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape" || (target.id === "search" && target.value)) return;
  if (!byId("overview").checkVisibility() || document.querySelector("dialog[open]")) return;
  const wasLit = highlight.clear();
  if (!byId("back").hidden) return history.back();
  if (wasLit) return;
  const isInDocuments = target.closest("#documents");
  if (isInDocuments) return goTo(byId("facts-heading"));
  factList.closeAll();
  if (chosenEntity) chooseEntity(null);
});
NARROW.addEventListener("change", () => update());

history.scrollRestoration = "manual";
addEventListener("popstate", ({ state }) => {
  byId("back").hidden = !state?.isAway;
  if (state?.unticked) returnTo(state);
});

// The header's height depends on the labels, and what is scrolled to must not lie under it.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.scrollPaddingTop = `${target.offsetHeight + 24}px`;
  byId("overview").style.maxHeight = `max(320px, 100vh - ${target.offsetHeight + 104}px)`;
}).observe(document.querySelector("header"));

// After Back, a browser puts the controls as they were, but only once the script has run.
addEventListener("pageshow", () => {
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") setTimeout(refresh);
});
