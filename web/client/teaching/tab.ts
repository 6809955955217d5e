const prefix = "irexplorer.";

/** Reads what keep stored in this tab. */
export function kept<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(sessionStorage.getItem(prefix + key) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

/** Stores a value for the pages that this tab opens next, or with null forgets it. */
export function keep<T>(key: string, value: T | null): void {
  try {
    sessionStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    // A browser may refuse storage. The page then works, and the next one starts afresh.
  }
}
