// The items that this page holds: loading them, saving them, and the history of its changes.

import { request } from "./api.js";
import { written } from "./edits.js";
import { newName } from "./outbox.js";
import { Queue } from "./queue.js";

const READ_AHEAD = 20; // items to go on with if the server is away

export class Desk {
  queue = new Queue();
  #sheets = new Map();
  #past = [];
  #future = [];
  #readingAhead = false;

  constructor(outbox) {
    this.outbox = outbox;
  }

  /** Reads the queue again. Where this page has unsent work, it knows better than the server. */
  async refresh() {
    const unsent = this.outbox.items;
    const { items } = await request("queue");
    const own = (entry) => (unsent.has(entry.id) && this.queue.entries.get(entry.id)) || entry;
    this.queue.entries = new Map(items.map((entry) => [entry.id, own(entry)]));
    for (const id of this.#sheets.keys()) if (!this.queue.entries.has(id)) this.drop(id);
  }

  /** The item as the server has it, else as it was last seen. Null if it is there no longer. */
  async load(id) {
    const held = this.#sheets.get(id);
    if (held && (this.outbox.failure || this.outbox.items.has(id))) return held;
    try {
      const { entry, ...sheet } = await this.#read(id);
      this.queue.entries.set(id, entry);
      if (held?.head === sheet.head) return held;
      // Undoing an older change would now overwrite what was saved elsewhere.
      this.forget(id);
      return this.#sheets.set(id, sheet).get(id);
    } catch (error) {
      if (error.status === 404) return this.drop(id);
      if (held && error.status !== 401) return held;
      throw error;
    }
  }

  async readAhead(id) {
    if (this.#readingAhead) return;
    this.#readingAhead = true;
    for (const { id: next } of this.queue.openAfter(id).slice(0, READ_AHEAD)) {
      if (this.#sheets.has(next)) continue;
      const sheet = await this.#read(next).catch(() => null);
      if (!sheet) break;
      if (!this.#sheets.has(next)) this.#sheets.set(next, sheet);
    }
    this.#readingAhead = false;
  }

  async #read(id) {
    const sheet = { id, ...await request(`items/${id}`) };
    return sheet.verdict?.name === sheet.head ? { ...sheet, work: sheet.verdict.work } : sheet;
  }

  holds(sheet) { return this.#sheets.get(sheet.id) === sheet; }

  forget(id) {
    this.#sheets.delete(id);
    [this.#past, this.#future] = [this.#past, this.#future].map((all) => all.filter(({ sheet }) => sheet.id !== id));
  }

  drop(id) {
    this.forget(id);
    this.queue.entries.delete(id);
    return null;
  }

  /** `verdict` is the finishing or skipping that stands. With other work on top, that is a draft. */
  change(sheet, cursor, work, verdict) {
    this.#past.push({ sheet, cursor, work: sheet.work, verdict: sheet.verdict });
    this.#future = [];
    this.#save(sheet, work, verdict);
  }

  undo() { return this.#travel(this.#past, this.#future); }
  redo() { return this.#travel(this.#future, this.#past); }

  #travel(from, to) {
    const moment = from.pop();
    if (!moment) return null;
    const { sheet, work, verdict } = moment;
    to.push({ ...moment, work: sheet.work, verdict: sheet.verdict });
    this.#save(sheet, work, verdict);
    return moment;
  }

  #save(sheet, work, verdict) {
    const entry = this.queue.entries.get(sheet.id);
    const send = (state, what) => {
      const content = sheet.question ? { work: what } : written(what, entry.kind === "tagger");
      const body = { name: newName(), base: sheet.head, state, ...content };
      sheet.head = body.name;
      this.outbox.put(sheet.id, body);
    };
    const stands = verdict?.work === work;
    if (verdict && (stands || verdict !== sheet.verdict)) send(verdict.state, verdict.work);
    if (!stands) send(!verdict && sheet.verdict ? "reopened" : "draft", work);
    Object.assign(sheet, { work, verdict });
    entry.state = stands ? verdict.state : verdict ? "changed" : "draft";
  }
}
