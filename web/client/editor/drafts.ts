import { recall, remember, storedKeys } from "../storage";
import type { NamedText } from "./tabs";

/** All that the user can edit on the first page. */
export interface Draft extends NamedText {
  libraries?: NamedText[];
  pipeline: string;
  compiler?: string;
  rules?: string;
}

export interface Stored extends Draft {
  key: string;
  saved?: number;
  /** Set if it began as an example or a session's text, which the first page does not open with. */
  derived?: boolean;
}

const mostDrafts = 30;

/**
 * Keeps drafts in the browser. Each entry of the browser's history that shows the editor writes to a key of its own, so
 * two tabs never overwrite each other, and Back finds the text as it was left.
 */
export class Drafts {
  /** The stored draft that this one began as a copy of. */
  private source: Stored | undefined;

  constructor(private readonly derived: boolean) {}

  private get key(): string {
    return history.state?.draft ?? "";
  }

  /** The drafts other than this one, newest first. */
  others(): Stored[] {
    const stored = storedKeys("draft").map((key) => ({
      ...recall<Draft>(key, { name: "", source: "", pipeline: "" }),
      key,
    }));
    const others: Stored[] = stored.filter(({ key, source }) => source && key !== this.key && key !== this.source?.key);
    return others.sort((a, b) => (b.saved ?? 0) - (a.saved ?? 0));
  }

  /** Returns the draft to open with: this entry's own, or on the plain first page the user's latest. */
  opening(): Draft | undefined {
    const own = recall<Draft | undefined>(this.key, undefined);
    if (!own && !this.derived) this.source = this.others().find((draft) => !draft.derived);
    return own ?? this.source;
  }

  /** Leaves the present draft as it is stored, and goes on with a copy of another, or with a new text. */
  turnTo(source?: Stored): void {
    history.replaceState(null, "");
    this.source = source;
  }

  /** Stores the draft, and tells whether there was room for it. */
  keep(draft: Draft): boolean {
    const saved = Date.now();
    if (!this.key) history.replaceState({ draft: `draft.${saved}.${Math.random().toString(36).slice(2)}` }, "");
    // A copy takes the place of its source, unless that has changed since. A tab that still has it stores it again.
    const { source } = this;
    if (source && recall<Stored | undefined>(source.key, undefined)?.saved === source.saved) remember(source.key, null);
    this.source = undefined;
    for (const old of this.others().slice(mostDrafts)) remember(old.key, null);
    if (remember(this.key, { ...draft, saved, derived: this.derived })) return true;
    if (source) remember(source.key, source);
    return false;
  }

  /** Whether the draft was stored, and another tab has removed it. */
  get lost(): boolean {
    return this.key !== "" && recall(this.key, null) === null;
  }
}
