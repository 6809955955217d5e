import type { EditorState } from "@codemirror/state";
import { find, make } from "../dom";
import type { SourceEditor } from "./source";

export interface NamedText {
  name: string;
  source: string;
}

interface Tab {
  name: string;
  /** The tab's document while another is shown. */
  state: EditorState;
}

const emptyLibrary = `module attributes {transform.with_named_sequence} {
  transform.named_sequence @tidy(%root: !transform.any_op {transform.readonly}) {
    transform.apply_cse to %root : !transform.any_op
    transform.yield
  }
}
`;

/** The input and its transform libraries, which take turns in one editor. */
export class Tabs {
  current = 0;
  private tabs: Tab[];

  constructor(
    private readonly editor: SourceEditor,
    private readonly changed: () => void,
  ) {
    this.tabs = [{ name: "", state: editor.state }];
    find("#add-library").addEventListener("click", () => {
      this.tabs.push({ name: `library-${this.tabs.length}.mlir`, state: editor.newState(emptyLibrary) });
      this.show(this.tabs.length - 1);
      editor.focus();
      changed();
    });
  }

  get input(): NamedText {
    return this.texts[0] ?? { name: "", source: "" };
  }

  get libraries(): NamedText[] {
    return this.texts.slice(1);
  }

  private get texts(): NamedText[] {
    return this.tabs.map(({ name, state }, index) => ({
      name,
      source: (index === this.current ? this.editor.state : state).doc.toString(),
    }));
  }

  /** Starts afresh, with nothing to undo. */
  load(input: NamedText, libraries: NamedText[]): void {
    this.tabs = [input, ...libraries].map(({ name, source }) => ({ name, state: this.editor.newState(source) }));
    this.current = 0;
    this.editor.state = this.tabs[0]?.state ?? this.editor.state;
    this.rename(input.name);
  }

  /** Names the shown tab. With no name the input gets its default, and a library keeps its own. */
  rename(name: string): void {
    const tab = this.tabs[this.current];
    if (tab) tab.name = name || (this.current === 0 ? "input.mlir" : tab.name);
    this.draw();
  }

  show(index: number): void {
    const [from, to] = [this.tabs[this.current], this.tabs[index]];
    if (!from || !to || from === to) return;
    from.state = this.editor.state;
    this.current = index;
    this.editor.state = to.state;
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
        this.editor.focus();
      });
      const close = make("button", "close", "×");
      close.ariaLabel = `Remove ${name}`;
      close.addEventListener("click", () => this.remove(index));
      return index === 0 ? [tab] : [tab, close];
    });
    find("#files").replaceChildren(...buttons);
  }
}
