// Feeds the page's list, graph and documents from the server, a part at a time.

const FACTS_A_TIME = 60;
const DOCUMENTS_A_TIME = 5;
// The documents are drawn once the typing has paused for so many milliseconds.
const PAUSE = 250;

const versionOfFolder = () => `${state?.snapshot} ${state?.verdicts} ${given.at(-1)}`;

class Explorer {
  // `onJudge` is given a fact that needs more than a yes or a no.
  constructor({ onJudge }) {
    this.turn = 0;
    // How far the reader had come under each query, to return there.
    this.reached = new Map();
    refresh = () => this.enter();
    factList.onFinding = (finding) => this.showFinding(finding);
    factList.onEnd = () => DATA.more?.facts && this.extend("facts", this.wanted.facts);
    factList.actions = (fact) =>
      html(
        "p",
        { class: "actions" },
        html("button", { click: () => this.judge(fact, "right") }, "✓ Right"),
        html("button", { click: () => this.judge(fact, "wrong") }, "✗ Wrong"),
        html("button", { click: () => onJudge(fact) }, "Correct it…"),
      );
    byId("more-documents").addEventListener("click", () =>
      this.extend("documents", DOCUMENTS_A_TIME),
    );
  }

  query() {
    const { entity, least, hiddenLabels, hiddenStatuses } = readFilters(chosenEntity);
    const search = byId("search").value;
    // An event that stands in words is no entity to the server.
    const about = /^\d+$/.test(entity?.key) ? entity.key : null;
    return {
      search,
      least,
      entity: about,
      labels: [...hiddenLabels],
      statuses: [...hiddenStatuses],
    };
  }

  // New filters get their facts first, since those come quickly, and then their documents.
  async enter() {
    if (document.body.dataset.view !== "explore") return;
    const query = JSON.stringify(this.query());
    if (query === this.filtered) return this.version === versionOfFolder() || this.load();
    this.filtered = query;
    const opening = { facts: FACTS_A_TIME, documents: DOCUMENTS_A_TIME, opened: [] };
    this.wanted = this.reached.get(query) ?? opening;
    this.reached.set(query, this.wanted);
    if (documentList.place()) return this.load();
    await this.load({ documents: 0 });
    const { turn } = this;
    setTimeout(() => turn === this.turn && this.load(), PAUSE);
  }

  extend(kind, count) {
    if (this.pending) return;
    this.wanted[kind] = Math.min(this.wanted[kind] + count, { facts: 5000, documents: 50 }[kind]);
    this.load();
  }

  // One request is out at a time, and of those that wait only the latest is sent.
  async load(instead) {
    const turn = ++this.turn;
    await this.pending?.catch(() => {});
    if (turn !== this.turn) return;
    const version = instead ? null : versionOfFolder();
    this.pending = ask("explore", { ...this.query(), ...this.wanted, ...instead });
    const data = await this.pending.finally(() => (this.pending = null));
    if (turn !== this.turn) return;
    this.version = version;
    this.show(data);
  }

  show(data) {
    const place = documentList.place();
    DATA = data;
    byId("documents").innerHTML = data.drawn; // The server's templates have escaped all text.
    byId("more-documents").hidden = !data.more.documents;
    start(place);
    for (const { element, position } of documents) {
      const click = async () => addMissed(await ask("document", { position }));
      element
        .querySelector(".skip")
        .after(html("button", { class: "add", click }, "+ Add a missed relation"));
    }
  }

  async showFinding({ fact, document: source, position = source.position }) {
    this.wanted.opened = [position, ...this.wanted.opened].slice(0, DOCUMENTS_A_TIME);
    this.wanted.documents = Math.max(this.wanted.documents, 1);
    await this.load();
    const isIt = (each) => each.fact?.key === fact.key && each.document?.position === position;
    if (findings.some(isIt)) showFinding(findings.find(isIt));
    else toast("That document is too long to draw.");
  }

  async judge({ key }, verdict) {
    await give("judge", { fact: key, verdict });
    await this.load();
    showState(await ask("state"));
  }
}
