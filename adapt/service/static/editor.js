// The annotator's place in the queue and in the item, and the history of her changes.

import { request } from "./api.js";
import * as edits from "./edits.js";

const MOST_CHOICES = 6;

const isOpen = (item) => item.state === "new" || item.state === "draft";

export class Editor {
  task = "tagger";
  group = "";
  overlap = false; // whether items that others have finished are offered too
  item = null;
  cursor = 0;
  cut = 0; // while a token is being split: the number of letters on the left
  query = "";
  chosen = 0;
  message = "";
  #sheets = new Map();
  #past = [];
  #future = [];

  constructor({ items, tags }, outbox) {
    Object.assign(this, { items, tags, outbox });
    this.task = (items.find((item) => isOpen(item) && !item.taken) ?? this).task;
  }

  get sheet() { return this.#sheets.get(this.item.id); }
  get tokens() { return this.sheet.tokens; }
  get token() { return this.tokens[this.cursor]; }

  #counts = (item) => item.task === this.task && (this.overlap || !item.taken || item.state !== "new");

  get queue() {
    return this.items.filter((item) => this.#counts(item) && (!this.group || item.groups.includes(this.group)));
  }

  get progress() {
    const items = this.items.filter(this.#counts);
    const groups = new Set(items.flatMap((item) => item.groups.slice(0, 2)));
    const byGender = (group) => Number(group.endsWith("male"));
    return ["", ...[...groups].sort().sort((a, b) => byGender(b) - byGender(a))].map((group) => {
      const members = items.filter((item) => !group || item.groups.includes(group));
      return [group, members.filter((item) => !isOpen(item)).length, members.length];
    });
  }

  /** What is typed; else the token's own tag as a reminder, or the obvious one for a mark. */
  get choices() {
    if (this.task !== "tagger") return [];
    if (this.query) return edits.matchingTags(this.tags, this.query).slice(0, MOST_CHOICES);
    const name = this.token.tag || edits.obviousTag(this.tokens, this.cursor);
    return this.tags.filter((tag) => tag.name === name);
  }

  async open(item) {
    if (!item) return;
    try {
      if (!this.#sheets.has(item.id)) this.#sheets.set(item.id, await request(`items/${item.id}`));
    } catch (error) {
      if (error.status !== 404) throw error;
      this.items = this.items.filter((other) => other !== item);
      return this.openNext();
    }
    this.item = item;
    const first = (_, at) => (this.task === "tagger" ? !this.tokens[at].tag : edits.mightEnd(this.tokens, at));
    this.moveTo(this.tokens.findIndex(first));
  }

  /** The next open item, round to the start if need be; the last one when none is open. */
  async openNext() {
    const { queue } = this;
    const place = queue.indexOf(this.item);
    const next = queue.slice(place + 1).find(isOpen) ?? queue.find(isOpen);
    if (place < 0) this.item = null;
    await this.open(next ?? this.item ?? queue.at(-1));
    if (!next) this.message = "Nothing is left open here. Run `harvest retrain` to use the gold.";
  }

  turn(by) {
    return this.open(this.queue[this.queue.indexOf(this.item) + by]);
  }

  moveTo(at) {
    this.cursor = Math.max(0, Math.min(at, this.tokens.length - 1));
    this.type("");
    this.cut = 0;
  }

  move(by) {
    if (!this.cut) return this.moveTo(this.cursor + by);
    this.cut = Math.max(1, Math.min(this.cut + by, edits.letters(this.token.text).length - 1));
  }

  /** To the next token that needs a look, round to the start if need be. */
  jump(by) {
    const { tokens } = this;
    for (let step = 1; step <= tokens.length; step++) {
      const at = (this.cursor + by * step + tokens.length) % tokens.length;
      const needed = this.task === "tagger" ? tokens[at].doubtful || !tokens[at].tag : edits.mightEnd(tokens, at);
      if (needed) return this.moveTo(at);
    }
    this.message = "No doubtful or untagged token is left.";
  }

  type(query) {
    Object.assign(this, { query, chosen: 0 });
  }

  choose(by) {
    this.chosen = (this.chosen + by + this.choices.length) % this.choices.length || 0;
  }

  /** Tags the token and moves on. False if what was typed matches no tag. */
  accept(name = this.choices[this.chosen]?.name) {
    if (!name && this.query) {
      this.message = "No tag matches. Try a word, such as “adverb”.";
      return false;
    }
    if (name && (name !== this.token.tag || this.token.doubtful)) {
      this.#change(edits.setTag(this.tokens, this.cursor, name));
    }
    this.moveTo(this.cursor + 1);
    return true;
  }

  toggleEnd() {
    if (this.cursor < this.tokens.length - 1) this.#change(edits.toggleEnd(this.tokens, this.cursor));
  }

  /** After a new boundary, goes on to where another may be missing: one key a sentence. */
  endAndAdvance() {
    this.toggleEnd();
    const { tokens, cursor } = this;
    const next = tokens.findIndex((token, at) => at > cursor && !token.ends && edits.mightEnd(tokens, at));
    if (this.token.ends) this.moveTo(next < 0 ? Infinity : next);
  }

  startCut() {
    if (edits.letters(this.token.text).length > 1) this.cut = 1;
    this.message = this.cut ? "Move the cut with ← and →, then press Enter." : "One letter cannot be split.";
  }

  finishCut() {
    const tokens = edits.splitToken(this.tokens, this.cursor, this.cut);
    // Boundaries keep no tokens, so the only reason to cut one is a boundary inside it.
    this.#change(this.task === "tagger" ? tokens : edits.toggleEnd(tokens, this.cursor));
    this.moveTo(this.cursor);
  }

  merge() {
    if (this.token.gap || this.cursor === this.tokens.length - 1) {
      this.message = "Only tokens that touch can be merged. For a word broken by a space, use GW.";
    } else {
      this.#change(edits.mergeTokens(this.tokens, this.cursor));
    }
  }

  async finish() {
    const untagged = this.task === "tagger" ? this.tokens.findIndex((token) => !token.tag) : -1;
    if (untagged >= 0) {
      this.moveTo(untagged);
      this.message = "This token still needs a tag.";
      return;
    }
    this.#change(this.tokens, "done");
    await this.openNext();
  }

  skip() {
    this.#change(this.tokens, "skipped");
    return this.openNext();
  }

  undo() { this.#travel(this.#past, this.#future); }
  redo() { this.#travel(this.#future, this.#past); }

  #travel(from, to) {
    const moment = from.pop();
    if (!moment) return;
    Object.assign(this, { item: moment.item, task: moment.item.task });
    if (!this.queue.includes(this.item)) this.group = "";
    to.push({ ...this.#moment(), cursor: moment.cursor });
    this.#save(moment.tokens, moment.state === "new" ? "draft" : moment.state);
    this.moveTo(moment.cursor);
  }

  #moment() {
    return { item: this.item, state: this.item.state, tokens: this.tokens, cursor: this.cursor };
  }

  /** A finished item stays finished through a correction, unless that leaves a token untagged. */
  #change(tokens, state) {
    this.#past.push(this.#moment());
    this.#future = [];
    const complete = this.task !== "tagger" || tokens.every((token) => token.tag);
    this.#save(tokens, state ?? (this.item.state === "done" && complete ? "done" : "draft"));
  }

  #save(tokens, state) {
    this.sheet.tokens = tokens;
    this.item.state = state;
    this.outbox.put(this.item.id, { state, sentences: edits.written(tokens) });
  }
}
