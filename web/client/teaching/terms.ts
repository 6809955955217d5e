import { clamp, make, on } from "../dom";

/** Shows a `.term`'s definition while it is pointed at or has the focus. Without scripts its title does that. */
export function explainTerms(): void {
  const tip = make("div", "definition floating");
  tip.id = "definition";
  tip.role = "tooltip";
  tip.hidden = true;
  document.body.append(tip);

  const hide = (): void => {
    tip.hidden = true;
  };
  const show = (term: HTMLElement): void => {
    term.dataset.definition ??= term.title;
    term.removeAttribute("title");
    term.setAttribute("aria-describedby", tip.id);
    tip.textContent = term.dataset.definition;
    tip.hidden = false;
    const box = term.getBoundingClientRect();
    const fitsBelow = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${clamp(box.left, 8, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${fitsBelow ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
  };
  // A step may take the term away from under the pointer, so any of these hides first.
  for (const type of ["mouseover", "focusin", "keydown", "wheel"]) addEventListener(type, hide, true);
  on("mouseover", ".term", show);
  on("focusin", ".term", show);
}
