// The keys, the saving and the rubric's editor. The server draws all that is shown.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const page = () => $("main").dataset;
const boxes = () => $$("#mark [name=applied]");
const dialog = $("dialog");
const visited = []; // the addresses that Back returns to
let busy = false;
let last = null; // the last save, and where it was sent

// The focus rests on the answer, where the keys work and the arrows scroll.
const rest = () => ($("#answer") ?? $("main")).focus({ preventScroll: true });

function say(text, unsure = false) {
  $("#said").textContent = text;
  $("#said").classList.toggle("unsure", unsure);
}

async function ask(address, sent) {
  const options = sent ? { method: "POST", body: JSON.stringify(sent) } : {};
  const response = await fetch(address, options).catch(() => {
    throw new Error("The desk does not answer. Is `autograder mark` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return sent ? response.json() : new DOMParser().parseFromString(await response.text(), "text/html");
}

// Runs one request at a time, so that no key acts on an answer that is not yet on the screen.
async function attempt(failure, work, alert = $("#problem")) {
  if (busy) return;
  busy = true;
  alert.textContent = "";
  try {
    await work();
  } catch (error) {
    say("");
    alert.textContent = `${failure} ${error.message}`;
  } finally {
    busy = false;
  }
}

function draft() {
  const { points, comment } = $("#mark").elements;
  const applied = boxes().filter((box) => box.checked).map((box) => box.value);
  return { applied, points: points.value, comment: comment.value };
}

function fill({ applied, points, comment }) {
  for (const box of boxes()) box.checked = applied.includes(box.value);
  $("#mark").elements.points.value = points;
  $("#mark").elements.comment.value = comment;
}

function showSum() {
  const { elements, dataset } = $("#mark");
  const chosen = boxes().filter((box) => box.checked);
  const sum = chosen.reduce((all, box) => all + Number(box.dataset.points), 0);
  const kept = Number(Math.min(dataset.most, Math.max(0, sum)).toFixed(2));
  elements.sum.value = chosen.length ? kept : elements.points.value || "–";
}

// The browser keeps what is entered until it is saved, so a reload or a restart loses none of it.
function entered() {
  showSum();
  localStorage.setItem($("#mark").dataset.draft, JSON.stringify(draft()));
}

function arrive() {
  if (!page().address) return;
  history.replaceState(null, "", page().address);
  $("#names [name=back]").value = page().address;
  rest();
  if (!$("#mark")) return;
  const unsaved = localStorage.getItem($("#mark").dataset.draft);
  if (unsaved) fill(JSON.parse(unsaved));
  showSum();
}

async function show(address) {
  const main = $("main", await ask(address));
  const scrolled = $("#guide")?.scrollTop;
  $("main").replaceWith(main);
  if (scrolled) $("#guide")?.scrollTo(0, scrolled);
  scrollTo(0, 0);
  arrive();
}

async function goOn() {
  const { address, next } = page();
  await show(next);
  visited.push(address);
}

function isUnchanged() {
  const { points, comment } = $("#mark").elements;
  return boxes().every((box) => box.checked === box.defaultChecked)
    && [points, comment].every((field) => field.value === field.defaultValue);
}

async function openEditor(focused) {
  await attempt("The rubric did not load.", async () => {
    dialog.replaceChildren($("#rubric", await ask(page().rubric)));
    dialog.showModal();
    $(focused, dialog).focus();
  });
}

// Only the fields that were changed are sent, so that another marker's edits of the rest stand.
function rubricChanges() {
  const changes = {};
  for (const field of $$("input", dialog)) {
    if (field.type === "checkbox" ? field.checked : field.value !== field.defaultValue) {
      const own = (changes[field.closest("fieldset").dataset.id] ??= {});
      own[field.name] = field.type === "checkbox" ? "yes" : field.value;
    }
  }
  return changes;
}

const actions = {
  async save() {
    const form = $("#mark");
    const { comment } = form.elements;
    if (comment.required && isUnchanged()) return actions.skip();
    if (comment.required && !comment.value.trim()) return comment.focus();
    let saved = false;
    await attempt("Not saved. What you entered is kept.", async () => {
      say("Saving…", true);
      const sent = { ...JSON.parse(form.dataset.sent), ...draft() };
      comment.readOnly = true;
      const reply = await ask(form.dataset.save, sent).finally(() => (comment.readOnly = false));
      localStorage.removeItem(form.dataset.draft);
      say(reply.said);
      last = { address: form.dataset.save, sent };
      saved = true;
    });
    if (saved) await attempt("The mark is saved, but the next answer did not load.", goOn);
  },
  skip: () => attempt("The next answer did not load.", () => (say(""), goOn())),
  back: () => attempt("That answer did not load.", async () => {
    say("");
    if (visited.length) await show(visited.pop());
  }),
  undo: () => attempt("The undo did not finish.", async () => {
    const reply = await ask(page().undo, {});
    await show(reply.address);
    if (!reply.draft) return say("Undone. This answer or its mark had changed since.", true);
    fill(reply.draft);
    showSum();
    say("Undone. Correct it and save, or skip it.", true);
  }),
  // The best item of each choice. Items that markers add belong to none.
  full() {
    const byPoints = boxes().sort((a, b) => a.dataset.points - b.dataset.points);
    const best = new Map(byPoints.map((box) => [box.dataset.choice, box.value]));
    best.delete("");
    fill({ ...draft(), applied: [...best.values()], points: "" });
    entered();
  },
  same() {
    if (last?.address !== $("#mark").dataset.save) return;
    fill(last.sent);
    entered();
  },
  typed: () => document.body.classList.toggle("as-typed"),
  add: () => openEditor("[name=words]"),
  edit: () => openEditor("fieldset + fieldset [name=words]"),
  close: () => dialog.close(),
  reveal(button) {
    const { words, note } = button.closest("fieldset").elements;
    words.value = note.value;
    words.focus();
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (!button) return;
  if (!dialog.open) rest(); // or Enter would press it again
  actions[button.dataset.do](button);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "mark") return;
  if (target.name === "points") for (const box of boxes()) box.checked = false;
  if (target.checked) {
    const { choice } = target.dataset;
    for (const box of boxes().filter((other) => other !== target)) {
      const clash = choice && box.dataset.choice === choice;
      if (clash || [box.value, target.value].includes("none")) box.checked = false;
    }
    target.form.elements.points.value = "";
  }
  entered();
});

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt("Not saved.", async () => {
    const reply = await ask(event.target.action, rubricChanges());
    const kept = draft();
    await show(page().address);
    dialog.close();
    rest();
    fill(kept);
    showSum();
    boxes().find((box) => box.value === reply.added)?.click(); // it was made for this answer
    say(reply.said);
  }, $("[role=alert]", dialog));
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (dialog.open || event.altKey || event.isComposing) return;
  const typing = target.matches("textarea, input:not([type=checkbox])");
  if (event.key === "Escape" && typing) return rest();
  if (event.key === "Enter" && (event.shiftKey || target.matches("a, button, summary"))) return;
  if (event.key === "Enter" && $("#mark")) {
    event.preventDefault();
    if (!event.repeat) actions.save();
    return;
  }
  if (typing || busy || event.ctrlKey || event.metaKey || event.repeat) return;
  // On some keyboards the digits need Shift, so they go by their place.
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase();
  const control = $$("[data-key]").find((each) => each.dataset.key === key);
  if (!control && /^\d$/.test(key) && $("#mark") && !boxes().length) {
    $("#mark").elements.points.select(); // code has no rubric, so a digit starts the points
    $("#mark").elements.points.focus();
  }
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea")) control.setSelectionRange(control.textLength, control.textLength);
  if (control.name === "points") control.select();
  if (control.matches("textarea, [name=points]")) control.focus();
  else control.click();
});

// An open page renews its claim on the answer. If that fails, the next save will say why.
setInterval(() => page().hold && !busy && ask(page().hold, {}).catch(() => {}), 45_000);
arrive();
