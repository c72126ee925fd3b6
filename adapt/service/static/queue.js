// Which items an annotator is working through, and how far she has come.

export const KINDS = { question: "questions", tagger: "sentences to tag", splitter: "posts to split" };

export const isOpen = ({ state }) => state !== "done" && state !== "skipped";
const isFinished = ({ state }) => state === "done" || state === "changed";

/** What the list of items can be narrowed to. */
export const LISTS = {
  All: () => true,
  New: (entry) => entry.state === "new" && !entry.others,
  Drafts: (entry) => entry.state === "draft" || entry.state === "changed",
  Skipped: (entry) => entry.state === "skipped" || (entry.state === "new" && entry.others === "skipped"),
  Finished: isFinished,
  "To repeat": (entry) => entry.others === "done" && isOpen(entry),
  Conflicts: (entry) => entry.conflict,
};

export class Queue {
  entries = new Map();
  kind = "tagger";
  group = "";
  repeat = false; // whether it holds the items that someone else has finished, or all the others

  get all() { return [...this.entries.values()]; }

  of(kind, repeat, group = "") {
    const belongs = ({ others, state }) =>
      (repeat ? others === "done" : !others || (others === "skipped" && state !== "new"));
    return this.all.filter((entry) => entry.kind === kind && belongs(entry) && (!group || entry.groups.includes(group)));
  }

  get members() { return this.of(this.kind, this.repeat, this.group); }

  waiting(kind, repeat) { return this.of(kind, repeat).filter(isOpen).length; }

  /** Starts where there is work. Someone who has made no gold yet is here to repeat, if she can. */
  begin() {
    const repeat = !this.all.some((entry) => isFinished(entry) && !entry.others);
    const starts = [repeat, !repeat].flatMap((each) => Object.keys(KINDS).map((kind) => ({ kind, repeat: each })));
    const { kind = this.kind } = this.all[0] ?? {};
    Object.assign(this, starts.find((start) => this.waiting(start.kind, start.repeat)) ?? { kind });
  }

  choose(kind) {
    Object.assign(this, { kind, group: "" });
    if (!this.of(kind, this.repeat).length && this.of(kind, !this.repeat).length) this.repeat = !this.repeat;
  }

  /** Changes to the queue that holds this entry. */
  include({ kind, groups, others }) {
    Object.assign(this, { kind, repeat: others === "done", group: groups.includes(this.group) ? this.group : "" });
  }

  /** The members before and after an item, which need not be one itself. */
  around(id) {
    const { all } = this;
    const members = new Set(this.members);
    const at = all.findIndex((entry) => entry.id === id);
    return [all.slice(0, Math.max(at, 0)), all.slice(at + 1)].map((side) => side.filter((entry) => members.has(entry)));
  }

  /** The open members from an item on, and round to the start. */
  openAfter(id) {
    const [before, after] = this.around(id);
    return [...after, ...before].filter(isOpen);
  }

  get progress() {
    const groups = new Set(this.of(this.kind, this.repeat).flatMap((entry) => entry.groups.slice(0, 2)));
    const byGender = (group) => Number(group.endsWith("male"));
    return ["", ...[...groups].sort().sort((a, b) => byGender(b) - byGender(a))].map((group) => {
      const members = this.of(this.kind, this.repeat, group);
      const skipped = members.filter((entry) => entry.state === "skipped").length;
      return { group, finished: members.filter(isFinished).length, skipped, total: members.length };
    });
  }

  /** What to tell someone who has nothing open here. */
  get advice() {
    const here = this.waiting(this.kind, this.repeat);
    if (here) return `Nothing is left in this group; ${here} are open in others.`;
    const elsewhere = [false, true].flatMap((repeat) => Object.entries(KINDS)
      .filter(([kind]) => this.waiting(kind, repeat))
      .map(([kind, name]) => `${name}${repeat ? " again" : ""}: ${this.waiting(kind, repeat)}`));
    if (elsewhere.length) return `Nothing is left here. Still open are ${elsewhere.join("; ")}.`;
    if (!this.entries.size) return "Run “harvest retrain” for questions, or “harvest annotate” for a batch.";
    return "Nothing is left open. Run “harvest retrain”, or the command that asked, to use the work.";
  }
}
