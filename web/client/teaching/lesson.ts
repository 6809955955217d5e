import { all, count, find, on, report } from "../dom";
import { fragment } from "../http";
import { keep, kept, recall, remember } from "../storage";
import { swap } from "../swap";
import type { ViewState } from "../workspace/state";

interface Move {
  line: number;
  rule: string;
}

interface Answer {
  line?: number;
  moves?: Move[];
  text?: string;
}

export function solvedIn(lesson: string): number[] {
  return recall<number[]>(`solved.${lesson}`, []);
}

/** The lesson beside the debugger, if the page has one. */
export function bindLesson(state: ViewState): void {
  const pane = document.getElementById("lesson");
  if (!pane) return;
  bindStepLinks(state);
  bindExercises(pane);

  // Another module is another page, on which the text must stay where it was.
  const place = `scroll.${pane.dataset.name}`;
  if (location.search) pane.scrollTop = kept(place, 0);
  addEventListener("pagehide", () => keep(place, pane.scrollTop));
}

function bindStepLinks(state: ViewState): void {
  on("click", "#lesson a[href^='?']", (link: HTMLAnchorElement, event) => {
    if (event.ctrlKey || event.metaKey || new URLSearchParams(link.search).get("module") !== state.get("module"))
      return;
    event.preventDefault();
    state.replace(link.search);
  });
  const markCurrent = (): void => {
    const here = new URLSearchParams(state.query);
    here.sort();
    for (const link of all<HTMLAnchorElement>(".step-link"))
      link.ariaCurrent = link.search === `?${here}` ? "true" : null;
  };
  markCurrent();
  state.on("shown", markCurrent);
}

function bindExercises(pane: HTMLElement): void {
  const lesson = pane.dataset.name ?? "";
  const showProgress = (): void => {
    const exercises = all(".exercise");
    const solved = new Set(solvedIn(lesson));
    for (const exercise of exercises) exercise.classList.toggle("solved", solved.has(count(exercise, "number")));
    find("#lesson-done").hidden = exercises.length === 0 || all(".exercise:not(.solved)").length > 0;
  };
  showProgress();
  addEventListener("storage", showProgress);

  const draftOf = (exercise: HTMLElement): string => `answer.${lesson}.${count(exercise, "number")}`;
  const keepDraft = (exercise: HTMLElement): void => {
    const editor = exercise.querySelector("textarea");
    // A draft is for the text that it started from, which a teacher may change.
    if (editor) remember(draftOf(exercise), [editor.defaultValue, editor.value]);
  };
  for (const exercise of all(".exercise")) {
    const editor = exercise.querySelector("textarea");
    const [start, draft] = recall<string[]>(draftOf(exercise), []);
    if (editor && draft !== undefined && start === editor.defaultValue) editor.value = draft;
    editor?.addEventListener("input", () => keepDraft(exercise));
  }

  const submit = async (exercise: HTMLElement, answer: Answer): Promise<void> => {
    const number = count(exercise, "number");
    swap(await fragment(`${location.pathname}/exercises/${number}`, answer));
    exercise.querySelector(".verdict, .rules")?.scrollIntoView({ block: "nearest" });
    pointAtError(exercise);
    // Another tab may have solved others since this page was loaded.
    if ("right" in find(".work", exercise).dataset)
      remember(`solved.${lesson}`, [...new Set(solvedIn(lesson)).add(number)]);
    showProgress();
  };
  on("click", ".exercise button", (button) => {
    const exercise = button.closest<HTMLElement>(".exercise");
    const answer = exercise && answerOf(button, exercise);
    if (answer) submit(exercise, answer).catch(report);
    else if (exercise) keepDraft(exercise);
  });
}

/** Selects the line of the editor that the engine's error names. */
function pointAtError(exercise: HTMLElement): void {
  const editor = exercise.querySelector("textarea");
  const line = count(find(".work", exercise), "at");
  if (!editor || line === 0) return;
  const lines = editor.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  editor.focus({ preventScroll: true });
  editor.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
}

/** What a click on one of an exercise's buttons says to the engine, if anything. */
function answerOf(button: HTMLElement, exercise: HTMLElement): Answer | undefined {
  const work = find(".work", exercise);
  const moves: Move[] = JSON.parse(work.dataset.moves ?? "null") ?? [];
  const editor = exercise.querySelector("textarea");
  const { pick, rule, answer } = button.dataset;
  if (pick) return { moves, line: Number(pick) };
  if (rule) return { moves: [...moves, { line: count(work, "at"), rule }] };
  if (answer === "undo") return { moves: moves.slice(0, -1) };
  if (!editor) return {};
  if (answer === "check") return { text: editor.value };
  editor.value = editor.defaultValue;
  work.replaceChildren();
  return undefined;
}
