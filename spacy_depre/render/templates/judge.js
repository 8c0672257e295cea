// One fact at a time, with its best sentences, and the keys that judge it.

// How many characters of the sentences before and after a finding's own are shown.
const BEFORE = 260;
const AFTER = 160;

class Judge {
  constructor() {
    this.label = "";
    this.answers = new Answers(byId("answers"), [
      ["r", "Right", "yes", () => this.judge("right")],
      ["w", "Wrong", "no", () => this.judge("wrong")],
      ["t", "Turned round", "", () => this.judge("turned")],
      ["l", "Another label", "", () => this.relabel()],
      ["n", "Wrong name", "", () => this.rename()],
      ["s", "Unsure", "", () => this.judge("unsure")],
      ["u", "Undo", "minor", () => undoInView()],
      ["d", "Whole document", "minor", () => this.show(this.card, !this.isWhole)],
      ["m", "Add a missed relation", "minor", () => this.addMissed()],
    ]);
  }

  // A fact that was sought out in the list is shown once, and then the list comes back.
  async enter() {
    const { sought } = this;
    this.sought = null;
    this.answers.enable(() => false);
    fill("card");
    if (sought) this.show({ ...(await ask("card", sought)), isSought: true });
    else await this.next();
  }

  async next() {
    const { card, state } = await ask("next", { label: this.label });
    showState(state, { isFollowed: false });
    this.show(card);
  }

  async judge(verdict, more) {
    const { fact, finding, sample, isSought } = this.card;
    await give("judge", { fact: fact.key, finding, sample, verdict, ...more });
    if (isSought) history.back();
    else await this.next();
  }

  async relabel() {
    const { label, trigger } = this.card.fact;
    const labels = state.labels[trigger === undefined ? "relation" : "event"];
    const chosen = await askLabel(
      `Not ${label}, but:`,
      labels.filter((each) => each !== label),
    );
    if (chosen) await this.judge("label", { label: chosen });
  }

  async rename() {
    const { fact } = this.card;
    const names = fact.trigger === undefined ? await askNames(fact) : [];
    if (names) await this.judge("name", { names });
  }

  addMissed() {
    const [{ document: source, highlights }] = this.card.findings;
    return addMissed(source, stretchOf(source, highlights)[0]);
  }

  // The fact whose verdict was taken back is the one to judge again.
  async undone({ fact, finding, sample }) {
    if (!fact) return this.next();
    const card = await ask("card", { fact, finding }).catch(() => null);
    if (!card) return this.next();
    this.show({ ...card, sample });
    showState(await ask("state"));
  }

  show(card, isWhole = false) {
    Object.assign(this, { card, isWhole });
    const canTurn = card && isPair(card.fact) && !card.fact.symmetric;
    this.answers.enable((key) => key === "u" || (card && (key !== "t" || canTurn)));
    fill("card", card ? this.content(card) : this.finished());
    byId("card").scrollTop = 0;
    const block = isWhole ? "center" : "nearest";
    byId("card").querySelector("mark")?.scrollIntoView({ block });
    byId("card").focus({ preventScroll: true });
  }

  content({ fact, findings: best, sample }) {
    const drawn = `Drawn at random${this.label && ` from ${this.label}`}`;
    const support =
      fact.findings > best.length ? ` · the best of ${plural(fact.findings, "sentence")}` : "";
    const own = details(fact);
    return [
      html(
        "div",
        { class: "quiet" },
        `${sample ? drawn : "Sought out"} · Does the text say this?${support}`,
      ),
      html(
        "h2",
        { class: `claim statement ${fact.status}` },
        statement(fact, qualifiedLabel(fact)),
        own.length > 0 && html("span", { class: "details" }, own),
      ),
      (this.isWhole ? best.slice(0, 1) : best).map((finding) => excerpt(finding, this.isWhole)),
    ];
  }

  finished() {
    const title =
      state?.precision.rows === 0 && !state.verdicts
        ? "The table has no rows"
        : `Every ${this.label} row has a verdict`;
    const hint = this.label
      ? "Choose another label, or this one again for all rows."
      : "New rows come here when extract has read more documents.";
    return html("div", { class: "empty" }, html("h2", {}, title), html("p", {}, hint));
  }
}

// From the start of a finding's first sentence to the end of its last.
function stretchOf(source, highlights) {
  lettersOf(source);
  const sentences = highlights.map(([start, end]) => sentenceAround(source, start, end));
  return [
    Math.min(...sentences.map(([start]) => start)),
    Math.max(...sentences.map(([, end]) => end)),
  ];
}

function excerpt(finding, isWhole) {
  const { document: source, highlights, status } = finding;
  const letters = lettersOf(source);
  const [start, end] = stretchOf(source, highlights);
  const first = isWhole ? 0 : (source.sentences.find((at) => at >= start - BEFORE) ?? start);
  const ends = [...source.sentences, letters.length];
  const last = isWhole ? letters.length : (ends.findLast((at) => at <= end + AFTER) ?? end);
  // A neighbour that is too long to show whole is cut at a word.
  const before =
    first < start
      ? letters.slice(first, start).join("")
      : cut(letters.slice(Math.max(start - BEFORE / 2, 0), start), /^\S*/);
  const after =
    last > end
      ? letters.slice(end, last).join("")
      : cut(letters.slice(end, end + AFTER / 2), /\S*$/);
  const own =
    isWhole || end - start < 1000 ? marked(letters, start, end, highlights) : passage(finding);
  const around = (text) => html("span", { class: "around" }, text);
  return html(
    "blockquote",
    { class: "excerpt" },
    html("p", { dir: "auto" }, around(before), own, around(after)),
    html("span", { class: "quiet" }, source.name, " "),
    status !== "stated" && badge(status, status),
  );
}

const cut = (letters, edge) => (letters.length ? letters.join("").replace(edge, "…") : "");
