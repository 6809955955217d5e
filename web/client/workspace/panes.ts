import { all, clamp, find } from "../dom";
import { recall, remember } from "../storage";
import type { Stage } from "./stage";

/** Lets each `.splitter` resize its pane, by pointer or by arrow keys, and remembers the widths. */
export function resizablePanes(): void {
  for (const splitter of all(".splitter")) {
    const id = splitter.getAttribute("aria-controls") ?? "";
    const pane = find(`#${id}`);
    const direction = splitter.dataset.side === "left" ? 1 : -1;
    const resize = (wanted: number): void => {
      const width = Math.round(clamp(wanted, 180, Math.min(720, innerWidth * 0.4)));
      document.body.style.setProperty(`--${id}`, `${width}px`);
      splitter.ariaValueNow = String(width);
      remember(`width.${id}`, width);
    };
    const saved = recall(`width.${id}`, 0);
    if (saved) resize(saved);

    splitter.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      splitter.setPointerCapture(event.pointerId);
    });
    splitter.addEventListener("pointermove", (event) => {
      if (splitter.hasPointerCapture(event.pointerId))
        resize(direction > 0 ? event.clientX : innerWidth - event.clientX);
    });
    splitter.addEventListener("keydown", (event) => {
      const change = { ArrowLeft: -24, ArrowRight: 24 }[event.key];
      if (!change) return;
      event.preventDefault();
      resize(pane.offsetWidth + change * direction);
    });
  }
}

/** Gives the stage the whole width, as a diff side by side needs on a small screen, or takes that back. */
export function togglePanes(stage: Stage): void {
  const button = document.querySelector("[data-command=widen]"); // A lesson's pane stays.
  if (button) button.ariaPressed = String(document.body.classList.toggle("widened"));
  if (button?.ariaPressed === "false") stage.steps.refresh(true);
}
