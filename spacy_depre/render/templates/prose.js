// A document as running text: a finding's sentences, and the whole for a narrow screen.

// The characters that are kept on each side of an argument in a very long sentence.
const CONTEXT = 240;

const lettersOf = (source) => (source.letters ??= [...source.text]);

function quotation({ quote, highlights }) {
  const letters = [...quote];
  return marked(letters, 0, letters.length, highlights);
}

// The sentences that hold a finding's arguments, with those and its evidence marked. The offsets
// count code points, as Python does.
function passage({ document: source, highlights }) {
  const letters = lettersOf(source);
  const members = highlights.filter(([, , kind]) => kind !== "evidence");
  const stretches = members.map(([start, end]) => sentenceAround(source, start, end));
  const parts = [];
  let done = null;
  for (const [start, end] of stretches.sort((a, b) => a[0] - b[0])) {
    if (done === null ? !source.sentences.includes(start) : start > done) parts.push(" … ");
    if (end > done) parts.push(marked(letters, Math.max(start, done), end, highlights));
    done = Math.max(done, end);
  }
  if (done < letters.length && !source.sentences.includes(done)) parts.push(" …");
  return parts;
}

function sentenceAround({ sentences, letters }, start, end) {
  const first = sentences.findLast((at) => at <= start);
  const last = sentences.find((at) => at >= end) ?? letters.length;
  if (last - first <= 4 * CONTEXT) return [first, last];
  return [Math.max(first, start - CONTEXT), Math.min(last, end + CONTEXT)];
}

function marked(letters, start, end, highlights) {
  const inside = highlights.flatMap(([a, b]) => [a, b]).filter((at) => start < at && at < end);
  const cuts = [...new Set([start, ...inside, end])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const text = letters.slice(cuts[i], to).join("");
    const kinds = highlights.filter(([a, b]) => a <= cuts[i] && to <= b).map(([, , kind]) => kind);
    const [, , , name] = highlights.find(([, b, , name]) => name && b === to) ?? [];
    return [
      kinds.length ? html("mark", { class: kinds.join(" ") }, text) : text,
      name && html("span", { class: "antecedent" }, ` [${name}]`),
    ];
  });
}

// A stretch of text with a button for each mention. One that overlaps another follows it.
function withMentions(source, start, end, onMention) {
  const letters = lettersOf(source);
  const parts = [];
  let done = start;
  for (const mention of source.mentions.filter(([from]) => start <= from && from < end)) {
    const [from, to, type] = mention;
    const attributes = {
      type: "button",
      class: from < done ? "mention inner" : "mention",
      style: `background: ${tint(type)}`,
      title: type,
      "data-start": from,
      click: ({ currentTarget }) => onMention(mention, currentTarget),
    };
    parts.push(letters.slice(done, from).join(""));
    parts.push(html("button", attributes, letters.slice(from, to).join("")));
    done = Math.max(done, to);
  }
  return [parts, letters.slice(done, end).join("")];
}

// Each sentence, followed by the findings that end in it. Gives those their `row`.
function prose(source, onMention) {
  const ends = [...source.sentences.slice(1), lettersOf(source).length];
  const endOf = ({ highlights }) => Math.max(0, ...highlights.map(([, end]) => end));
  const rows = source.findings.map((finding) => {
    finding.row = html("p", { class: "found", tabindex: -1 });
    return [endOf(finding), finding.row];
  });
  const sentences = source.sentences.map((start, i) => [
    html("p", {}, withMentions(source, start, ends[i], onMention)),
    rows.filter(([end]) => start < end && end <= ends[i]).map(([, row]) => row),
  ]);
  return html("div", { class: "prose", dir: "auto" }, sentences);
}

function describeFinding(finding, least) {
  const verdict = verdictAt(finding, least);
  const label = qualifiedLabel(finding);
  return [
    html("span", { class: "statement" }, finding.fact ? statement(finding.fact, label) : label),
    " ",
    finding.gold ? "" : html("span", { class: "quiet" }, `${finding.score.toFixed(2)} `),
    verdict ? badge(verdict, `${VERDICTS[verdict]} ${VERDICT_NAMES[verdict]}`) : "",
  ];
}
