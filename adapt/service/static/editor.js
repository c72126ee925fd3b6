// The annotator's place in the queue and in the item, and what she does there.

import * as edits from "./edits.js";
import { isOpen } from "./queue.js";
import { matchingTags, mayGoOn, obviousTag } from "./tags.js";

const MOST_CHOICES = 6;
// An item that opened by itself cannot have been read in less, so an earlier press was a slip.
const READING_MS = { question: 500, tagger: 1000, splitter: 1000 };

export class Editor {
  sheet = null;
  cursor = 0;
  cut = 0; // while a token is being split: the number of letters on the left
  query = "";
  chosen = 0;
  message = "";
  pressedAt = 0; // when the key or button that is being handled went down
  #unreadSince = null;

  constructor(desk, tags) {
    Object.assign(this, { desk, tags, queue: desk.queue });
  }

  get entry() { return this.queue.entries.get(this.sheet.id); }
  get tokens() { return !this.sheet || this.sheet.question ? [] : this.sheet.work; }
  get token() { return this.tokens[this.cursor]; }

  /** Which keys apply: "tagger", "splitter", or for a question "word" or "boundary". */
  get mode() {
    if (!this.sheet) return "none";
    const { question } = this.sheet;
    return question ? { tagger: "word", splitter: "boundary" }[question.task] : this.queue.kind;
  }

  get takesTags() { return this.mode === "tagger" || this.mode === "word"; }

  /** What is typed; else the token's own tag as a reminder, or the obvious one for a mark. */
  get choices() {
    if (this.query) return matchingTags(this.tags, this.query).slice(0, MOST_CHOICES);
    if (this.mode !== "tagger") return [];
    const name = this.token.tag || obviousTag(this.tokens, this.cursor);
    return this.tags.filter((tag) => tag.name === name);
  }

  // Moving among items

  #show(sheet, cursor) {
    this.sheet = sheet;
    const { tokens } = this;
    // Never on a boundary that stands, where the first Space would join two paragraphs.
    const first = this.mode === "splitter" ? edits.nextOpenEnd(tokens, -1) : tokens.findIndex(({ tag }) => !tag);
    this.moveTo(cursor ?? first);
    this.desk.readAhead(sheet.id);
  }

  async open(id, cursor) {
    const sheet = await this.desk.load(id);
    if (!sheet) return this.lose();
    this.queue.kind = this.queue.entries.get(id).kind;
    this.#show(sheet, cursor);
  }

  /** Opens an item of any queue, and goes on in that queue. */
  async visit(id, cursor) {
    await this.open(id, cursor);
    if (this.sheet?.id === id) this.queue.include(this.entry);
  }

  async lose() {
    await this.restart();
    this.message = "That item was discarded, or its post was erased.";
  }

  /** Opens the first open item of the queue, else its last. */
  async restart() {
    this.sheet = null;
    if (await this.#openNext()) return;
    const last = this.queue.members.at(-1);
    if (last) await this.open(last.id);
    this.message = this.queue.advice;
  }

  async #openNext() {
    for (const { id } of this.queue.openAfter(this.sheet?.id)) {
      const sheet = await this.desk.load(id);
      // Someone may have finished it since the queue was read.
      if (sheet && this.queue.members.some((entry) => entry.id === id && isOpen(entry))) {
        this.#show(sheet);
        return true;
      }
    }
    return false;
  }

  async turn(by) {
    const [before, after] = this.queue.around(this.sheet.id);
    const entry = by < 0 ? before.at(-1) : after[0];
    if (entry) await this.open(entry.id);
    else this.message = `This is the ${by < 0 ? "first" : "last"} item here.`;
  }

  // Moving in an item

  moveTo(at) {
    this.cursor = Math.max(0, Math.min(at, this.tokens.length - 1));
    this.setQuery("");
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
      const needed = this.mode === "tagger" ? tokens[at].doubtful || !tokens[at].tag : edits.mightEnd(tokens, at);
      if (needed) return this.moveTo(at);
    }
    this.message = this.mode === "tagger" ? "No doubtful or untagged token is left." : "No other end is likely.";
  }

  // Typing a tag

  setQuery(query) {
    Object.assign(this, { query, chosen: 0 });
    this.#unreadSince = null;
  }

  /** In "noun v", the space turns out to have ended a tag, and "v" starts the next token's. */
  type(letter) {
    const matches = (query) => matchingTags(this.tags, query).length > 0;
    const typed = this.query + letter;
    const [, head, tail] = typed.match(/^(.+) (\S+)$/) ?? [];
    const rollsOver = this.mode === "tagger" && this.cursor < this.tokens.length - 1
      && head && !matches(typed) && matches(head) && matches(tail);
    if (rollsOver) this.accept(matchingTags(this.tags, head)[0].name);
    this.setQuery(rollsOver ? tail : typed);
  }

  space() {
    if (this.chosen || !mayGoOn(this.tags, this.query)) return this.accept();
    this.setQuery(`${this.query} `);
    this.message = `Go on typing, or press Space again for ${this.choices[0].name}.`;
  }

  choose(by) {
    this.chosen = (this.chosen + by + this.choices.length) % this.choices.length || 0;
  }

  /** Tags the token and moves on, or answers the question. */
  accept(name = this.choices[this.chosen]?.name) {
    if (!name && this.query) this.message = "No tag matches. Try a word, such as “adverb”, or press Esc.";
    else if (this.sheet.question) return name && this.answer(name);
    else {
      if (name && (name !== this.token.tag || this.token.doubtful)) {
        this.#edit(edits.setTag(this.tokens, this.cursor, name));
      }
      this.moveTo(this.cursor + 1);
    }
  }

  /** Applies what is typed before anything else happens. False if that cannot be done. */
  commit() {
    const { cursor, query } = this;
    if (!query) return true;
    if (this.sheet.question) {
      this.message = "Press Enter to answer with this tag, or Esc to drop it.";
      return false;
    }
    this.accept();
    this.cursor = cursor;
    return !this.query;
  }

  // Cutting and joining

  toggleEnd() {
    if (this.cursor === this.tokens.length - 1) {
      this.message = "The last sentence ends here in any case.";
      return;
    }
    const tokens = edits.toggleEnd(this.tokens, this.cursor);
    this.#edit(this.mode === "splitter" ? edits.settle(tokens, this.cursor) : tokens);
  }

  /** After a new boundary, goes on to where another may be missing: one key a sentence. */
  endAndAdvance() {
    this.toggleEnd();
    if (this.token.ends) this.moveTo(edits.nextOpenEnd(this.tokens, this.cursor));
  }

  startCut() {
    if (edits.letters(this.token.text).length > 1) this.cut = 1;
    this.message = this.cut ? "Move the cut with ← and →, then press Enter or /." : "One letter cannot be split.";
  }

  finishCut() {
    const tokens = edits.splitToken(this.tokens, this.cursor, this.cut);
    // Boundaries keep no tokens, so the only reason to cut one is a boundary inside it.
    this.#edit(this.mode === "tagger" ? tokens : edits.toggleEnd(tokens, this.cursor));
    this.moveTo(this.cursor);
  }

  merge() {
    if (this.token.gap || this.cursor === this.tokens.length - 1) {
      this.message = "Only tokens that touch can be merged. For a word broken by a space, use GW.";
    } else {
      this.#edit(edits.mergeTokens(this.tokens, this.cursor));
    }
  }

  /** Finished work stays the gold under an edit, until that is finished too. */
  #edit(tokens) {
    const { sheet } = this;
    this.#unreadSince = null;
    this.desk.change(sheet, this.cursor, tokens, sheet.verdict?.state === "done" ? sheet.verdict : null);
  }

  // Closing an item

  finish() {
    const untagged = this.mode === "tagger" ? this.tokens.findIndex(({ tag }) => !tag) : -1;
    if (untagged < 0) return this.#close("done", edits.settle(this.tokens), this.entry.state === "done");
    this.moveTo(untagged);
    this.message = "This token still needs a tag.";
  }

  skip() { return this.#close("skipped", this.tokens, this.entry.state === "skipped"); }

  answer(given) { return this.#close("done", given, given === this.sheet.work && !isOpen(this.entry)); }

  async #close(state, work, already) {
    if (this.#unreadSince !== null && this.pressedAt - this.#unreadSince < READING_MS[this.queue.kind]) {
      this.#unreadSince = Math.max(this.#unreadSince, this.pressedAt);
      this.message = "This is the next item. Read it, then press again.";
      return;
    }
    if (!already) this.desk.change(this.sheet, this.cursor, work, { state, work });
    this.moveTo(this.cursor);
    if (await this.#openNext()) this.#unreadSince = performance.now();
    else this.message = this.queue.advice;
  }

  undo() { this.#returnTo(this.desk.undo()); }
  redo() { this.#returnTo(this.desk.redo()); }

  #returnTo(moment) {
    if (!moment) return;
    if (moment.sheet !== this.sheet) this.queue.include(this.queue.entries.get(moment.sheet.id));
    this.#show(moment.sheet, moment.cursor);
  }
}
