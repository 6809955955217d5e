import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { clamp, find } from "../dom";
import { mlir } from "./mlir";

/** Left to itself, Chromium gives text that replaces a selection an inline style, which the page's policy forbids. */
function typeOverSelection(event: InputEvent, view: EditorView): boolean {
  if (event.inputType !== "insertText" || !event.data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** A CodeMirror editor for MLIR. Tab is left to the browser, so that the keyboard is never trapped in it. */
export class SourceEditor {
  readonly view: EditorView;

  constructor(
    parent: HTMLElement,
    /** Hears of each change, and whether it left nothing of the old text. */
    private readonly changed: (replaced: boolean) => void,
  ) {
    this.view = new EditorView({ parent, state: this.newState("") });
  }

  /** Replaces the text in a way that Undo takes back. */
  set text(text: string) {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
    });
  }

  newState(text: string, hint = "Paste MLIR or a --mlir-print-ir-after-all log, or drop a file here."): EditorState {
    return EditorState.create({
      doc: text,
      extensions: [
        EditorView.cspNonce.of(find<HTMLScriptElement>("script[nonce]").nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": "MLIR source", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, changes }) => {
          let kept = 0;
          changes.iterGaps((_old, _new, length) => {
            kept += length;
          });
          if (docChanged) this.changed(kept === 0);
        }),
        EditorView.domEventHandlers({
          drop: (event) => Boolean(event.dataTransfer?.files.length),
          beforeinput: typeOverSelection,
        }),
        lineNumbers(),
        history(),
        drawSelection(),
        highlightActiveLine(),
        highlightSelectionMatches(),
        bracketMatching(),
        placeholder(hint),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
        mlir,
      ],
    });
  }

  /** Underlines the token at a line and byte column, both from 1, and with `jump` puts the cursor there. */
  markError(lineNumber: number, column: number, message: string, jump: boolean): void {
    const { state } = this.view;
    const line = state.doc.line(clamp(lineNumber, 1, state.doc.lines));
    const before = new TextDecoder().decode(new TextEncoder().encode(line.text).subarray(0, Math.max(column - 1, 0)));
    const from = Math.min(line.from + before.length, line.to);
    const token = /^(?:[%^@#!]?[\w$.]+|"[^"]*"|.)/.exec(line.text.slice(before.length));
    const to = from + (token?.[0].length ?? 0);
    this.view.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message }]));
    if (jump) this.goTo(line.number, from - line.from);
  }

  goTo(lineNumber: number, offset = 0): void {
    const { doc } = this.view.state;
    const anchor = doc.line(clamp(lineNumber, 1, doc.lines)).from + offset;
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  clearError(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }
}
