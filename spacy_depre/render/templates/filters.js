// What the controls let through. A finding is one relation or event at one place in a document,
// and a fact is what all its findings say. A fact's names, score, status and counts come from the
// table of facts, and no filter changes them. `index.py` writes the records.

let entities, facts, findings, documents;
const COMPARED = document.body.matches(".compared");
const VERDICTS = { right: "✓", missed: "○", false: "✗", unjudged: "?" };

const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

// A fact's own entities, and those of the events nested in it.
const entitiesOf = (fact) =>
  (fact.entities ??= new Set(fact.members.flatMap((m) => m.entity ?? [...entitiesOf(m.fact)])));

// Turns the positions by which the records of DATA refer to each other into the records.
function linkRecords() {
  ({ entities, facts, findings, documents } = DATA);
  DATA.hues.forEach(([type, hue]) => HUES.set(type, hue));
  entities.forEach((entity, id) => Object.assign(entity, { id, words: searchable(entity.names) }));
  facts.forEach((fact, id) => {
    fact.id = id;
    for (const member of fact.members) {
      member.entity = entities[member.entity];
      member.fact = facts[member.fact];
    }
    const details = fact.details.flatMap(([, texts]) => texts);
    fact.words = searchable([fact.trigger, fact.triggers, details].flat().join("\n"));
  });
  facts.forEach(entitiesOf);
  documents.forEach((source) => Object.assign(source, { findings: [], entities: new Map() }));
  // A finding about an unlinked pronoun has no fact, and one that is only quoted has no document.
  for (const finding of findings) {
    finding.fact = facts[finding.fact];
    finding.document = documents[finding.document];
    finding.nested = finding.nested.map((id) => findings[id]);
    finding.source ??= finding.document.name;
    finding.document?.findings.push(finding);
    if (finding.fact && finding.trigger) finding.fact.words += `\n${searchable(finding.trigger)}`;
    for (const [start, end, entity] of finding.members ?? []) {
      finding.document.entities.set(`${start} ${end}`, entities[entity]);
    }
  }
}

function readFilters(entity) {
  const unticked = (name) => new Set(all(`[name=${name}]:not(:checked)`).map((box) => box.value));
  const filters = {
    entity,
    terms: searchable(byId("search").value).split(/\s+/).filter(Boolean),
    least: +byId("threshold").value,
    hiddenLabels: unticked("label"),
    hiddenStatuses: unticked("status"),
    mistakesOnly: COMPARED && byId("mistakes").checked,
    worstFirst: COMPARED && byId("worst-first").checked,
  };
  const { terms, least, hiddenLabels, hiddenStatuses, mistakesOnly } = filters;
  filters.narrow = Boolean(
    entity || terms.length || least || hiddenLabels.size || hiddenStatuses.size || mistakesOnly,
  );
  return filters;
}

// Something gold becomes a miss when the prediction that found it falls below the slider.
const verdictAt = ({ gold, verdict, found }, least) =>
  gold && verdict === "right" && found < least ? "missed" : verdict;
const isMistake = (verdict) => verdict === "missed" || verdict === "false";
const isFoundGold = (finding, least) => finding.gold && verdictAt(finding, least) === "right";
const scoresEnough = (finding, least) => finding.gold || finding.score >= least;

// In the app, the server has searched all the facts, and says which of these match.
function factMatches(fact, { entity, terms }) {
  if (entity && ![...fact.entities].some(({ key }) => key === entity.key)) return false;
  const has = (term) => [fact, ...fact.entities].some(({ words }) => words.includes(term));
  return fact.matches ?? terms.every(has);
}

// The documents with the id that is searched for. A part of an id will do if no fact matches.
function namedDocuments({ terms }, inPart) {
  const id = terms.join(" ");
  const fits = (name) => (inPart ? searchable(name).includes(id) : searchable(name) === id);
  const names = [...documents.map(({ name }) => name), ...findings.map(({ source }) => source)];
  return new Set(id && DATA.matches === undefined ? [...new Set(names)].filter(fits) : []);
}

// `counted` pass every filter but "mistakes only", and `chosen` that too. `drawn` adds the events
// that are their arguments, whatever their labels. `listed` leaves gold that was found to its
// prediction.
function select(filters) {
  const { entity, terms, least, hiddenLabels, hiddenStatuses, mistakesOnly } = filters;
  const matching = new Set(facts.filter((fact) => factMatches(fact, filters)));
  const named = namedDocuments(filters, !matching.size);
  const isFound = ({ fact, source }) =>
    (fact ? matching.has(fact) : !entity && !terms.length) ||
    (named.has(source) && (!entity || (fact && factMatches(fact, { entity, terms: [] }))));
  const counted = findings.filter(
    (each) =>
      isFound(each) &&
      !hiddenLabels.has(each.label) &&
      !hiddenStatuses.has(each.status) &&
      scoresEnough(each, least),
  );
  const chosen = counted.filter((each) => !mistakesOnly || isMistake(verdictAt(each, least)));
  const listed = chosen.filter((each) => !isFoundGold(each, least));
  const drawn = withArguments(chosen, least);
  return { counted: new Set(counted), chosen, listed, drawn, named };
}

function withArguments(some, least) {
  const enough = (each) => scoresEnough(each, least);
  const family = new Set(some.filter(enough));
  for (const { nested } of family) nested.filter(enough).forEach((each) => family.add(each));
  return family;
}

// For each fact, those of `some` findings that it has, and with gold the tally of their verdicts.
function listFacts(some, least) {
  const listings = new Map();
  for (const finding of some.filter(({ fact }) => fact)) {
    const { fact, repeat } = finding;
    const verdict = verdictAt(finding, least);
    if (!listings.has(fact)) listings.set(fact, emptyListing(fact));
    const listing = listings.get(fact);
    listing.findings.push(finding);
    if (verdict) listing.verdicts.add(verdict);
    if (verdict && !repeat && !isFoundGold(finding, least)) listing[verdict] += 1;
  }
  return listings;
}

function emptyListing(fact) {
  return { fact, findings: [], verdicts: new Set(), right: 0, missed: 0, false: 0, unjudged: 0 };
}

// A fact looks false only if no finding of it is right.
function stylesOf({ fact, verdicts }) {
  const verdict = ["right", "false", "missed", "unjudged"].find((each) => verdicts.has(each));
  return [fact.status, verdict].filter(Boolean);
}

const qualifiedLabel = ({ status, label }) => (DATA.statusWords[status] ?? "") + label;
