// The questions that some verdicts need: which label, which names, which two mentions.

// `build` gets the function that answers, and gives the content. Escape answers undefined.
function question(title, build) {
  const dialog = byId("dialog");
  return new Promise((resolve) => {
    let value;
    const answer = (given) => {
      value = given;
      dialog.close();
    };
    dialog.addEventListener("close", () => resolve(value), { once: true });
    const cancel = html("button", { type: "button", click: () => answer() }, "Cancel");
    dialog.replaceChildren();
    filled(dialog, {}, [html("h2", { id: "dialog-title" }, title), build(answer, cancel)]);
    dialog.showModal();
  });
}

function form(onSubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return html("form", { submit }, children);
}

// Arrow keys move the focus among the controls inside an element.
function arrows(event) {
  const ways = { ArrowDown: 1, ArrowUp: -1, ArrowRight: 1, ArrowLeft: -1 };
  const isInText = event.target.matches("input") && /Left|Right/.test(event.key);
  if (!ways[event.key] || isInText) return;
  event.preventDefault();
  const controls = all("input, button", event.currentTarget);
  controls[controls.indexOf(event.target) + ways[event.key]]?.focus();
}

function askLabel(title, labels) {
  return question(title, (answer, cancel) => {
    const choices = html("div", { class: "choices" });
    const input = html("input", {
      "aria-label": "Label",
      placeholder: "Type to find a label, or a new one",
    });
    const choice = (label, ...caption) =>
      html("button", { type: "button", click: () => answer(label) }, caption);
    const offer = () => {
      const typed = input.value.trim();
      const key = (label) => searchable(label).replaceAll(" ", "_");
      const fitting = labels.filter((label) => key(label).includes(key(typed)));
      const isNew = typed && !fitting.some((label) => key(label) === key(typed));
      fitting.sort((a, b) => (key(b) === key(typed)) - (key(a) === key(typed)));
      choices.replaceChildren(
        ...fitting.map((label, i) =>
          choice(label, !typed && i < 9 && html("kbd", {}, `${i + 1}`), label),
        ),
        ...(isNew ? [choice(typed, `New label: ${typed}`)] : []),
      );
    };
    const keydown = (event) => {
      const numbered = !input.value && /^[1-9]$/.test(event.key) && labels[event.key - 1];
      if (!numbered) return arrows(event);
      event.preventDefault();
      answer(numbered);
    };
    input.addEventListener("input", offer);
    offer();
    const fields = html("div", { keydown }, html("label", {}, input), choices);
    return form(
      () => input.value.trim() && choices.firstChild.click(),
      fields,
      html("div", { class: "bar" }, cancel),
    );
  });
}

function askNames({ members }) {
  return question("Which name is wrong?", (answer, cancel) => {
    const inputs = members.map(({ entity }) =>
      html("input", { value: entity.name, focus: ({ target }) => target.select() }),
    );
    const captions = members.map(
      ({ role }, i) => role || ["Head", "Tail"][members.length > 2 ? 2 : i] || `Argument ${i + 1}`,
    );
    return form(
      () => answer(inputs.map(({ value }) => value)),
      html(
        "p",
        { class: "quiet" },
        "Correct it, and the row stays under that name. Change nothing, and the row goes.",
      ),
      inputs.map((input, i) => html("label", {}, captions[i], input)),
      html("div", { class: "bar" }, cancel, html("button", { class: "solid" }, "Save")),
    );
  });
}

// Asks for two mentions of a document and a label, and saves the relation. `near` is an offset.
async function addMissed(source, near = 0) {
  const asked = question("Choose the head of the missed relation", (answer, cancel) => {
    let head = null;
    const choose = (mention, button) => {
      if (head && mention !== head) return answer([head, mention]);
      head = head ? null : mention;
      button.toggleAttribute("aria-pressed", Boolean(head));
      byId("dialog-title").textContent = head
        ? `${button.textContent} → choose the tail`
        : "Choose the head";
    };
    const text = withMentions(source, 0, lettersOf(source).length, choose);
    return [
      html(
        "p",
        { class: "quiet" },
        "Click a mention, or reach it with the arrow keys and press Enter.",
      ),
      html("div", { class: "prose", dir: "auto", keydown: arrows }, text),
      html("div", { class: "bar" }, cancel),
    ];
  });
  const first = all("#dialog .mention").find(({ dataset }) => dataset.start >= near);
  if (first) goTo(first, "center");
  const pair = await asked;
  const words = pair?.map(([start, end]) => lettersOf(source).slice(start, end).join(""));
  const label = pair && (await askLabel(`${words[0]} → ${words[1]}`, state.labels.relation));
  if (!label) return;
  const places = pair.map(([start, end]) => [start + source.origin, end + source.origin]);
  await give("missed", { digest: source.digest, label, places });
  showState(await ask("state"));
}
