import { count, debounce, find } from "../dom";
import type { Stage } from "./stage";

/** Ties a text field to the state: typing applies it soon, Enter at once, and Escape clears it. */
function bindField(field: HTMLInputElement, apply: () => void, enter: (event: KeyboardEvent) => void): void {
  field.addEventListener("input", debounce(120, apply));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      enter(event);
    } else if (event.key === "Escape") {
      field.value = "";
      apply();
      field.blur();
    }
  });
}

export function bindFilter(stage: Stage): void {
  const field = find<HTMLInputElement>("#filter");
  const apply = () => stage.state.apply({ filter: field.value, open: "", shut: "" });
  bindField(field, apply, () => {
    apply();
    field.blur();
    // From the input, the next step is the first that matches.
    stage.state.apply({ step: 0 });
    stage.whenPainted(() => find("#next").click());
  });
}

/** Goes to the next or previous match of the search, round the ends. */
export function nextMatch(stage: Stage, direction: 1 | -1): void {
  stage.whenPainted(() => {
    const hits = document.getElementById("hits");
    const total = hits ? count(hits, "hits") : 0;
    if (hits && total > 0) stage.state.apply({ hit: ((count(hits, "hit") - 1 + direction + total) % total) + 1 });
  });
}

export function bindSearch(stage: Stage): void {
  const field = find<HTMLInputElement>("#search");
  const { state } = stage;
  const searching = () => state.get("view") === "input" || state.get("view") === "module";
  // A diff hides most lines, so a search is of the whole module.
  const apply = () =>
    state.apply({ q: field.value, hit: "", view: searching() || !field.value ? state.get("view") : "module" });
  bindField(field, apply, (event) => {
    if (field.value !== state.get("q") || !searching()) apply();
    else nextMatch(stage, event.shiftKey ? -1 : 1);
  });
}
