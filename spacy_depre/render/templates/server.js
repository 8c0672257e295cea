// Asking the server, and telling the user what came of it.

const TOKEN = new URLSearchParams(location.search).get("token");
const GONE =
  "The server does not answer. All your earlier verdicts are saved. Start review again, and open the address that it prints.";
const ANSWERS = {
  right: ["Right", "right"],
  wrong: ["Wrong", "false"],
  turned: ["Turned round", "missed"],
  label: ["Another label", "missed"],
  name: ["Wrong name", "missed"],
  unsure: ["Unsure", "unjudged"],
  missed: ["Added", "right"],
};
// The ids of the entries that this tab has added, for Undo.
const given = [];

// A request that the server refused, with its reason.
class Refusal extends Error {}

async function ask(action, values = {}) {
  const response = await fetch(`/api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Token": TOKEN },
    body: JSON.stringify(values),
  }).catch(() => null);
  if (!response || response.status === 403) throw new Refusal(GONE);
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(answer.error ?? "The server failed. Its terminal says why.");
  return answer;
}

async function give(action, values) {
  const entry = await ask(action, values).catch((error) => {
    throw new Refusal(`That was not saved. ${error.message}`);
  });
  given.push(entry.id);
  showProblem("");
  toast(
    html("button", { click: () => undoInView(entry.id) }, "Undo"),
    describeEntry(entry).join(": "),
  );
  return entry;
}

async function undo(id = given.at(-1)) {
  if (given.includes(id)) given.splice(given.indexOf(id), 1);
  const entry = await ask("undo", { id });
  showProblem("");
  toast(`Undone · ${describeEntry(entry).join(": ")}`);
  return entry;
}

// What kind of entry it is, and what it says.
function describeEntry({ type, verdict, label, names, new_label, new_names, same, target }) {
  if (type === "merge") return [same ? "The same" : "Not the same", names.join(" · ")];
  if (type === "keep")
    return ["Thresholds", target ? `keep what is ${percent(target)} right` : "lifted"];
  const claim =
    names.length === 2 ? `${names[0]} ${label} ${names[1]}` : `${label} (${names.join(", ")})`;
  const change = [new_label, ...new_names].filter(Boolean).join(", ");
  return [ANSWERS[verdict][0], claim + (change && `, now ${change}`)];
}

function showProblem(text) {
  Object.assign(byId("problem"), { hidden: !text, textContent: text });
}

function toast(...parts) {
  byId("toast").replaceChildren(...parts);
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => byId("toast").replaceChildren(), 5000);
}

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  showProblem(event.reason.message);
});

// Buttons that also have keys. One acts at a time, so no key can judge what is not yet shown.
class Answers {
  // Each of the `actions` is a key, a caption, a style and a function.
  constructor(element, actions) {
    this.buttons = new Map();
    for (const [key, caption, style, act] of actions) {
      const attributes = { class: style, "aria-keyshortcuts": key, click: () => this.run(act) };
      this.buttons.set(
        key,
        html("button", attributes, caption, html("kbd", {}, key.toUpperCase())),
      );
    }
    element.append(...this.buttons.values());
    document.addEventListener("keydown", (event) => {
      const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
      const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
      const button = this.buttons.get(isUndo ? "u" : isPlain && event.key.toLowerCase());
      if (!button?.checkVisibility() || byId("dialog").open || event.target.closest("input"))
        return;
      event.preventDefault();
      button.click();
    });
  }

  async run(act) {
    if (this.isBusy) return;
    this.isBusy = true;
    await Promise.resolve(act()).finally(() => (this.isBusy = false));
  }

  enable(isEnabled) {
    this.buttons.forEach((button, key) => (button.disabled = !isEnabled(key)));
  }
}
