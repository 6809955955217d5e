const prefix = "irexplorer.";

/** Values that are kept for later pages. A browser may refuse storage altogether; the page then works without. */
function shelf(name: "localStorage" | "sessionStorage") {
  return {
    recall<T>(key: string, fallback: T): T {
      try {
        return (JSON.parse(window[name].getItem(prefix + key) ?? "null") as T | null) ?? fallback;
      } catch {
        return fallback;
      }
    },
    /** Stores a value, or with null forgets it, and tells whether there was room for it. */
    remember<T>(key: string, value: T | null): boolean {
      try {
        if (value === null) window[name].removeItem(prefix + key);
        else window[name].setItem(prefix + key, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** These keep a value in this browser. */
export const { recall, remember } = shelf("localStorage");

/** These keep it for the pages that this tab opens next. */
export const { recall: kept, remember: keep } = shelf("sessionStorage");

/** Lists the keys that start in some way, of values that are kept in this browser. */
export function storedKeys(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
    return keys.map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}
