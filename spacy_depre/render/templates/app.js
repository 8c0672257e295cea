// The app's four views, and the state of the folder, which they share.

const POLL = 1500;
let state = null;

const judge = new Judge();
const views = {
  judge,
  names: new Names(),
  verdicts: new VerdictList(),
  explore: new Explorer({
    onJudge({ key }) {
      history.replaceState({ ...history.state, ...whereabouts() }, "");
      judge.sought = { fact: key };
      location.hash = "judge";
    },
  }),
};
const panel = new PrecisionPanel({
  onLabel(label) {
    judge.label = label;
    judge.next();
  },
  onChange: () => judge.next(),
});

function showState(latest, { isFollowed = true } = {}) {
  const earlier = state;
  state = latest;
  panel.show(state, judge.label);
  byId("names-count").textContent = state.pairs ? NUMBERS.format(state.pairs) : "";
  byId("verdicts-count").textContent = state.verdicts ? NUMBERS.format(state.verdicts) : "";
  if (state.problem)
    showProblem(`Verdicts are saved, but the table is not updated. ${state.problem}`);
  else if (earlier?.problem || byId("problem").textContent === GONE) showProblem("");
  // A card never changes under the user's eyes, but the list follows the tables.
  if (!isFollowed || !earlier || earlier.snapshot === state.snapshot) return;
  const { view } = document.body.dataset;
  if (view === "explore" || (view === "judge" && !judge.card)) views[view].enter();
}

async function undoInView(id) {
  const entry = await undo(id);
  const { view } = document.body.dataset;
  await (view === "judge" ? judge.undone(entry) : views[view].enter());
}

function showView() {
  const view = Object.hasOwn(views, location.hash.slice(1)) ? location.hash.slice(1) : "judge";
  document.body.dataset.view = view;
  for (const link of all("#tabs a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  // The page has its own way to return to where the reader was in the list.
  if (view === "explore" && history.state?.unticked) returnTo(history.state);
  else views[view].enter();
}

async function poll() {
  try {
    if (!document.hidden) showState(await ask("state"));
  } catch (error) {
    if (byId("problem").hidden) showProblem(error.message);
  }
  setTimeout(poll, POLL);
}

addEventListener("hashchange", showView);
start();
showView();
setTimeout(poll, POLL);
