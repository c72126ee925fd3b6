// What can be done to an item's tokens. Each edit returns a new list, which is all that undo needs.

const graphemes = new Intl.Segmenter();
const PUNCTUATION = [
  [/^[.!?]+$/, "."], [/^([,;]|\.\.+|…)$/, ","], [/^(:|--+|[–—])$/, ":"], [/^[([{]$/, "-LRB-"],
  [/^[)\]}]$/, "-RRB-"], [/^[“‘]$/, "``"], [/^”$/, "''"], [/^[$£€]$/, "$"],
  [/^\p{Extended_Pictographic}/u, "NFP"],
];

export const letters = (text) => Array.from(graphemes.segment(text), (part) => part.segment);

export const setTag = (tokens, at, tag) => tokens.with(at, { ...tokens[at], tag, doubtful: false });

export const toggleEnd = (tokens, at) => tokens.with(at, { ...tokens[at], ends: !tokens[at].ends });

export function splitToken(tokens, at, cut) {
  const token = { ...tokens[at], tag: "", doubtful: false };
  const parts = letters(token.text);
  const left = { ...token, text: parts.slice(0, cut).join(""), gap: "", ends: false };
  return tokens.toSpliced(at, 1, left, { ...token, text: parts.slice(cut).join("") });
}

export function mergeTokens(tokens, at) {
  const [left, right] = tokens.slice(at, at + 2);
  return tokens.toSpliced(at, 2, { ...right, text: left.text + right.text, tag: "", doubtful: false });
}

/** Lists of positions, one for each sentence. */
export function sentences(tokens) {
  const found = [[]];
  tokens.forEach((token, at) => {
    found.at(-1).push(at);
    if (token.ends && at < tokens.length - 1) found.push([]);
  });
  return found;
}

export const written = (tokens) =>
  sentences(tokens).map((positions) => ({
    words: positions.map((at) => tokens[at].text),
    tags: positions.map((at) => tokens[at].tag),
  }));

/** Whether a sentence might end here, by spelling alone: no model has a say in test items. */
export function mightEnd(tokens, at) {
  const [token, next] = tokens.slice(at, at + 2);
  if (!next) return false;
  const mark = /[.!?…:;]$|\p{Extended_Pictographic}|^[:;=].$/u;
  const closesQuote = /^["”’)\]]$/.test(token.text) && mark.test(tokens[at - 1]?.text ?? "");
  return token.ends || token.doubtful || token.gap.includes("\n") || mark.test(token.text) || closesQuote;
}

/** The tag of a punctuation mark, by its spelling. */
export function obviousTag(tokens, at) {
  const { text, gap } = tokens[at];
  const joined = at > 0 && !tokens[at - 1].gap;
  if (text === '"') return joined ? "''" : "``";
  if (text === "-") return joined && !gap ? "HYPH" : ":";
  return PUNCTUATION.find(([pattern]) => pattern.test(text))?.[1];
}

/** Tags that start with what was typed, then tags with such a word in their meaning. */
export function matchingTags(tags, query) {
  const typed = query.toUpperCase();
  const rank = ({ name, meaning, examples, family }) => {
    if (name === typed) return 0;
    if (name.startsWith(typed) || name.startsWith(`-${typed}`)) return 1;
    const hints = family === "mark" ? `${meaning} ${examples}` : meaning;
    return hints.toUpperCase().split(/,? /).some((word) => word.startsWith(typed)) ? 2 : 3;
  };
  return tags.filter((tag) => rank(tag) < 3).sort((a, b) => rank(a) - rank(b));
}
