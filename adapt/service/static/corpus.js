// The corpus page: the funnel, the grid, a sample's balance, and the concordance.

import { call, session } from "./api.js";
import { $, make } from "./dom.js";

const shown = (cell) => (typeof cell === "number" ? cell.toLocaleString("en") : cell);
const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", shown(cell))));
const table = (columns, rows) => make("table", "", row("th", columns), ...rows.map((cells) => row("td", cells)));
const oneLine = (text) => text.replace(/\s+/g, " ");

function offer(select, anything, names) {
  const chosen = select.value;
  select.replaceChildren(new Option(anything, ""), ...names.map((name) => new Option(name)));
  select.value = names.includes(chosen) ? chosen : "";
}

function showFunnel({ stored, dropped }) {
  const read = dropped.reduce((sum, [, count]) => sum + count, stored);
  const bar = (value) => Object.assign(make("meter", ""), { max: read, value });
  const rows = [["read", read], ...dropped, ["stored", stored]];
  $("#funnel").replaceChildren(table(["posts", "number", ""], rows.map((cells) => [...cells, bar(cells[1])])));
}

function showGrid({ genders, years }) {
  const rows = Object.entries(genders).map(([gender, total]) => [gender, total, ...years.map(({ posts }) => posts[gender])]);
  const grid = table(["", "all", ...years.map((year) => String(year.birth_year ?? "not given"))], rows);
  const most = Math.max(1, ...rows.flatMap((cells) => cells.slice(2)));
  rows.forEach((cells, r) =>
    cells.slice(2).forEach((count, c) => {
      grid.rows[r + 1].cells[c + 2].style.background = `color-mix(in srgb, var(--accent) ${(45 * count) / most}%, transparent)`;
    }),
  );
  $("#grid").replaceChildren(grid);
}

function showBalance(balance) {
  $("#verdict").textContent = balance?.verdict.join(" ") ?? "Choose a sample above, to see in what else its groups differ.";
  $("#balance").replaceChildren(balance ? table(...balance.table) : "");
}

function showHits({ lines, rates, complete }) {
  const line = ({ groups, left, match, right }) =>
    make("p", "", make("span", "muted", groups.at(-1) ?? "no group"), make("span", "left", oneLine(left)), make("mark", "", oneLine(match)), make("span", "", oneLine(right)));
  const [{ hits, posts } = { hits: 0, posts: 0 }] = rates;
  const among = complete ? `${shown(posts)} posts` : `a random ${shown(posts)} of the posts`;
  const cut = lines.length < hits ? `; the first ${lines.length} are shown` : "";
  $("#found").textContent = `${shown(hits)} found in ${among}${cut}. Rates are not adjusted or tested; “harvest compare” does both.`;
  $("#lines").replaceChildren(...lines.map(line));
  $("#rates").replaceChildren(table(["group", "posts", "with a hit", "hits", "per 10,000 words"], rates.map(Object.values)));
}

/** Shows only the answer to the latest request of its kind, since a slow one may be overtaken. */
function latest(ask, show) {
  let asked = 0;
  return async () => {
    const number = ++asked;
    const answer = await ask().catch((failure) => failure);
    if (number !== asked) return;
    const advice = answer.status === 401 ? "Open the link that “harvest serve” printed." : answer.message;
    $("#failure").textContent = answer instanceof Error ? advice : "";
    if (!(answer instanceof Error)) show(answer);
  };
}

function clearHits(note = "") {
  $("#found").textContent = note;
  for (const part of ["#lines", "#rates"]) $(part).replaceChildren();
}

const load = latest(
  () => call(`/corpus/overview?${new URLSearchParams({ sample: $("#sample").value })}`),
  (overview) => {
    offer($("#sample"), "all settled posts", overview.samples);
    offer($("#group"), "every group", overview.groups);
    showFunnel(overview);
    showGrid(overview.grid);
    showBalance(overview.balance);
    clearHits();
    $("main").hidden = $("header label").hidden = false;
  },
);

const search = latest(async () => {
  const [tag, sample, group] = ["#tag", "#sample", "#group"].map((field) => $(field).value.trim() || null);
  clearHits("Searching…");
  const query = { pattern: $("#pattern").value, is_regex: $("#regex").checked, tag, sample, group };
  return call("/corpus/search", "POST", query).finally(() => ($("#found").textContent = ""));
}, showHits);

$("#sample").addEventListener("change", load);
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
session.takeTokenFromLink();
load();
