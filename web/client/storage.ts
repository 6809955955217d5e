const prefix = "irexplorer.";

/** Reads what remember stored. A browser may refuse storage altogether; the page then works without. */
export function recall<T>(key: string, fallback: T): T {
  try {
    const stored = localStorage.getItem(prefix + key);
    return stored === null ? fallback : (JSON.parse(stored) as T);
  } catch {
    return fallback;
  }
}

/** Stores a value in this browser, and tells whether there was room for it. */
export function remember<T>(key: string, value: T): boolean {
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
