// "Try it" on the page that describes the API.

const token = new URLSearchParams(location.search).get("token") ?? "";

async function ask(path, body) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { method: body === undefined ? "GET" : "POST", headers, body });
  return `${response.status} ${response.statusText}\n${JSON.stringify(await response.json(), null, 2)}`;
}

for (const section of document.querySelectorAll("section")) {
  section.querySelector("button").addEventListener("click", async () => {
    const asked = ask(section.dataset.path, section.querySelector("textarea")?.value);
    section.querySelector(".answer").textContent = await asked.catch(() => "The server is not answering.");
  });
}
