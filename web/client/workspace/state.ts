/** Parameters that describe one step's diff, and so lose their meaning at another step. */
const transient = ["from", "lines", "expand", "hit"];

/** Views that look the same at every step, and so give way to the diff when the user steps. */
const timeless = ["input", "patterns", "compare"];

/** Changes that follow each other faster than this make one entry in the browser's history. */
const burst = 500;

type Patch = string | Record<string, string | number>;

/** The view as the address holds it. All of the page follows from this and the session. */
export class ViewState {
  private params = new URLSearchParams(document.body.dataset.query);
  private readonly opening = this.params;
  private changedAt = Number.NEGATIVE_INFINITY;
  private pendingWrite = 0;
  private readonly listeners: (() => void)[] = [];

  constructor(private readonly changed: (before: URLSearchParams) => void) {
    addEventListener("popstate", () => {
      clearTimeout(this.pendingWrite);
      this.adopt(location.search ? new URLSearchParams(location.search) : this.opening);
    });
  }

  get query(): string {
    return this.params.toString();
  }

  get(key: string): string {
    return this.params.get(key) ?? "";
  }

  all(key: string): string[] {
    return this.params.getAll(key);
  }

  /** Tells whether any of the parameters is not what it was. */
  differs(before: URLSearchParams, ...keys: string[]): boolean {
    return keys.some((key) => before.getAll(key).join() !== this.all(key).join());
  }

  apply(patch: Patch): void {
    this.replace(this.patched(patch));
  }

  /** The query with the parameters that the patch names changed, and without those that it leaves empty. web/views/state.go does the same. */
  patched(patch: Patch): string {
    const changes = new URLSearchParams(
      typeof patch === "string" ? patch : Object.entries(patch).map(([key, value]) => [key, String(value)]),
    );
    const next = new URLSearchParams(this.params);
    if (changes.has("step") && timeless.includes(this.get("view"))) next.delete("view");
    for (const key of [...(changes.has("step") ? transient : []), ...changes.keys()]) next.delete(key);
    for (const [key, value] of changes) if (value) next.append(key, value);
    next.sort();
    return next.toString();
  }

  /** Goes to a whole view, keeping nothing of this one. */
  replace(query: string): void {
    const next = new URLSearchParams(query);
    next.sort();
    if (next.toString() === this.query) return;

    // Browsers refuse a page that writes its address at the rate at which a held key repeats.
    clearTimeout(this.pendingWrite);
    if (performance.now() - this.changedAt > burst) history.pushState(null, "", `?${next}`);
    else this.pendingWrite = setTimeout(() => history.replaceState(null, "", `?${next}`), 200);
    this.changedAt = performance.now();
    this.adopt(next);
  }

  /** Has a function called after every change. */
  listen(listener: () => void): void {
    this.listeners.push(listener);
  }

  private adopt(next: URLSearchParams): void {
    const before = this.params;
    this.params = next;
    this.changed(before);
    for (const listener of this.listeners) listener();
  }
}
