// Draws the page. Posts only ever become text nodes, so their markup stays text.

import { letters, mightEnd, sentences } from "./edits.js";

export const $ = (selector) => document.querySelector(selector);

const FAMILIES = {
  noun: "Nouns", pronoun: "Pronouns", verb: "Verbs", modifier: "Modifiers",
  function: "Function words", other: "Other", mark: "Punctuation",
};
const STATES = { new: "", draft: "draft", done: "finished", skipped: "skipped" };

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function withData(node, data) {
  Object.assign(node.dataset, data);
  return node;
}

export function showNotice(title, text, askForToken = false) {
  $("#notice h1").textContent = title;
  $("#notice p").textContent = text;
  $("#notice").hidden = false;
  $("#desk").hidden = true;
  $("#token").hidden = !askForToken;
  if (askForToken) $("#token").focus();
}

export function showTask(task, commands) {
  document.body.dataset.task = task;
  for (const button of $("#tasks").children) button.ariaPressed = button.dataset.task === task;
  const rows = commands.filter((command) => command.label).map(({ name, keys, label, shown }) => {
    const caps = (shown ?? keys.slice(0, 1)).map((key) => make("kbd", "", key));
    return withData(make("button", "", make("span", "", ...caps), label), { command: name });
  });
  $("#keys").replaceChildren(...rows);
}

export function showReference(tags) {
  $("#reference").replaceChildren(...Object.entries(FAMILIES).flatMap(([family, title]) => [
    make("h2", "", title),
    ...tags.filter((tag) => tag.family === family).map((tag) => {
      const row = make("button", family, make("b", "tag", tag.name), tag.meaning);
      return withData(Object.assign(row, { title: tag.examples, tabIndex: -1 }), { tag: tag.name });
    }),
  ]));
}

/** `rows` are [group, finished, total]; the group "" is everyone. */
export function showProgress(rows, chosen) {
  $("#progress").replaceChildren(...rows.map(([group, value, max]) => {
    const bar = Object.assign(make("progress", ""), { max: max || 1, value });
    const row = make("button", "", group || "all groups", make("span", "muted", `${value} / ${max}`), bar);
    row.ariaPressed = group === chosen;
    return withData(row, { group });
  }));
}

export function showItem({ item, sheet, cursor, cut, place, tags }) {
  $("#notice").hidden = true;
  $("#desk").hidden = false;
  const source = sheet.model ? `suggestions by ${sheet.model}` : "no suggestions, to keep the test fair";
  $("#about").replaceChildren(
    make("b", "", `${item.task === "tagger" ? "Sentence" : "Post"} ${place}`),
    make("span", "pill", item.part),
    make("span", `pill ${item.state}`, STATES[item.state]),
    make("span", "muted", source),
  );
  $("#before").textContent = sheet.before.trim();
  $("#after").textContent = sheet.after.trim();
  const families = new Map(tags.map((tag) => [tag.name, tag.family]));
  const { tokens } = sheet;
  const drawToken = (at) => {
    const { text, gap, tag, doubtful } = tokens[at];
    const parts = at === cursor && cut ? letters(text).toSpliced(cut, 0, make("i", "cut")) : [text];
    const node = make("span", `token ${families.get(tag) ?? ""}`, make("span", "word", ...parts));
    if (item.task === "tagger") node.append(make("b", "tag", tag || "?"));
    const marks = {
      current: at === cursor, doubtful, joined: !gap, untagged: !tag,
      newline: gap.includes("\n"), candidate: mightEnd(tokens, at),
    };
    for (const [name, on] of Object.entries(marks)) node.classList.toggle(name, on);
    return [withData(node, { at }), gap && " "];
  };
  $("#sentences").replaceChildren(...sentences(tokens).map((positions) => {
    const closesParagraph = /\n\s*\n/.test(tokens[positions.at(-1)].gap);
    return make("div", `sentence ${closesParagraph ? "paragraph" : ""}`, ...positions.flatMap(drawToken));
  }));
  $(".current").scrollIntoView({ block: "nearest" });
}

export function showChoices(choices, chosen) {
  $("#choices").replaceChildren(...choices.map(({ name, family, meaning, examples }, at) => {
    const row = make("li", family, make("b", "tag", name), make("span", "", meaning), make("i", "muted", examples));
    Object.assign(row, { id: `choice-${at}`, role: "option", ariaSelected: at === chosen });
    return withData(row, { tag: name });
  }));
  $("#query").setAttribute("aria-activedescendant", choices.length ? `choice-${chosen}` : "");
}
