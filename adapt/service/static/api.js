// Talks to the server. Saves go out one at a time and in order, and are retried until they land.

const RETRY_MS = 2000;

export const session = {
  get token() { return localStorage.getItem("token") ?? ""; },
  set token(value) { localStorage.setItem("token", value); },
  get annotator() { return sessionStorage.getItem("annotator") ?? localStorage.getItem("annotator") ?? "main"; },
  // Kept for this tab too, so that a change of name in another tab does not reach this one.
  set annotator(name) { for (const store of [sessionStorage, localStorage]) store.setItem("annotator", name); },
};

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export async function request(path, { body, annotator = session.annotator } = {}) {
  const response = await fetch(`/annotation/${path}?${new URLSearchParams({ annotator })}`, {
    method: body ? "PUT" : "GET",
    headers: { Authorization: `Bearer ${session.token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
    throw new Refusal(response.status, detail);
  }
  return body ? null : response.json();
}

export class Outbox {
  #waiting = new Map();
  #sending = false;

  /** `report` is told "saving", "saved" or "failed", with the error and the item for the last. */
  constructor(report) {
    this.report = report;
  }

  get busy() {
    return this.#waiting.size > 0;
  }

  put(id, body) {
    this.#waiting.set(id, { body, annotator: session.annotator });
    if (!this.#sending) this.#send();
  }

  async #send() {
    this.#sending = true;
    this.report("saving");
    let lost = false;
    while (this.busy) {
      const [id, letter] = this.#waiting.entries().next().value;
      try {
        await request(`items/${id}`, letter);
      } catch (error) {
        this.report("failed", error, id);
        if (![404, 413, 422].includes(error.status)) {
          await new Promise((wake) => setTimeout(wake, RETRY_MS));
          continue;
        }
        lost = true;
      }
      if (this.#waiting.get(id) === letter) this.#waiting.delete(id);
    }
    this.#sending = false;
    if (!lost) this.report("saved");
  }
}
