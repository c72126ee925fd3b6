// What can be done to an item's tokens. Each edit returns a new list, which is all that undo needs.

const graphemes = new Intl.Segmenter();

export const letters = (text) => Array.from(graphemes.segment(text), (part) => part.segment);

// The server counts code points, where JavaScript's `length` counts an emoji twice.
const endOf = ({ start, text }) => start + [...text].length;

export const setTag = (tokens, at, tag) => tokens.with(at, { ...tokens[at], tag, doubtful: false });

export const toggleEnd = (tokens, at) => tokens.with(at, { ...tokens[at], ends: !tokens[at].ends });

export const settle = (tokens, only) =>
  tokens.map((token, at) => (at === (only ?? at) ? { ...token, doubtful: false } : token));

export function splitToken(tokens, at, cut) {
  const token = { ...tokens[at], tag: "", doubtful: false };
  const parts = letters(token.text);
  const left = { ...token, text: parts.slice(0, cut).join(""), gap: "", ends: false };
  return tokens.toSpliced(at, 1, left, { ...token, start: endOf(left), text: parts.slice(cut).join("") });
}

export function mergeTokens(tokens, at) {
  const [left, right] = tokens.slice(at, at + 2);
  const merged = { ...right, start: left.start, text: left.text + right.text, tag: "", doubtful: false };
  return tokens.toSpliced(at, 2, merged);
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

/** What is sent in place of the tokens. For boundaries, a whole sentence is one piece. */
export function written(tokens, tagged) {
  const piece = (first, last) => [first.start, endOf(last), first.tag];
  const work = sentences(tokens).map((positions) => {
    const own = positions.map((at) => tokens[at]);
    return tagged ? own.map((token) => piece(token, token)) : [piece(own[0], own.at(-1))];
  });
  return { work, doubts: tokens.filter((token) => token.doubtful).map(endOf) };
}

/** Whether a sentence might end here, by spelling alone: no model has a say in test items. */
export function mightEnd(tokens, at) {
  const [token, next] = tokens.slice(at, at + 2);
  if (!next) return false;
  const mark = /[.!?…:;]$|\p{Extended_Pictographic}|^[:;=].$/u;
  const closesQuote = /^["”’)\]]$/.test(token.text) && mark.test(tokens[at - 1]?.text ?? "");
  const goesOn = !token.gap && /^[.!?…,”’)\]]/.test(next.text);
  return token.ends || token.doubtful || token.gap.includes("\n") || (!goesOn && (mark.test(token.text) || closesQuote));
}

/** The next place after `from` where a sentence might end and does not yet, else the last token. */
export function nextOpenEnd(tokens, from) {
  const at = tokens.findIndex((token, place) => place > from && !token.ends && mightEnd(tokens, place));
  return at < 0 ? tokens.length - 1 : at;
}
