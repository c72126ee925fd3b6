// Joins the keyboard and the mouse to the editor, and the editor to the page.

import { Outbox, request, session } from "./api.js";
import { commandsFor, keyName } from "./commands.js";
import { Editor } from "./editor.js";
import * as view from "./view.js";

const { $ } = view;
const outbox = new Outbox(showSaving);
let editor;
let turn = Promise.resolve();

/** Runs actions strictly in order, so that keys pressed while an item loads reach that item. */
function act(action) {
  turn = turn.then(async () => {
    if (editor) editor.message = "";
    await action();
    render();
  }).catch(showFailure);
}

function render() {
  view.showTask(editor.task, commandsFor(editor.task));
  if (!editor.item) {
    const what = editor.task === "tagger" ? "sentences to tag" : "posts to split";
    return view.showNotice(`There are no ${what}`, "Draw a batch with “harvest annotate”, then reload this page.");
  }
  const { queue, item, sheet, cursor, cut, tags } = editor;
  view.showProgress(editor.progress, editor.group);
  view.showItem({ item, sheet, cursor, cut, tags, place: `${queue.indexOf(item) + 1} of ${queue.length}` });
  view.showChoices(editor.choices, editor.chosen);
  $("#message").textContent = editor.message;
  $("#query").value = editor.query;
  $("#query").placeholder = `Type a tag for “${editor.token.text}”`;
  $("#query").readOnly = editor.task !== "tagger";
  $("#query").focus({ preventScroll: true });
}

function showFailure(error) {
  if (error.status === 401) {
    const advice = "Open the link that “harvest serve” printed, or enter the server’s token.";
    view.showNotice("This page needs its token", advice, true);
  } else if (editor?.item) {
    $("#message").textContent = `The server did not answer (${error.message}). Is it still running?`;
  } else {
    view.showNotice("The server did not answer", error.message);
  }
}

function showSaving(state, error) {
  const failure = error && `Not saved: ${error.status ? error.message : "no connection; trying again"}`;
  $("#saving").textContent = failure ?? { saving: "Saving…", saved: "Saved" }[state];
  $("#saving").className = state;
  if (error?.status === 401) showFailure(error);
}

async function start() {
  $("#annotator").value = session.annotator = session.annotator;
  $("#reports").search = new URLSearchParams({ token: session.token });
  editor = new Editor(await request("queue"), outbox);
  editor.overlap = $("#overlap").checked;
  view.showReference(editor.tags);
  // With nothing left that is theirs alone, a second annotator is here to overlap.
  if (!editor.queue.length) editor.overlap = $("#overlap").checked = editor.items.length > 0;
  await editor.openNext();
}

const narrow = (settings) => act(() => Object.assign(editor, settings, { item: null }).openNext());

$("#query").addEventListener("keydown", (event) => {
  const name = keyName(event);
  // Escape with nothing to cancel lets go of the keyboard, so that Tab can leave the editor.
  if (name === "Escape" && !editor.query && !editor.cut) return event.target.blur();
  const command = () => commandsFor(editor.task).find(({ keys }) => keys.includes(name));
  if (event.isComposing || !(command() || name.length === 1)) return;
  event.preventDefault();
  // A key held down must not finish or skip items unseen.
  if (event.repeat && (name === "Enter" || name === "#")) return;
  act(() => (command() ? command().run(editor) : editor.task === "tagger" && editor.type(editor.query + name)));
});

// Dead keys and on-screen keyboards send no usable key.
$("#query").addEventListener("input", ({ target: { value }, isComposing }) => {
  if (!isComposing) act(() => editor.type(value.trim()));
});

document.addEventListener("click", ({ target }) => {
  const { at, tag, group, task, command } = target.closest("button, li, .token")?.dataset ?? {};
  if (!editor) return;
  if (task) narrow({ task, group: "" });
  else if (group !== undefined) narrow({ group });
  else if (tag) act(() => editor.accept(tag));
  else if (command) act(() => commandsFor(editor.task).find(({ name }) => name === command).run(editor));
  else if (at) {
    act(() => {
      editor.moveTo(Number(at));
      if (editor.task === "splitter") editor.toggleEnd();
    });
  } else if (target.closest("main") && getSelection().isCollapsed) $("#query").focus({ preventScroll: true });
});

$("#overlap").addEventListener("change", ({ target }) => narrow({ overlap: target.checked }));

$("#annotator").addEventListener("change", ({ target }) => act(async () => {
  const annotator = target.value.trim();
  try {
    if (outbox.busy) throw new Error("wait until everything is saved");
    await request("queue", { annotator });
  } catch (error) {
    target.value = session.annotator;
    editor.message = `The name is unchanged: ${error.message}.`;
    return;
  }
  session.annotator = annotator;
  await start();
}));

$("#token").addEventListener("change", ({ target }) => {
  session.token = target.value.trim();
  act(() => editor ?? start());
});

addEventListener("beforeunload", (event) => outbox.busy && event.preventDefault());

const given = new URLSearchParams(location.search).get("token");
if (given) {
  session.token = given;
  history.replaceState(null, "", "/");
}
act(start);
