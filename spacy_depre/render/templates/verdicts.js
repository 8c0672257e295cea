// All verdicts so far, the latest first, of which any can be taken back.

class VerdictList {
  constructor() {
    byId("verdict-search").addEventListener("input", () => this.enter());
  }

  async enter() {
    const search = byId("verdict-search").value;
    const { entries, matches } = await ask("history", { search });
    if (search !== byId("verdict-search").value) return;
    const shown = matches > entries.length ? `The latest ${entries.length} of ` : "";
    byId("verdicts-note").textContent = shown + plural(matches, "verdict");
    fill(
      "verdict-list",
      entries.map((entry) => this.row(entry)),
    );
  }

  row(entry) {
    const [kind, text] = describeEntry(entry);
    return html(
      "div",
      { class: "entry" },
      badge(ANSWERS[entry.verdict]?.[1] ?? "unjudged", kind),
      html(
        "div",
        {},
        html("bdi", {}, text),
        html("div", { class: "quiet", dir: "auto" }, entry.sentence),
      ),
      html("button", { click: () => undoInView(entry.id) }, "Undo"),
    );
  }
}
