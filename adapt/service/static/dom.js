// Posts only ever become text nodes, so their markup stays text.

export const $ = (selector) => document.querySelector(selector);

export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** `data` says what a click on it does. */
export function button(data, className, ...children) {
  const node = make("button", className, ...children);
  Object.assign(node.dataset, data);
  return node;
}

export const pressed = (node, on) => Object.assign(node, { ariaPressed: on });

const STATES = { draft: "draft", reopened: "draft", done: "finished", changed: "changed", skipped: "skipped" };
const OTHERS = { done: "finished by another", skipped: "skipped by another" };

export const pills = ({ state, others, conflict }) =>
  [[state, STATES[state]], ["", OTHERS[others]], ["conflict", conflict && "conflict"]]
    .filter(([, text]) => text)
    .map(([kind, text]) => make("span", `pill ${kind}`, text));

export const ANSWERS = { boundary: "A sentence ends here", none: "The sentence goes on" };
