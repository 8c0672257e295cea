// The panel with the table's precision, overall and for each label, and its thresholds.

class PrecisionPanel {
  // `onLabel` is given the label that the user wants to measure, and `onChange` follows thresholds.
  constructor({ onLabel, onChange }) {
    Object.assign(this, { onLabel, onChange });
    byId("keep").addEventListener("submit", (event) => {
      event.preventDefault();
      this.keep(parseInt(byId("target").value) / 100);
    });
  }

  async keep(target) {
    byId("keep-note").textContent = "Weighing the verdicts…";
    try {
      given.push((await ask("keep", { target })).id);
      byId("keep-note").textContent = "";
      this.onChange();
    } catch (error) {
      byId("keep-note").textContent = error.message;
    }
  }

  show({ precision: report, isBehind }, chosen) {
    byId("saved").textContent = isBehind
      ? "All is saved. Updating facts.csv…"
      : "facts.csv is up to date.";
    const shown = JSON.stringify([report, chosen]);
    if (shown === this.shown) return;
    this.shown = shown;
    const { precision, interval, rows, sample, unsure, skipped, uncorrected, next, note } = report;
    const line = (text, style = "quiet") => text && html("p", { class: style }, text);
    const goal = chosen ? report.labels[chosen]?.next : next;
    fill(
      "figure",
      html("h2", {}, "How right is the table?"),
      interval && [
        html(
          "p",
          { class: note && "stale" },
          html("span", { class: "share" }, percent(precision)),
          `of ${plural(rows, "row")}`,
        ),
        scale(report),
        line(
          interval[0] < interval[1]
            ? `95% interval: ${range(interval)}`
            : "Every row has been judged.",
          "",
        ),
        line(note, "stale"),
        line(sample && !note && `From a random sample of ${plural(sample, "row")}.`),
        uncorrected.interval &&
          !Object.keys(report.thresholds).length &&
          percent(uncorrected.precision) !== percent(precision) &&
          line(`Before your corrections: ${percent(uncorrected.precision)}.`),
        line(
          unsure + skipped &&
            `${plural(unsure + skipped, "unsure or skipped row")} ${unsure + skipped > 1 ? "widen" : "widens"} the interval.`,
        ),
      ],
      !interval &&
        line(
          `Judge rows as they come, at random from all ${NUMBERS.format(rows)}, for a figure that you can quote.`,
          "",
        ),
      goal &&
        line(
          `About ${plural(goal.verdicts, sample ? "more verdict" : "verdict")}${chosen && ` on ${chosen}`} would narrow it to ${Math.round(100 * goal.width)} points.`,
          "goal",
        ),
    );
    const labels = Object.entries(report.labels);
    fill(
      "by-label",
      labels.length > 1 && [
        html("h2", {}, "By label"),
        line("Choose one to judge only its rows."),
        labels.map(([label, each]) => this.label(label, each, label === chosen)),
      ],
    );
    const thresholds = Object.entries(report.thresholds).map(
      ([label, least]) => `${label} ${least === null ? "left out" : `from ${least.toFixed(2)}`}`,
    );
    fill(
      "thresholds",
      thresholds.length > 0 && [
        thresholds.join(" · "),
        html("button", { click: () => this.keep(0) }, "Lift them"),
      ],
    );
  }

  label(label, figures, isChosen) {
    const { precision, interval, sample, rows } = figures;
    const title = `${interval ? `95% interval: ${range(interval)}. ` : ""}${sample} of ${plural(rows, "row")} in the sample.`;
    return html(
      "button",
      { title, "aria-pressed": isChosen, click: () => this.onLabel(isChosen ? "" : label) },
      html("span", {}, label),
      scale(figures),
      html("span", {}, interval ? percent(precision) : "–"),
      html(
        "span",
        { class: "quiet" },
        interval ? range(interval).replaceAll("%", "").replace(" to ", "–") : "",
      ),
    );
  }
}

const range = (interval) => interval.map(percent).join(" to ");

function fill(id, ...children) {
  byId(id).replaceChildren();
  filled(byId(id), {}, children);
}

function scale({ precision, interval }) {
  const [low, high] = interval ?? [];
  return html(
    "span",
    { class: "scale" },
    interval && [
      html("i", { style: `left: ${100 * low}%; width: ${100 * (high - low)}%` }),
      html("b", { style: `left: ${100 * precision}%` }),
    ],
  );
}
