import { find, make } from "./dom";
import { api, get } from "./http";

interface PassInfo {
  name: string;
  summary: string;
  options?: { name: string; summary: string; default?: string }[];
}

interface Suggestion {
  label: string;
  summary: string;
  /** The whole field once this is chosen. */
  text: string;
  /** Whether choosing it leaves nothing more to type. */
  complete: boolean;
}

/** Flags of mlir-opt that are no pass. */
const driverFlag =
  /^(?:o$|split-input-file|verify-|allow-unregistered-dialect|mlir-|no-implicit-module|emit-bytecode|debug)/;

/** Turns the flags of a command into pipeline text. */
export function pipelineOf(words: string[]): string {
  const passes = words.flatMap((word, index) => {
    const [, name = "", options] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!name || driverFlag.test(name)) return [];
    if (name === "pass-pipeline" || name === "p") return [options ?? words[index + 1] ?? ""];
    return [options ? `${name}{${options}}` : name];
  });
  return passes.join(",");
}

/** Cuts a command into its words, as a shell does. */
function wordsOf(command: string): string[] {
  const words = command.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** Tells flags, which may follow a program's name and a file's, from pipeline text. */
function isCommand(text: string): boolean {
  return /^[^{(,]*(?:^|\s)-/.test(text);
}

/** Splits a pipeline at the commas that stand outside all brackets, or a command line into its passes. */
export function splitPipeline(pipeline: string): string[] {
  const passes = [""];
  let depth = 0;
  for (const character of isCommand(pipeline) ? pipelineOf(wordsOf(pipeline)) : pipeline) {
    if ("({".includes(character)) depth++;
    if (")}".includes(character)) depth--;
    if (character === "," && depth === 0) passes.push("");
    else passes[passes.length - 1] += character;
  }
  return passes.map((pass) => pass.trim()).filter(Boolean);
}

/** Completes the word at the end of the text: an option inside a pass's braces, and otherwise a pass. */
function suggest(passes: PassInfo[], text: string): Suggestion[] {
  const [, head = "", word = ""] = /^(.*?)([\w-]*)$/.exec(text) ?? [];
  const inBraces = /([\w-]+)\{[^}]*$/.exec(head);
  if (inBraces) {
    if (head.endsWith("=")) return [];
    const options = passes.find((pass) => pass.name === inBraces[1])?.options ?? [];
    return options
      .filter((option) => option.name.includes(word))
      .map((option) => ({
        label: option.default ? `${option.name}=${option.default}` : option.name,
        summary: option.summary,
        text: `${head}${option.name}=`,
        complete: false,
      }));
  }
  if (/[})]$/.test(head) || isCommand(text)) return [];
  const rank = (pass: PassInfo) => Number(pass.name === word) + Number(pass.name.startsWith(word));
  return passes
    .filter((pass) => pass.name.includes(word) || pass.summary.toLowerCase().includes(word.toLowerCase()))
    .sort((a, b) => rank(b) - rank(a) || Number(b.name.includes(word)) - Number(a.name.includes(word)))
    .map((pass) => ({
      label: pass.name,
      summary: pass.summary,
      text: head + pass.name,
      complete: !head.includes("("),
    }));
}

/** The field in which a pass is typed, with passes and their options completed and described. */
export class PassField {
  readonly input: HTMLInputElement;
  private readonly list: HTMLElement;
  private known: PassInfo[] = [];
  private compiler = "";
  private suggestions: Suggestion[] = [];
  private active = 0;

  constructor(
    field: HTMLElement,
    private readonly chosen: (text: string) => void,
  ) {
    this.input = find("input", field);
    this.list = find("[role=listbox]", field);
    for (const type of ["input", "focus", "click"]) this.input.addEventListener(type, () => this.update());
    this.input.addEventListener("blur", () => this.show([]));
    this.input.addEventListener("keydown", (event) => this.press(event));
  }

  /** Fetches the passes of a compiler, or with "" those built in, to complete them from then on. */
  async learn(compiler: string): Promise<void> {
    if (compiler === this.compiler && this.known.length > 0) return;
    [this.known, this.compiler] = [[], compiler];
    const { passes } = await get<{ passes: PassInfo[] }>(`${api}/passes?compiler=${encodeURIComponent(compiler)}`);
    if (compiler === this.compiler) this.known = passes;
    this.update();
  }

  /** Lists what completes the text, if the user is in the field. */
  private update(): void {
    if (document.activeElement !== this.input) return;
    this.show(suggest(this.known, this.input.value));
  }

  private show(suggestions: Suggestion[]): void {
    this.suggestions = suggestions;
    this.list.hidden = suggestions.length === 0;
    this.input.ariaExpanded = String(suggestions.length > 0);
    this.list.replaceChildren(
      ...suggestions.map((suggestion, index) => {
        const option = make("li", "", make("code", "", suggestion.label), make("span", "note", suggestion.summary));
        option.role = "option";
        option.id = `${this.list.id}-${index}`;
        option.addEventListener("mousedown", (event) => {
          event.preventDefault();
          this.accept(suggestion.text, suggestion.complete);
        });
        return option;
      }),
    );
    // Where no word has been begun, Enter takes the text as it is.
    this.activate(/[\w-]$/.test(this.input.value) ? 0 : undefined);
  }

  private activate(index?: number): void {
    this.list.children[this.active]?.removeAttribute("aria-selected");
    this.active = index === undefined ? -1 : (index + this.suggestions.length) % Math.max(this.suggestions.length, 1);
    const option = this.list.children[this.active];
    option?.setAttribute("aria-selected", "true");
    option?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  private accept(text: string, complete: boolean): void {
    this.input.value = text;
    if (!complete) {
      this.update();
    } else if (text.trim()) {
      this.show([]);
      this.chosen(splitPipeline(/\{[^}]*$/.test(text) ? `${text}}` : text).join(","));
    }
  }

  private press(event: KeyboardEvent): void {
    const suggestion = this.suggestions[this.active];
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowDown" && this.list.hidden) this.update();
    else if (event.key === "ArrowDown") this.activate(this.active + 1);
    else if (event.key === "ArrowUp") this.activate(Math.max(this.active, 0) - 1);
    else if (event.key === "Enter") this.accept(suggestion?.text ?? this.input.value, suggestion?.complete ?? true);
    else if (event.key === "Tab" && suggestion && this.input.value && suggestion.text !== this.input.value)
      this.accept(suggestion.text, false);
    else if (event.key === "Escape" && !this.list.hidden && !this.input.closest("dialog")) this.show([]);
    else return;
    event.preventDefault();
  }
}
