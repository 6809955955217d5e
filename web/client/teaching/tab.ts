import { recall, remember } from "../storage";

/** Reads what keep stored in this tab. */
export function kept<T>(key: string, fallback: T): T {
  return recall<T | null>(key, null, "sessionStorage") ?? fallback;
}

/** Stores a value for the pages that this tab opens next, or with null forgets it. */
export function keep<T>(key: string, value: T | null): void {
  remember(key, value, "sessionStorage");
}
