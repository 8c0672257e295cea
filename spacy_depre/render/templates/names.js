// Two names that may be one entity, to merge or to keep apart.

class Names {
  constructor() {
    this.skipped = 0;
    this.answers = new Answers(byId("pair-answers"), [
      ["r", "The same", "yes", () => this.merge(true)],
      ["w", "Not the same", "no", () => this.merge(false)],
      ["u", "Undo", "minor", () => undoInView()],
      ["s", "Skip", "minor", () => this.enter(++this.skipped)],
    ]);
  }

  async enter() {
    this.answers.enable(() => false);
    const { card, state } = await ask("names", { skipped: this.skipped });
    this.card = card;
    this.answers.enable((key) => key === "u" || card);
    const none = [
      html("h2", {}, "No names are in doubt"),
      html("p", {}, "To merge others, list them in the folder's aliases.csv."),
    ];
    fill("pair", card ? this.content(card) : html("div", { class: "empty" }, none));
    byId("pair").focus({ preventScroll: true });
    showState(state);
  }

  async merge(same) {
    const [name, alias] = this.card.sides.map((side) => side.name);
    await give("merge", { name, alias, same });
    await this.enter();
  }

  content({ sides, reason }) {
    const example = ([quote, words]) => {
      const at = quote.indexOf(words);
      const parts =
        at < 0
          ? quote
          : [
              quote.slice(0, at),
              html("mark", { class: "argument" }, words),
              quote.slice(at + words.length),
            ];
      return html("blockquote", { class: "excerpt" }, html("p", { dir: "auto" }, parts));
    };
    const side = ({ name, examples }) =>
      html("div", {}, html("h2", { class: "claim" }, html("bdi", {}, name)), examples.map(example));
    return [
      html("div", { class: "quiet" }, `Are these one and the same, in all documents? · ${reason}`),
      html("div", { class: "two" }, sides.map(side)),
    ];
  }
}
