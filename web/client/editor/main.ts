// The first page: edits a module and a pipeline, and starts a session with them.
import { count, debounce, find, make, on, report } from "../dom";
import { acceptDrops, openFile } from "../files";
import { Problem, post, request, root } from "../http";
import { bindCommands } from "../keys";
import { fetchCatalogue, type PassInfo } from "../passes";
import { recall, remember } from "../storage";
import { isLog, offeredPipelines, type Part, parts } from "./lit";
import { PipelineEditor } from "./pipeline";
import { SourceEditor } from "./source";
import { type NamedText, Tabs } from "./tabs";

interface Draft extends NamedText {
  libraries?: NamedText[];
  pipeline: string;
}

/** Longer texts are checked only when they are run, and are too long for the browser's storage. */
const longestChecked = 1 << 20;

const main = find("main");
// Edits of an example or a snapshot are kept apart, so that they never overwrite the user's own text.
const draftKey = "chosen" in main.dataset ? `draft${location.search}` : "draft";
const draftShelf = "chosen" in main.dataset ? "sessionStorage" : "localStorage";
const problem = find("#problem");
const runButton = find<HTMLButtonElement>("#run");
const partChoice = find<HTMLSelectElement>("#part");
const offers = find<HTMLSelectElement>("#offers");
const compiler = find<HTMLSelectElement>("#compiler");
const fileInput = find<HTMLInputElement>("#file");

let known: PassInfo[] = [];
let fileParts: Part[] = [];
/** Whether the user has changed what the page opened with. Only then does it replace their stored draft. */
let touched = false;

const settle = debounce(350, () => {
  readFile();
  keepDraft();
  check().catch(() => {}); // Run reports a server that is away.
});
const changed = (): void => {
  touched = true;
  settle();
};
const source = new SourceEditor(find("#source"), (replaced) => {
  if (replaced) tabs.rename("");
  changed();
});
const tabs = new Tabs(source, changed);
const pipeline = new PipelineEditor(() => known, changed);

function load(draft: Draft): void {
  tabs.load(draft, draft.libraries ?? []);
  pipeline.text = draft.pipeline;
  readFile(false);
}

function keepDraft(): boolean {
  const draft: Draft = { ...tabs.input, pipeline: pipeline.text, libraries: tabs.libraries };
  return !touched || remember(draftKey, draft, draftShelf);
}

/** Offers the parts and pipelines of a lit test or a crash reproducer, and takes up a pipeline that is new. */
function readFile(adopt = true): void {
  const text = tabs.input.source;
  const chosen = partChoice.selectedIndex;
  fileParts = parts(text);
  partChoice.replaceChildren(...fileParts.map((part) => new Option(part.title)));
  partChoice.selectedIndex = chosen >= 0 && chosen < fileParts.length ? chosen : 0;
  partChoice.hidden = fileParts.length < 2;

  const offered = offeredPipelines(text);
  if (adopt && offered[0] && offered[0] !== offers.options[1]?.value) pipeline.text = offered[0];
  offers.replaceChildren(
    new Option("Use a pipeline from the file…", ""),
    ...offered.map((text) => new Option(text, text)),
  );
  offers.hidden = offered.length === 0;
  find("#log-note").hidden = !isLog(text);
  find(".passes").hidden = isLog(text);
  find("#add-library").hidden = !pipeline.text.includes("transform") || Boolean(main.dataset.forkOf);
}

function currentPart(): Part {
  return fileParts[partChoice.selectedIndex] ?? { text: tabs.input.source, line: 1, title: "" };
}

/** The tab that a problem is about: 0 for the input, or a library's. */
function tabOf({ field }: Problem): number | undefined {
  const library = /^libraries\[(\d+)]$/.exec(field);
  return library ? Number(library[1]) + 1 : field === "source" ? 0 : undefined;
}

function showProblem(error: unknown, jump: boolean): void {
  const fault = error instanceof Problem ? error : new Problem(String(error));
  const tab = tabOf(fault);
  problem.hidden = false;
  problem.dataset.field = fault.field;
  source.clearError();
  if (tab === undefined || fault.line === 0) {
    problem.replaceChildren(fault.field === "pipeline" ? `In the passes: ${fault.message}` : fault.message);
    return;
  }
  const line = fault.line + (tab === 0 ? currentPart().line - 1 : 0);
  const mark = (go: boolean): void => {
    if (go) tabs.show(tab);
    if (tabs.current === tab) source.markError(line, fault.column, fault.message, go);
  };
  const file = tab > 0 ? `${tabs.libraries[tab - 1]?.name}: ` : "";
  const place = make("a", "", `${file}Line ${line}, column ${fault.column}`);
  place.href = "#";
  place.addEventListener("click", (event) => {
    event.preventDefault();
    mark(true);
  });
  problem.replaceChildren(place, `: ${fault.message}`);
  mark(jump);
}

/** Marks errors in place while the user types. Another compiler's dialects are left for it to judge. */
async function check(): Promise<void> {
  const { text } = currentPart();
  let failure: unknown;
  if (text.trim() && text.length <= longestChecked && !compiler.value) {
    await request(`${root}api/v1/parse`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ source: text, pipeline: pipeline.entered, libraries: tabs.libraries }),
    }).catch((error: unknown) => {
      failure = error;
    });
  }
  if (text !== currentPart().text) return;
  if (failure instanceof Problem && failure.field) {
    showProblem(failure, false);
  } else if (!failure && (problem.dataset.field !== "pipeline" || pipeline.text === pipeline.entered)) {
    problem.hidden = true;
    source.clearError();
  }
}

async function start(url: string, body: object, view = ""): Promise<void> {
  runButton.disabled = true;
  runButton.prepend(make("span", "spinner"));
  try {
    const session = await post<{ id: string }>(url, body);
    touched = false;
    if (draftShelf === "sessionStorage") remember(draftKey, null, draftShelf); // the new session has it now
    location.assign(`${root}sessions/${session.id}${view && `?view=${view}`}`);
  } finally {
    runButton.disabled = false;
    find(".spinner", runButton).remove();
  }
}

function run(): void {
  if (runButton.disabled) return;
  readFile();
  keepDraft();
  const input = { source: currentPart().text, pipeline: pipeline.text };
  const { forkOf } = main.dataset;
  const started = forkOf
    ? start(`${root}api/v1/sessions/${forkOf}/continue`, { ...input, step: count(main, "step") })
    : start(`${root}api/v1/sessions`, {
        ...input,
        name: tabs.input.name,
        compiler: compiler.value,
        libraries: tabs.libraries,
      });
  started.catch((error: unknown) => showProblem(error, true));
}

function open(file: File): Promise<void> {
  return openFile(file, async (fileName, text) => {
    // A log is for reading in the debugger, and a long one would choke the editor.
    if (isLog(text) || (text.length > longestChecked && text.includes("IR Dump "))) {
      return start(`${root}api/v1/sessions`, { name: fileName, source: text, pipeline: "" });
    }
    if (tabs.current > 0) {
      source.text = text;
      return tabs.rename(fileName);
    }
    load({
      libraries: tabs.libraries,
      name: fileName,
      source: text,
      pipeline: offeredPipelines(text)[0] ?? pipeline.text,
    });
  });
}

async function loadPasses(): Promise<void> {
  const catalogue = await fetchCatalogue(compiler.value || (compiler.hidden ? (main.dataset.compiler ?? "") : ""));
  known = catalogue.passes;
  pipeline.field.update();
  if (compiler.hidden && catalogue.compilers?.length) {
    compiler.append(...catalogue.compilers.map((choice) => new Option(choice, choice)));
    compiler.value = main.dataset.compiler ?? "";
    compiler.hidden = false;
  }
}

async function loadFirstDraft(): Promise<void> {
  const stored = recall<Draft | undefined>(draftKey, undefined, draftShelf);
  const { name = "", pipeline = "", source = "" } = main.dataset;
  const libraries = JSON.parse(main.dataset.libraries ?? "null") ?? [];
  const draft = stored ?? { name, pipeline, libraries, source: await (await request(source)).text() };
  if (!touched) {
    load(draft);
    touched = false;
  }
  main.dataset.ready = "";
}

on("click", "[data-example]", (button) => {
  const { example, pipeline, view } = button.dataset;
  keepDraft();
  request(`${root}examples/${example}.mlir`)
    .then(async (text) =>
      start(`${root}api/v1/sessions`, { name: `${example}.mlir`, source: await text.text(), pipeline }, view),
    )
    .catch(report);
});
partChoice.addEventListener("change", () => {
  tabs.show(0);
  source.goTo(currentPart().line);
  settle();
});
offers.addEventListener("change", () => {
  if (offers.value) pipeline.text = offers.value;
  offers.value = "";
});
compiler.addEventListener("change", () => {
  known = [];
  loadPasses().catch(report);
  settle();
});
fileInput.addEventListener("change", () => {
  const file = fileInput.files?.[0];
  if (file) open(file).catch(report);
  fileInput.value = "";
});
addEventListener("beforeunload", (event) => {
  if (!keepDraft()) event.preventDefault();
});

acceptDrops(open);
bindCommands({
  Editor: [
    { name: "run", keys: ["Mod+Enter"], label: "Run", run },
    { name: "open", keys: ["Mod+o"], label: "Open a file", run: () => fileInput.click() },
    { keys: ["p"], label: "Go to the passes", run: () => pipeline.focus() },
    { keys: ["e"], label: "Go to the text", run: () => source.focus() },
  ],
});
loadFirstDraft().catch(report);
loadPasses().catch(report);
