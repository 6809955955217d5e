import { find, make } from "../dom";
import { PassField, type PassInfo, splitPipeline } from "../passes";

/** The passes to run, as chips before a field in which the next is typed. */
export class PipelineEditor {
  private passes: string[] = [];
  readonly field: PassField;
  /** Where the pass being typed goes, if it was taken out of the middle to be edited. */
  private editing: number | undefined;

  constructor(
    known: () => PassInfo[],
    private readonly changed: () => void,
  ) {
    this.field = new PassField(find("#pass-field"), known, (text) => {
      this.update(this.withTyped(text));
      this.field.input.value = "";
    });
    this.field.input.addEventListener("keydown", (event) => {
      if (event.key !== "Backspace" || this.field.input.value || this.passes.length === 0) return;
      event.preventDefault();
      this.update(this.passes.slice(0, -1));
    });
  }

  /** The pipeline, with a pass that is typed but not yet entered. */
  get text(): string {
    return this.withTyped(this.field.input.value).join(",");
  }

  /** The pipeline without it. */
  get entered(): string {
    return this.passes.join(",");
  }

  set text(text: string) {
    this.field.input.value = "";
    this.update(splitPipeline(text));
  }

  focus(): void {
    this.field.input.focus();
  }

  private withTyped(text: string): string[] {
    return this.passes.toSpliced(this.editing ?? this.passes.length, 0, ...splitPipeline(text));
  }

  private update(passes: string[]): void {
    this.passes = passes;
    this.editing = undefined;
    find("#chips").replaceChildren(...passes.map((pass, index) => this.chip(pass, index)));
    this.changed();
  }

  private chip(pass: string, index: number): HTMLElement {
    const edit = make("button", "", pass);
    edit.title = `Edit ${pass}`;
    edit.addEventListener("click", () => {
      this.update(this.passes.toSpliced(index, 1));
      this.editing = index;
      this.field.input.value = pass;
      this.focus();
    });
    const remove = make("button", "", "×");
    remove.ariaLabel = `Remove ${pass}`;
    remove.addEventListener("click", () => this.update(this.passes.toSpliced(index, 1)));
    return make("span", "chip", edit, remove);
  }
}
