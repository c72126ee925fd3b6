// The keys. One table serves the keyboard, the list on the page, and clicks on its buttons.
// A tag that is half typed is applied before any command that is not part of `typing`.

const only = (modes, ...commands) => commands.map((command) => ({ ...command, modes }));

function enter(editor) {
  if (editor.cut) return editor.finishCut();
  return editor.query ? editor.accept() : editor.finish();
}

const choice = (at, ...keys) => ({
  name: `choice-${at}`, keys: [`${at + 1}`, ...keys], typing: true, closes: true,
  run: (e) => at < e.sheet.question.choices.length && e.answer(e.sheet.question.choices[at]),
});

const COMMANDS = [
  ...only(["tagger"],
    { name: "accept", keys: ["Space"], label: "Take the tag, go on", typing: true, run: (e) => e.space() },
    { name: "doubt", keys: ["Tab"], label: "Next doubt or gap", run: (e) => e.jump(1) },
  ),
  ...only(["splitter"],
    { name: "end", keys: ["Space", "|"], label: "End or join here", run: (e) => e.endAndAdvance() },
    { name: "doubt", keys: ["Tab", "↓"], label: "Next possible end", run: (e) => e.jump(1) },
    { keys: ["↑"], run: (e) => e.jump(-1) },
  ),
  ...only(["tagger", "word"],
    { keys: ["↓"], typing: true, run: (e) => e.choose(1) },
    { keys: ["↑"], typing: true, run: (e) => e.choose(-1) },
    { keys: ["Backspace"], typing: true, run: (e) => (e.query ? e.setQuery(e.query.slice(0, -1)) : e.move(-1)) },
  ),
  ...only(["tagger", "splitter"],
    { keys: ["Enter"], typing: true, closes: true, run: enter },
    { name: "finish", keys: [], closes: true, run: (e) => e.finish() },
    { name: "skip", keys: ["#"], closes: true, run: (e) => e.skip() },
    { keys: ["Shift+Tab"], run: (e) => e.jump(-1) },
    { name: "left", keys: ["←"], label: "Move", run: (e) => e.move(-1) },
    { name: "right", keys: ["→"], label: "Move", run: (e) => e.move(1) },
    { keys: ["Home"], run: (e) => e.moveTo(0) },
    { keys: ["End"], run: (e) => e.moveTo(Infinity) },
    { name: "split", keys: ["/"], label: "Split the token", run: (e) => (e.cut ? e.finishCut() : e.startCut()) },
  ),
  ...only(["tagger"],
    { name: "merge", keys: ["+"], label: "Merge with next", run: (e) => e.merge() },
    { name: "end", keys: ["|"], label: "End or join here", run: (e) => e.toggleEnd() },
  ),
  ...only(["word"],
    ...Array.from({ length: 9 }, (_, at) => choice(at)),
    { keys: ["Space"], typing: true, closes: true, run: (e) => e.space() },
    { keys: ["Enter"], typing: true, closes: true, run: (e) => e.accept() },
    { name: "another", keys: ["0"], typing: true, run: (e) => (e.message = "Type the tag, or click it in the list.") },
    { name: "cut", keys: ["/"], typing: true, closes: true, run: (e) => e.answer("cut wrongly") },
  ),
  ...only(["boundary"], choice(0, "y", "Y"), choice(1, "n", "N")),
  ...only(["word", "boundary"],
    { name: "unsure", keys: ["?"], typing: true, closes: true, run: (e) => e.answer("cannot tell") },
  ),
  { name: "undo", keys: ["Ctrl+Z"], label: "Undo", run: (e) => e.undo() },
  { name: "redo", keys: ["Ctrl+Y", "Ctrl+Shift+Z"], label: "Redo", run: (e) => e.redo() },
  { name: "previous", keys: ["<", "PageUp"], run: (e) => e.turn(-1) },
  { name: "following", keys: [">", "PageDown"], run: (e) => e.turn(1) },
  { name: "list", keys: ["="], label: "List the items", run: (_, panels) => panels.list() },
  { name: "history", keys: ["_"], label: "History", run: (_, panels) => panels.history() },
  { keys: ["Escape"], typing: true, run: (e) => e.moveTo(e.cursor) },
];

const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

export const commandsFor = (mode) =>
  COMMANDS.filter(({ modes, name }) => (mode === "none" ? name === "list" : modes?.includes(mode) ?? true));

export function keyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  // Ctrl with Alt is how Windows reports AltGr, which many keyboards need for | and #.
  if ((ctrlKey || metaKey) && !altKey) return `Ctrl+${shiftKey ? "Shift+" : ""}${key.toUpperCase()}`;
  if (altKey && key.length > 1) return `Alt+${key}`;
  return key === "Tab" && shiftKey ? "Shift+Tab" : NAMES[key] ?? key;
}
