import { count, debounce, find } from "../dom";
import type { Stage } from "./stage";

/** Ties a text field to a parameter: typing applies it soon, Enter at once, and Escape clears it. */
function bindField(stage: Stage, selector: string, key: string, enter: (event: KeyboardEvent) => void): void {
  const field = find<HTMLInputElement>(selector);
  const { state } = stage;
  /** The text that was last sent or shown. */
  let known = state.get(key);
  field.value = known; // a browser that restores a page may put back an older text
  const apply = (): void => {
    if (field.value !== known) state.apply({ [key]: field.value });
    known = field.value;
  };
  field.addEventListener("input", debounce(120, apply));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      enter(event);
      known = field.value;
    } else if (event.key === "Escape") {
      field.value = "";
      apply();
      field.blur();
    }
  });
  state.on("shown", () =>
    stage.whenPainted(() => {
      if (field.value === known) field.value = known = state.get(key);
    }),
  );
}

export function bindFilter(stage: Stage): void {
  const field = find<HTMLInputElement>("#filter");
  bindField(stage, "#filter", "filter", () => {
    field.blur();
    // From the input, the next step is the first that matches.
    stage.state.apply({ filter: field.value, step: 0 });
    stage.state.apply({ move: 1 });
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
  bindField(stage, "#search", "q", (event) => {
    const q = field.value;
    const found = !stage.busy && q === stage.state.get("q") && document.getElementById("hits");
    if (found) nextMatch(stage, event.shiftKey ? -1 : 1);
    else stage.state.apply({ q });
  });
}
