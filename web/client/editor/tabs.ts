import type { EditorState } from "@codemirror/state";
import { find, make } from "../dom";
import type { SourceEditor } from "./source";

export interface NamedText {
  name: string;
  source: string;
}

interface Tab {
  name: string;
  /** The tab's document, with its cursor and undo history, while another is shown. */
  state: EditorState;
}

const rulesHint =
  "Write rules of your own here, each a module with a @before and an @after. canonicalize applies them.";

const emptyLibrary = `module attributes {transform.with_named_sequence} {
  transform.named_sequence @tidy(%root: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %root : !transform.any_op
    transform.yield
  }
}
`;

/** The places of the tabs. The libraries come last. */
export const [inputTab, rulesTab, firstLibrary] = [0, 1, 2];

/** The input, the user's rules and any transform libraries, which take turns in one editor. */
export class Tabs {
  current = 0;
  private tabs: Tab[] = [];

  constructor(
    private readonly editor: SourceEditor,
    private readonly changed: () => void,
  ) {
    this.load({ name: "", source: "" }, "", []);
    find("#add-library").addEventListener("click", () => {
      this.tabs.push({ name: `library-${this.tabs.length - 1}.mlir`, state: editor.newState(emptyLibrary) });
      this.show(this.tabs.length - 1);
      editor.view.focus();
      changed();
    });
  }

  get input(): NamedText {
    return this.texts[0] ?? { name: "", source: "" };
  }

  get libraries(): NamedText[] {
    return this.texts.slice(firstLibrary);
  }

  get rules(): string {
    return this.texts[rulesTab]?.source ?? "";
  }

  private get texts(): NamedText[] {
    return this.tabs.map(({ name, state }, index) => ({
      name,
      source: (index === this.current ? this.editor.view.state : state).doc.toString(),
    }));
  }

  /** Starts afresh, with nothing to undo. */
  load(input: NamedText, rules: string, libraries: NamedText[]): void {
    this.tabs = [input, ...libraries].map(({ name, source }) => ({ name, state: this.editor.newState(source) }));
    this.tabs.splice(rulesTab, 0, { name: "Rules", state: this.editor.newState(rules, rulesHint) });
    this.current = 0;
    if (this.tabs[0]) this.editor.view.setState(this.tabs[0].state);
    this.rename(input.name);
  }

  /** Names the shown tab. With no name the input gets its default, and a library keeps its own. */
  rename(name: string): void {
    const tab = this.tabs[this.current];
    if (tab && this.current !== rulesTab) tab.name = name || (this.current === 0 ? "input.mlir" : tab.name);
    this.draw();
  }

  show(index: number): void {
    const [from, to] = [this.tabs[this.current], this.tabs[index]];
    if (!from || !to || from === to) return;
    from.state = this.editor.view.state;
    this.current = index;
    this.editor.view.setState(to.state);
    this.draw();
  }

  private remove(index: number): void {
    if (!confirm(`Remove ${this.tabs[index]?.name} and its text?`)) return;
    this.show(0);
    this.tabs.splice(index, 1);
    this.draw();
    this.changed();
  }

  private draw(): void {
    const buttons = this.tabs.flatMap(({ name }, index) => {
      const tab = make("button", "", name);
      tab.ariaPressed = String(index === this.current);
      tab.addEventListener("click", () => {
        this.show(index);
        this.editor.view.focus();
      });
      const close = make("button", "close", "×");
      close.ariaLabel = `Remove ${name}`;
      close.addEventListener("click", () => this.remove(index));
      tab.hidden = index === rulesTab && Boolean(find("main").dataset.forkOf); // a fork keeps the rules that it had
      return index < firstLibrary ? [tab] : [tab, close];
    });
    find("#files").replaceChildren(...buttons);
    find("#example-rule").hidden = this.current !== rulesTab;
  }
}
