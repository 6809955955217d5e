/** A refusal by the server, with the place in the user's text where it names one. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly line = 0,
    readonly column = 0,
    readonly field = "",
    /** The HTTP status, or 0 if there was no answer. */
    readonly status = 0,
  ) {
    super(message);
  }

  /** Whether asking again may help: the server, or a proxy before it, was away or busy. */
  get passing(): boolean {
    return [0, 502, 503, 504].includes(this.status);
  }
}

interface ProblemBody {
  title?: string;
  detail?: string;
  line?: number;
  column?: number;
  field?: string;
}

/** The server's address up to and including the slash after any path prefix. */
export const root = document.body.dataset.root ?? "/";

function unreachable(): never {
  throw new Problem("The server cannot be reached.");
}

/** Fetches, and throws a Problem that can be shown to the user unless the answer is a success. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(unreachable);
  if (response.ok) return response;
  const body: ProblemBody = await response.json().catch(() => ({}));
  throw new Problem(
    body.detail ?? body.title ?? `The server answered ${response.status}.`,
    body.line,
    body.column,
    body.field,
    response.status,
  );
}

export function send(url: string, body: object, method = "POST"): Promise<Response> {
  return request(url, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export async function post<T>(url: string, body: object): Promise<T> {
  return (await send(url, body)).json() as Promise<T>;
}

/** Fetches markup that the server's views rendered. */
export async function fragment(url: string): Promise<DocumentFragment> {
  const template = document.createElement("template");
  template.innerHTML = await (await request(url, { cache: "no-store" })).text().catch(unreachable);
  return template.content;
}

/**
 * Wraps a task so that one call runs at a time and all calls made meanwhile become a single one after it.
 * A held key then paints as fast as the server answers, and never builds a queue.
 */
export function coalesce(task: () => Promise<void>, failed: (error: unknown) => void): () => void {
  let running = false;
  let again = false;
  const run = (): void => {
    again = running;
    if (running) return;
    running = true;
    task()
      .catch(failed)
      .finally(() => {
        running = false;
        if (again) run();
      });
  };
  return run;
}
