const prefix = "irexplorer.";

/** How long a value is kept: in this browser, or until its tab closes. */
type Shelf = "localStorage" | "sessionStorage";

/** Reads what remember stored. A browser may refuse storage altogether; the page then works without. */
export function recall<T>(key: string, fallback: T, shelf: Shelf = "localStorage"): T {
  try {
    const stored = window[shelf].getItem(prefix + key);
    return stored === null ? fallback : (JSON.parse(stored) as T);
  } catch {
    return fallback;
  }
}

/** Stores a value, and tells whether there was room for it. */
export function remember<T>(key: string, value: T, shelf: Shelf = "localStorage"): boolean {
  try {
    window[shelf].setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function forget(key: string): void {
  localStorage.removeItem(prefix + key);
}

/** Lists the keys that start in some way, of values that are kept in this browser. */
export function storedKeys(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
    return keys.map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}
