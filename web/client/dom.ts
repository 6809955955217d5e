/** Returns the element that the page's markup promises, or throws if the two have drifted apart. */
export function find<T extends Element = HTMLElement>(selector: string, root: ParentNode = document): T {
  const found = root.querySelector<T>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function all<T extends Element = HTMLElement>(selector: string, root: ParentNode = document): T[] {
  return Array.from(root.querySelectorAll<T>(selector));
}

/** Makes an element. Strings among its children become text, never markup. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Listens on behalf of every element that matches, including those that arrive later. */
export function on<K extends keyof DocumentEventMap, T extends Element = HTMLElement>(
  type: K,
  selector: string,
  handle: (target: T, event: DocumentEventMap[K]) => void,
): void {
  document.addEventListener(type, (event) => {
    const target = event.target instanceof Element ? event.target.closest<T>(selector) : null;
    if (target) handle(target, event);
  });
}

/** Reads a numeric data attribute; a missing one is 0. */
export function count(element: HTMLElement, name: string): number {
  return Number(element.dataset[name] ?? 0);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function debounce(delay: number, run: () => void): () => void {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(run, delay);
  };
}

/** Shows a message for a few seconds or until the next, and announces it to screen readers. */
export function toast(message: string, kind: "info" | "error" | "lasting" = "info"): void {
  const note = make("p", `toast ${kind}`, message);
  find("#toasts").replaceChildren(note);
  if (kind !== "lasting") setTimeout(() => note.remove(), kind === "error" ? 8000 : 2500);
}

/** Shows why something that the user asked for did not happen. */
export function report(error: unknown): void {
  toast(error instanceof Error ? error.message : String(error), "error");
}

export async function copy(text: string, what: string): Promise<void> {
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else copyByCommand(text);
  toast(`${what} copied`);
}

/** Browsers keep the clipboard API from plain-HTTP pages, but let any page answer the command to copy. */
function copyByCommand(text: string): void {
  const answer = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", answer);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", answer);
  if (!copied) throw new Error("The browser does not let this page copy.");
}

/** Calls a function whenever the user comes back to a page that the browser kept, which has missed what happened. */
export function onReturn(run: () => void): void {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  addEventListener("pageshow", (event) => (event.persisted || load?.type === "back_forward") && run());
  document.addEventListener("visibilitychange", () => document.hidden || run());
}
