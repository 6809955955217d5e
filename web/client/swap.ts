import { Idiomorph } from "idiomorph";
import { fragment } from "./http";

/** Makes an element like another by changing as little as it can, since the browser lays out and paints what changes. */
export function morph(old: Element, fresh: Element): void {
  Idiomorph.morph(old, fresh, {
    callbacks: { beforeNodeMorphed: (from, to) => !from.isEqualNode(to) },
  });
}

/** Puts each element of a fragment in the place of the page's element with the same id, and keeps the focus. */
export function swap(parts: ParentNode): void {
  const focused = document.activeElement;
  for (const part of Array.from(parts.children)) {
    const old = document.getElementById(part.id);
    if (old) morph(old, part);
  }
  if (focused && !focused.isConnected) {
    const heir = document.getElementById(focused.id) ?? document.getElementById("view");
    heir?.focus({ preventScroll: true });
    if (heir instanceof HTMLInputElement) heir.select();
  }
}

/** Swaps in the fragment at an address, unless the page has moved on to another by the time that it arrives. */
export async function swapIfCurrent(url: () => string): Promise<void> {
  const asked = url();
  const parts = await fragment(asked);
  if (asked === url()) swap(parts);
}

/** Clicks an element if the page has it just now, as a key does on the user's behalf. */
export function press(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.click();
}
