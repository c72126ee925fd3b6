// Finds tags: by what is typed, or by a mark's spelling.

const PUNCTUATION = [
  [/^[.!?]+$/, "."], [/^[,;]$/, ","], [/^(:|--+|[–—])$/, ":"], [/^[([{]$/, "-LRB-"],
  [/^[)\]}]$/, "-RRB-"], [/^[“‘]$/, "``"], [/^”$/, "''"], [/^[$£€]$/, "$"],
  [/^\p{Extended_Pictographic}/u, "NFP"],
];
const BY_NAME = 1, BY_MEANING = 2, UNMATCHED = 3;

export function obviousTag(tokens, at) {
  const { text, gap, ends } = tokens[at];
  const joined = at > 0 && !tokens[at - 1].gap;
  if (text === '"') return joined ? "''" : "``";
  if (text === "-") return joined && !gap ? "HYPH" : ":";
  if (/^(\.\.+|…)$/.test(text)) return ends ? "." : ",";
  return PUNCTUATION.find(([pattern]) => pattern.test(text))?.[1];
}

const wordsOf = (text) => text.toUpperCase().split(/,? +|(?<=\w),$/).filter(Boolean);

/** The hints that follow the typed words, if those start words of the hints in order. */
function hintsAfter(hints, typed) {
  let rest = hints;
  for (const word of typed) {
    const at = rest.findIndex((hint) => hint.startsWith(word));
    if (at < 0) return null;
    rest = rest.slice(at + 1);
  }
  return rest;
}

function rank({ name, meaning, examples, family }, query) {
  const typed = query.toUpperCase();
  if (name === typed) return 0;
  if (name.startsWith(typed) || name.startsWith(`-${typed}`)) return BY_NAME;
  if (wordsOf(meaning).join() === wordsOf(query).join()) return BY_MEANING - 0.5;
  const hints = wordsOf(family === "mark" ? `${meaning} ${examples}` : meaning);
  return hintsAfter(hints, wordsOf(query)) ? BY_MEANING : UNMATCHED;
}

/** Tags that start with what was typed, then tags with such words in their meaning. */
export const matchingTags = (tags, query) =>
  tags.filter((tag) => rank(tag, query) < UNMATCHED).sort((a, b) => rank(a, query) - rank(b, query));

/** Whether a space now may be part of a meaning, as after "past" in "past participle". */
export function mayGoOn(tags, query) {
  const matching = matchingTags(tags, query);
  if (query.endsWith(" ") || !matching.length || rank(matching[0], query) <= BY_NAME) return false;
  const typed = wordsOf(query);
  return matching.some(({ meaning }) => {
    const hints = wordsOf(meaning);
    return hints.includes(typed.at(-1)) && hintsAfter(hints, typed)?.length;
  });
}
