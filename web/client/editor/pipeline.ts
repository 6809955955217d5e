import { find, make } from "../dom";
import { PassField, splitPipeline } from "../passes";

/** Beside other passes, the `builtin.module(…)` around a whole pipeline would mean a module nested in the input's. */
function withoutAnchor(passes: string[]): string[] {
  const inner = passes.length === 1 ? /^builtin\.module\((.*)\)$/s.exec(passes[0] ?? "")?.[1] : undefined;
  return inner === undefined ? passes : splitPipeline(inner);
}

/** The passes to run, as chips before a field in which the next is typed. */
export class PipelineEditor {
  private passes: string[] = [];
  readonly field: PassField;
  /** Where the pass being typed goes, if it was taken out of the middle to be edited. */
  private editing: number | undefined;

  constructor(private readonly changed: () => void) {
    this.field = new PassField(find("#pass-field"), (text) => {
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

  private withTyped(text: string): string[] {
    const [typed, at] = [splitPipeline(text), this.editing ?? this.passes.length];
    if (typed.length === 0 || this.passes.length === 0) return this.passes.toSpliced(at, 0, ...typed);
    return withoutAnchor(this.passes).toSpliced(at, 0, ...withoutAnchor(typed));
  }

  private update(passes: string[]): void {
    this.passes = passes;
    this.editing = undefined;
    find("#chips").replaceChildren(...passes.map((pass, index) => this.chip(pass, index)));
    this.changed();
  }

  /** Takes a pass into the field. What was typed there becomes chips. */
  private edit(index: number): void {
    const [typed, at] = [splitPipeline(this.field.input.value), this.editing ?? this.passes.length];
    const place = at <= index ? index + typed.length : index;
    this.field.input.value = this.passes[index] ?? "";
    this.update(this.passes.toSpliced(at, 0, ...typed).toSpliced(place, 1));
    this.editing = place;
  }

  private chip(pass: string, index: number): HTMLElement {
    const edit = make("button", "", pass);
    edit.title = `Edit ${pass}`;
    edit.addEventListener("click", (event) => {
      if (event.detail < 2) this.edit(index); // the second of two clicks falls on whichever chip has moved up
      this.field.input.focus();
    });
    const remove = make("button", "", "×");
    remove.ariaLabel = `Remove ${pass}`;
    remove.addEventListener("click", (event) => {
      const { editing } = this;
      if (event.detail > 1) return;
      this.update(this.passes.toSpliced(index, 1));
      this.editing = editing !== undefined && editing > index ? editing - 1 : editing;
    });
    return make("span", "chip", edit, remove);
  }
}
