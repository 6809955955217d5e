import { find } from "../dom";
import { root } from "../http";

/** Changes that follow each other faster than this, in milliseconds, make one entry in the browser's history. */
const burst = 500;

/** Browsers refuse a page that writes its address more often than about this, as a held key would. */
const writePause = 120;

type Patch = string | Record<string, string | number>;

/** One request for a view: a query, and how many of the user's changes it has. */
export interface Asked {
  query: string;
  changes: number;
  visit: number;
}

/**
 * The view as the address holds it. What a change does to a query is for the server to say (web/views/state.go), so
 * this keeps the changes in order until a stage arrives that has them. The address follows what is shown.
 */
export class ViewState {
  /** The query of what the page shows. */
  query = find("#heading").dataset.query ?? "";
  private base = this.query;
  private changes: string[] = [];
  /** Counts the whole views that were asked for. An answer about an earlier one is of no use. */
  private visit = 0;
  /** What the next view to arrive does to the browser's history. */
  private entry: "push" | "replace" | "keep" = "keep";
  private askedAt = Number.NEGATIVE_INFINITY;
  private writtenAt = Number.NEGATIVE_INFINITY;
  private pendingWrite = 0;
  private readonly events = new EventTarget();

  constructor() {
    addEventListener("popstate", () => {
      this.replace(location.search);
      clearTimeout(this.pendingWrite);
      this.entry = "keep";
      this.askedAt = Number.NEGATIVE_INFINITY;
    });
  }

  /** The address of what the page shows, relative to the root. */
  get address(): string {
    return `${location.pathname.slice(root.length)}?${this.query}`;
  }

  get(key: string): string {
    return new URLSearchParams(this.query).get(key) ?? "";
  }

  all(key: string): string[] {
    return new URLSearchParams(this.query).getAll(key);
  }

  /** Asks for a change. An empty value removes its parameter, and `move` goes to the next or the previous step. */
  apply(patch: Patch): void {
    const pairs = typeof patch === "string" ? patch : Object.entries(patch).map(([key, value]) => [key, `${value}`]);
    this.changes.push(new URLSearchParams(pairs).toString());
    this.ask();
  }

  /** Asks for a whole view, keeping nothing of this one. */
  replace(query: string): void {
    this.base = new URLSearchParams(query).toString();
    this.changes = [];
    this.visit++;
    this.ask();
  }

  /** Has a function called whenever another view is asked for, or whenever one is shown. */
  on(event: "asked" | "shown", listener: () => void): void {
    this.events.addEventListener(event, listener);
  }

  /** The request for the view that the user wants by now, after any further changes. */
  wanted(...further: string[]): Asked {
    const sets = [...this.changes, ...further].map((change) => `&set=${encodeURIComponent(change)}`);
    return { query: this.base + sets.join(""), changes: this.changes.length, visit: this.visit };
  }

  isOvertaken(asked: Asked): boolean {
    return asked.visit !== this.visit;
  }

  /** Takes note that the page shows the answer to a request. */
  arrived(asked: Asked, query: string): void {
    this.changes.splice(0, asked.changes);
    const changed = query !== this.query;
    this.base = this.query = query;
    if (changed && this.entry !== "keep") this.write();
    this.events.dispatchEvent(new Event("shown"));
  }

  /** Forgets what was asked for, since the server refuses it. */
  giveUp(): void {
    this.base = this.query;
    this.changes = [];
  }

  private ask(): void {
    if (performance.now() - this.askedAt > burst) this.entry = "push";
    this.askedAt = performance.now();
    this.events.dispatchEvent(new Event("asked"));
  }

  private write(): void {
    const writeNow = (): void => {
      history[this.entry === "push" ? "pushState" : "replaceState"](null, "", `?${this.query}`);
      this.entry = "replace";
      this.writtenAt = performance.now();
    };
    clearTimeout(this.pendingWrite);
    const wait = this.writtenAt + writePause - performance.now();
    if (wait > 0) this.pendingWrite = setTimeout(writeNow, wait);
    else writeNow();
  }
}
