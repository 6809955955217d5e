// The first page: edits a module and a pipeline, and starts a session with them.
import { count, debounce, find, make, on, onReturn, report } from "../dom";
import { acceptDrops, type Content, contentOf, openFiles } from "../files";
import { api, fragment, Problem, post, request, root, send } from "../http";
import { bindCommands } from "../keys";
import { swap } from "../swap";
import { type Draft, Drafts } from "./drafts";
import { isLog, type LitFile, type Part, readLitFile, titleOf } from "./lit";
import { PipelineEditor } from "./pipeline";
import { checkRules, exampleRule } from "./rules";
import { SourceEditor } from "./source";
import { firstLibrary, inputTab, rulesTab, Tabs } from "./tabs";

/** Longer texts are checked only when they are run, and are too long for the browser's storage. */
const longestChecked = 1 << 20;

const main = find("main");
const drafts = new Drafts("chosen" in main.dataset);
const draftChoice = find<HTMLSelectElement>("#drafts");
const problem = find("#problem");
const runButton = find<HTMLButtonElement>("#run");
const partChoice = find<HTMLSelectElement>("#part");
const offers = find<HTMLSelectElement>("#offers");
const compiler = find<HTMLSelectElement>("#compiler");
const fileInput = find<HTMLInputElement>("#file");

let file: LitFile = { source: "", parts: [], pipelines: [] };
/** Whether the user has changed what the page opened with. Only then is it stored as a draft. */
let touched = false;
/** A text whose pipeline has been chosen already, and stays as it is. */
let opened: string | undefined;
/** Whether a session has the text, so that nothing is lost if there is no room for the draft. */
let safe = false;

const settle = debounce(350, () => {
  keepDraft();
  readFile()
    .then(check)
    .catch(() => {}); // Run reports a server that is away.
});
const changed = (): void => {
  touched = true;
  safe = false;
  settle();
};
const source = new SourceEditor(find("#source"), (replaced) => {
  if (replaced) tabs.rename("");
  changed();
});
const tabs = new Tabs(source, changed);
const pipeline = new PipelineEditor(changed);

function load(draft: Draft): void {
  tabs.load(draft, draft.rules ?? "", draft.libraries ?? []);
  pipeline.text = draft.pipeline;
  compiler.value = draft.compiler ?? "";
  if (compiler.selectedIndex < 0) compiler.value = "";
  touched = false;
  partChoice.replaceChildren();
  opened = draft.source;
  settle();
  listDrafts();
  pipeline.field.learn(compiler.value).catch(report);
}

function keepDraft(): boolean {
  return !touched || drafts.keep(currentDraft());
}

function currentDraft(): Draft {
  const { input, rules, libraries } = tabs;
  return { ...input, rules, libraries, pipeline: pipeline.text, compiler: compiler.value };
}

/** Offers the texts that were edited in other tabs, or before something else was opened. */
function listDrafts(): void {
  const others = drafts.others().map(({ name, saved, key }) => {
    const time = saved && new Date(saved).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    return new Option(time ? `${name}, ${time}` : name, key);
  });
  draftChoice.replaceChildren(new Option("Other drafts…", ""), ...others);
  draftChoice.hidden = others.length === 0 || Boolean(main.dataset.forkOf);
}

/** Offers the parts and pipelines of a lit test or a crash reproducer, and takes up a pipeline that is new. */
async function readFile(): Promise<void> {
  const text = tabs.input.source;
  const read = text === file.source && file.parts.length > 0 ? file : await readLitFile(tabs.input);
  if (text !== tabs.input.source) return readFile();
  const { parts, pipelines: offered } = read;
  if (text !== opened && offered[0] && offered[0] !== file.pipelines[0]) pipeline.text = offered[0];
  file = read;

  // The comments at the top of a test may be a part of their own.
  const firstWithCode = parts.findIndex((part) => /^\s*[^\s/]/m.test(part.text));
  const chosen = partChoice.length > 1 ? partChoice.selectedIndex : firstWithCode;
  partChoice.replaceChildren(...parts.map((part, index) => new Option(titleOf(part, index))));
  partChoice.selectedIndex = chosen >= 0 && chosen < parts.length ? chosen : 0;
  partChoice.hidden = parts.length < 2;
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
  return file.parts[partChoice.selectedIndex] ?? { text: tabs.input.source, line: 1 };
}

/** The tab that a problem is about. */
function tabOf({ field }: Problem): number | undefined {
  const library = /^libraries\[(\d+)]$/.exec(field);
  return library ? Number(library[1]) + firstLibrary : { source: inputTab, rules: rulesTab }[field];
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
  const library = tab > inputTab ? `${tabs.libraries[tab - firstLibrary]?.name ?? "Rules"}: ` : "";
  const place = make("a", "", `${library}Line ${line}, column ${fault.column}`);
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
  const { rules, libraries } = tabs;
  const failures: unknown[] = [];
  const noteFailure = (error: unknown) => failures.push(error);
  if (text.trim() && text.length <= longestChecked && !compiler.value) {
    const input = { source: text, pipeline: isLog(text) ? "" : pipeline.entered, rules, libraries };
    await send(`${api}/parse`, input).catch(noteFailure);
  }
  await checkRules(() => tabs.rules).catch(noteFailure);
  if (text !== currentPart().text || rules !== tabs.rules) return;
  const [failure] = failures;
  if (failure instanceof Problem && failure.field) {
    showProblem(failure, false);
  } else if (!failure && (problem.dataset.field !== "pipeline" || pipeline.text === pipeline.entered)) {
    problem.hidden = true;
    source.clearError();
  }
}

/** Makes a session and opens it. Run stays disabled until the page has left, so that a double click makes one. */
async function start(url: string, body: object, view = ""): Promise<void> {
  if (runButton.disabled) return;
  showStarting(true);
  try {
    const session = await post<{ id: string }>(url, body);
    location.assign(`${root}sessions/${session.id}${view && `?view=${view}`}`);
  } catch (error) {
    showStarting(false);
    throw error;
  }
}

function showStarting(is: boolean): void {
  runButton.disabled = is;
  runButton.querySelector(".spinner")?.remove();
  if (is) runButton.prepend(make("span", "spinner"));
}

async function run(): Promise<void> {
  keepDraft();
  try {
    await readFile();
    const { text } = currentPart();
    const input = { source: text, ...settingsFor({ source: text }) };
    const { forkOf } = main.dataset;
    safe = true;
    if (forkOf) await start(`${api}/sessions/${forkOf}/continue`, { ...input, step: count(main, "step") });
    else await start(`${api}/sessions`, { ...currentDraft(), ...input });
  } catch (error) {
    safe = false;
    showProblem(error, true);
  }
}

/** A log has its own passes. Only a compiler reads bytecode, so without a choice the server's first does. */
function settingsFor(content: Content): { pipeline: string; compiler: string } {
  if ("source" in content) return { pipeline: isLog(content.source) ? "" : pipeline.text, compiler: compiler.value };
  return { pipeline: pipeline.text, compiler: compiler.value || (compiler.options[1]?.value ?? "") };
}

/** Takes one module into the editor. All else is for reading in the debugger, and a long log would choke the editor. */
async function open(files: File[]): Promise<void> {
  const [only] = files;
  const content = only && files.length === 1 ? await contentOf(only) : undefined;
  keepDraft();
  if (!only || !content || !("source" in content) || isLog(content.source)) return openFiles(files, settingsFor);
  if (tabs.current > 0) {
    source.text = content.source;
    return tabs.rename(only.name);
  }
  drafts.turnTo();
  load({ ...currentDraft(), ...content, name: only.name });
  opened = undefined;
  file = { source: "", parts: [], pipelines: [] };
  changed();
}

async function loadFirstDraft(): Promise<void> {
  const offered: Omit<Draft, "source"> = JSON.parse(main.dataset.draft ?? "");
  const draft = drafts.opening() ?? { ...offered, source: await (await request(main.dataset.source ?? "")).text() };
  if (!touched) load(draft);
  else await pipeline.field.learn(compiler.value);
  if ("showRules" in main.dataset) tabs.show(rulesTab);
  main.dataset.ready = "";
}

on("click", "[data-example]", (button) => {
  const { example, pipeline, view } = button.dataset;
  keepDraft();
  request(`${root}examples/${example}.mlir`)
    .then(async (text) =>
      start(`${api}/sessions`, { name: `${example}.mlir`, source: await text.text(), pipeline }, view),
    )
    .catch(report);
});
on("click", "#example-rule", () => {
  source.text = tabs.rules.trim() ? `${tabs.rules.trimEnd()}\n\n${exampleRule}` : exampleRule;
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
  pipeline.field.learn(compiler.value).catch(report);
  changed();
});
draftChoice.addEventListener("change", () => {
  const chosen = drafts.others().find(({ key }) => key === draftChoice.value);
  if (!chosen || !keepDraft()) return listDrafts();
  drafts.turnTo(chosen);
  load(chosen);
  changed();
});
fileInput.addEventListener("change", () => {
  if (fileInput.files?.length) open(Array.from(fileInput.files)).catch(report);
  fileInput.value = "";
});
addEventListener("beforeunload", (event) => {
  if (!keepDraft() && !safe) event.preventDefault();
});
addEventListener("storage", () => {
  if (drafts.lost) changed();
  listDrafts();
});
addEventListener("pageshow", () => showStarting(false));
onReturn(() => {
  if (drafts.lost) changed();
  listDrafts();
  fragment(`${root}recent`).then(swap, () => {}); // the list stays as it is while the server is away
});

acceptDrops(open);
bindCommands({
  Editor: [
    { name: "run", keys: ["Mod+Enter"], label: "Run", run },
    { name: "open", keys: ["Mod+o"], label: "Open a file", run: () => fileInput.click() },
    { keys: ["p"], label: "Go to the passes", run: () => pipeline.field.input.focus() },
    { keys: ["e"], label: "Go to the text", run: () => source.view.focus() },
  ],
});
loadFirstDraft().catch(report);
