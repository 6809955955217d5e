/** A refusal by the server, with the place in the user's text where it names one. */
export class Problem extends Error {
  readonly line: number = 0;
  readonly column: number = 0;
  readonly field: string = "";
  /** The HTTP status, or 0 if there was no answer. */
  readonly status: number = 0;

  /** Whether asking again may help: the server, or a proxy before it, was away or busy. */
  get passing(): boolean {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** The body of a refusal. */
export type Refusal = Pick<Problem, "line" | "column" | "field" | "status"> & { title: string; detail: string };

/** The server's address up to and including the slash after any path prefix. */
export const root = document.body.dataset.root ?? "/";
export const api = `${root}api/v1`;

function unreachable(): never {
  throw new Problem("The server cannot be reached.");
}

/** Fetches, and throws a Problem that can be shown to the user unless the answer is a success. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(unreachable);
  if (response.ok) return response;
  const { detail, title, ...place }: Partial<Refusal> = await response.json().catch(() => ({}));
  const problem = new Problem(detail ?? title ?? `The server answered ${response.status}.`);
  throw Object.assign(problem, place, { status: response.status });
}

export async function get<T>(url: string, init?: RequestInit): Promise<T> {
  return (await request(url, init)).json() as Promise<T>;
}

export function send(url: string, body: object, method = "POST"): Promise<Response> {
  return request(url, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export async function post<T>(url: string, body: object): Promise<T> {
  return (await send(url, body)).json() as Promise<T>;
}

/** Fetches markup that the server's views rendered, in answer to a body if there is one. */
export async function fragment(url: string, body?: object): Promise<DocumentFragment> {
  const response = await (body ? send(url, body) : request(url, { cache: "no-store" }));
  const template = document.createElement("template");
  template.innerHTML = await response.text().catch(unreachable);
  return template.content;
}

/**
 * Wraps a task so that one call runs at a time and all calls made meanwhile become a single one after it.
 * A held key then paints as fast as the server answers, and never builds a queue. After each it may rest.
 */
export function coalesce(task: () => Promise<void>, failed: (error: unknown) => void, rest = 0): () => void {
  let running = false;
  let again = false;
  const run = (): void => {
    again = running;
    if (running) return;
    running = true;
    task()
      .then(() => rest && new Promise((resume) => setTimeout(resume, rest)))
      .catch(failed)
      .finally(() => {
        running = false;
        if (again) run();
      });
  };
  return run;
}
