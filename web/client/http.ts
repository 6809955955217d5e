/** A refusal by the server, with the place in the user's text where it names one. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly line = 0,
    readonly column = 0,
    readonly field = "",
  ) {
    super(message);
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

/** Fetches, and throws a Problem that can be shown to the user unless the answer is a success. */
export async function request(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Problem("The server cannot be reached.");
  });
  if (response.ok) return response;
  const body: ProblemBody = await response.json().catch(() => ({}));
  throw new Problem(
    body.detail ?? body.title ?? `The server answered ${response.status}.`,
    body.line,
    body.column,
    body.field,
  );
}

export async function post<T>(url: string, body: object): Promise<T> {
  const response = await request(url, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.json() as Promise<T>;
}

/** Fetches markup that the server's views rendered. */
export async function fragment(url: string): Promise<DocumentFragment> {
  const template = document.createElement("template");
  template.innerHTML = await (await request(url)).text();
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
