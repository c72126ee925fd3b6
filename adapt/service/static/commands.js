// The keys. One table serves the keyboard, the list on the page, and clicks on that list.

const onlyFor = (task, ...commands) => commands.map((command) => ({ ...command, task }));

// Whatever was typed is applied before the cursor leaves its token.
function jump(editor, by) {
  const from = editor.cursor;
  if (editor.query && !editor.accept()) return;
  editor.moveTo(from);
  editor.jump(by);
}

function enter(editor) {
  if (editor.cut) return editor.finishCut();
  return editor.query ? editor.accept() : editor.finish();
}

const COMMANDS = [
  ...onlyFor("tagger",
    { name: "accept", keys: ["Space"], label: "Take the tag, move on", run: (e) => e.accept() },
    { name: "next", keys: ["Tab"], label: "Next doubt or gap", run: (e) => jump(e, 1) },
    { keys: ["↓"], run: (e) => e.choose(1) },
    { keys: ["↑"], run: (e) => e.choose(-1) },
    { keys: ["Backspace"], run: (e) => (e.query ? e.type(e.query.slice(0, -1)) : e.move(-1)) },
  ),
  ...onlyFor("splitter",
    { name: "end", keys: ["Space", "|"], label: "End or join a sentence", run: (e) => e.endAndAdvance() },
    { name: "next", keys: ["Tab", "↓"], label: "Next possible end", run: (e) => e.jump(1) },
    { keys: ["↑"], run: (e) => e.jump(-1) },
  ),
  { keys: ["Shift+Tab"], run: (e) => jump(e, -1) },
  { name: "finish", keys: ["Enter"], label: "Finish, open the next", run: enter },
  { name: "right", keys: ["→"], shown: ["←", "→"], label: "Move", run: (e) => e.move(1) },
  { keys: ["←"], run: (e) => e.move(-1) },
  { keys: ["Home"], run: (e) => e.moveTo(0) },
  { keys: ["End"], run: (e) => e.moveTo(Infinity) },
  { name: "split", keys: ["/"], label: "Split the token", run: (e) => (e.cut ? e.finishCut() : e.startCut()) },
  ...onlyFor("tagger",
    { name: "merge", keys: ["+"], label: "Merge with the next", run: (e) => e.merge() },
    { name: "end", keys: ["|"], label: "End or join a sentence", run: (e) => e.toggleEnd() },
  ),
  { name: "undo", keys: ["Ctrl+Z"], label: "Undo", run: (e) => e.undo() },
  { name: "redo", keys: ["Ctrl+Y", "Ctrl+Shift+Z"], label: "Redo", run: (e) => e.redo() },
  { name: "previous", keys: ["<", "PageUp"], label: "Previous item", run: (e) => e.turn(-1) },
  { name: "following", keys: [">", "PageDown"], label: "Next item", run: (e) => e.turn(1) },
  { name: "skip", keys: ["#"], label: "Skip: not usable", run: (e) => e.skip() },
  { keys: ["Escape"], run: (e) => e.moveTo(e.cursor) },
];

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

export const commandsFor = (task) => COMMANDS.filter((command) => (command.task ?? task) === task);

export function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Ctrl with Alt is how Windows reports AltGr, which many keyboards need for | and #.
  if ((ctrlKey || metaKey) && !altKey) return `Ctrl+${shiftKey ? "Shift+" : ""}${key.toUpperCase()}`;
  if (altKey && key.length > 1) return `Alt+${key}`;
  return key === "Tab" && shiftKey ? "Shift+Tab" : NAMES[key] ?? key;
}
