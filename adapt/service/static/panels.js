// What opens over the desk: the list of items, and an item's versions, where conflicts are settled.

import { request } from "./api.js";
import { $, ANSWERS, button, make, pills, pressed } from "./dom.js";
import { sentences } from "./edits.js";
import { KINDS, LISTS } from "./queue.js";

const ORIGINS = { page: "on the page", file: "from a file", restored: "restored" };

function show(title, ...content) {
  $("dialog h1").textContent = title;
  $("#panel").replaceChildren(...content);
  if (!$("dialog").open) $("dialog").showModal();
  // On no button, so that the next key of someone who is still typing settles nothing.
  $("dialog h1").focus();
}

export class Panels {
  constructor(editor) {
    Object.assign(this, { editor, desk: editor.desk });
  }

  async list(name = "All") {
    await this.desk.refresh().catch(() => {}); // with the server away, the list as it was will do
    const { all, kind } = this.desk.queue;
    const listed = (list) => all.filter((entry) => LISTS[list](entry) && (entry.kind === kind || list === "Conflicts"));
    const tabs = Object.keys(LISTS).map((list) =>
      pressed(button({ list }, "", list, make("small", "", `${listed(list).length}`)), list === name));
    const rows = listed(name).map((entry) =>
      button({ item: entry.id }, "row", make("span", "", entry.preview), ...pills(entry)));
    show(`The ${KINDS[kind]}`, make("nav", "", ...tabs), ...rows);
  }

  async history() {
    const { editor, desk: { outbox } } = this;
    if (!await outbox.drained()) {
      editor.message = "The history opens when everything is saved.";
      return;
    }
    const { id } = editor.sheet;
    const versions = await request(`items/${id}/versions`);
    const stored = versions.findLast((version) => !version.aside);
    const clashing = versions.filter((version) => version.aside === "open");
    const rest = versions.filter((version) => version !== stored && !clashing.includes(version)).reverse();
    const row = (version, label, action, against) => {
      const when = version.saved ? new Date(version.saved * 1000).toLocaleString() : "";
      const facts = make("span", "muted", [ORIGINS[version.origin], when].filter(Boolean).join(", "));
      const data = { restore: version.name, seen: versions.at(-1).name };
      const heading = make("div", "", make("b", "", label), ...pills(version), facts, action && button(data, "plain", action));
      return make("section", "version", heading, ...drawWork(version.work, against?.work));
    };
    const advice = clashing.length
      ? "Another tab or an import saved this item first. Both versions are kept; choose the one to go on with."
      : stored ? "Restoring a version keeps all the others. Differences are underlined." : "Nothing is saved for this item yet.";
    show(
      clashing.length ? "This item was changed elsewhere" : "History",
      make("p", "muted", advice),
      stored ? row(stored, "Stored now", clashing.length ? "Keep the stored one" : "", clashing.at(-1)) : "",
      ...clashing.reverse().map((version) => row(version, "Your edit, not applied", "Use my edit", stored)),
      ...rest.map((version) => row(version, version.aside ? "Set aside" : "Earlier", "Restore", stored)),
    );
  }

  async restore(name, seen) {
    const { id } = this.editor.sheet;
    try {
      await request(`items/${id}/versions`, { body: { name, seen } });
    } catch (error) {
      if (error.status === 409) return this.history();
      $("dialog").close();
      throw error;
    }
    $("dialog").close();
    await this.editor.open(id);
  }
}

function drawWork(work, against = work) {
  if (typeof work === "string") return [make("p", "", ANSWERS[work] ?? (work || "no answer"))];
  const key = ({ start, text, tag, ends }) => JSON.stringify([start, text, tag, ends]);
  const same = new Set(against.map(key));
  const draw = (token) =>
    [make(same.has(key(token)) ? "span" : "u", "", token.text, make("sub", "tag", token.tag)), token.tag ? " " : token.gap];
  return sentences(work).map((positions) => make("p", "", ...positions.flatMap((at) => draw(work[at]))));
}
