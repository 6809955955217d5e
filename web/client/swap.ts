/** Puts each element of a fragment in the place of the page's element with the same id, and keeps the focus. */
export function swap(parts: ParentNode): void {
  const focused = document.activeElement;
  for (const part of Array.from(parts.children)) {
    const old = document.getElementById(part.id);
    if (old) update(old, part);
  }
  if (focused && !focused.isConnected) {
    const heir = document.getElementById(focused.id) ?? document.getElementById("view");
    heir?.focus({ preventScroll: true });
    if (heir instanceof HTMLInputElement) heir.select();
  }
}

/** Elements with state that their markup does not show, which must start afresh when they change. */
const stateful = "#view, form, input, details, [data-load]";

/** Makes a node like another by changing as little as it can, since the browser lays out and paints what changes. */
function update(old: ChildNode, fresh: ChildNode): void {
  if (old.isEqualNode(fresh)) return;
  const alike =
    old instanceof Element && fresh instanceof Element && old.tagName === fresh.tagName && old.id === fresh.id;
  if (!alike || fresh.matches(stateful)) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const children = Array.from(old.childNodes);
  for (const child of Array.from(fresh.childNodes)) {
    const counterpart = children.shift();
    if (counterpart) update(counterpart, child);
    else old.append(child);
  }
  for (const surplus of children) surplus.remove();
}

/** Clicks an element if the page has it just now, as a key does on the user's behalf. */
export function press(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.click();
}
