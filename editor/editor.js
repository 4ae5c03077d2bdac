// The <cuda-editor> element: CodeMirror, told what to show by attributes. It sends "edit" when the reader types.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { highlighting, runningLine, setRunningLine, theme } from "./appearance.js";

/** @typedef {import("@codemirror/state").Text} Text */

const fromPage = Annotation.define();
const PROMPT = "Paste a .cu file or a kernel here, or drop a file on the page.";

/**
 * The compiler counts lines and columns from 1, and columns in whole characters.
 * @param {Text} doc
 * @param {number} line
 * @param {number} column
 */
function position(doc, line, column) {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

/** A whole file starts with includes and ends with host code, but its kernel is what the reader came to see. */
const showKernelOfNewText = EditorState.transactionExtender.of(({ changes, startState, newDoc }) => {
  let isWhole = false;
  changes.iterChangedRanges((from, to) => (isWhole = to - from === startState.doc.length));
  if (!isWhole) return null;
  const kernel = Math.max(newDoc.toString().indexOf("__global__"), 0);
  return { effects: EditorView.scrollIntoView(newDoc.lineAt(kernel).from, { y: "start", yMargin: 60 }) };
});

class CudaEditor extends HTMLElement {
  static observedAttributes = ["text", "marks", "running", "cursor"];

  /** @type {EditorView | undefined} */
  #view;

  get value() {
    return this.#view?.state.doc.toString();
  }

  connectedCallback() {
    const tell = EditorView.updateListener.of(({ docChanged, transactions }) => {
      if (docChanged && !transactions.some((change) => change.annotation(fromPage))) {
        this.dispatchEvent(new Event("edit", { bubbles: true }));
      }
    });
    this.#view = new EditorView({
      parent: this,
      doc: this.getAttribute("text")?.replace(/^\ufeff/, ""),
      extensions: [
        [cpp(), highlighting, theme, runningLine, lintGutter(), lineNumbers(), placeholder(PROMPT)],
        [history(), bracketMatching(), indentOnInput(), indentUnit.of("    "), tell, showKernelOfNewText],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, indentWithTab]),
        EditorView.contentAttributes.of({ "aria-label": "CUDA source. Escape, then Tab, leaves it." }),
        // The page opens a dropped file in place of the text.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      ],
    });
    CudaEditor.observedAttributes.forEach((name) => this.attributeChangedCallback(name));
    // A link that opens the editor does not take the focus; a click that opens it does.
    if (navigator.userActivation?.isActive) this.#view.focus();
  }

  disconnectedCallback() {
    this.#view?.destroy();
    this.#view = undefined;
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    const [view, value] = [this.#view, this.getAttribute(name) ?? ""];
    if (!view) return;
    if (name === "text") showText(view, value);
    if (name === "marks") showMarks(view, JSON.parse(value || "[]"));
    if (name === "running") view.dispatch({ effects: setRunningLine.of(Number(value)) });
    if (name === "cursor") showCursor(view, JSON.parse(value || "[0]"));
  }
}

/**
 * @param {EditorView} view
 * @param {string} text
 */
function showText(view, text) {
  const insert = view.state.toText(text.replace(/^\ufeff/, ""));
  if (insert.eq(view.state.doc)) return;
  const changes = { from: 0, to: view.state.doc.length, insert };
  view.dispatch({ changes, selection: { anchor: 0 }, annotations: fromPage.of(true) });
}

/**
 * @param {EditorView} view
 * @param {[line: number, column: number, length: number, message: string][]} marks
 */
function showMarks(view, marks) {
  const diagnostics = marks.map(([line, column, length, message]) => ({
    from: position(view.state.doc, line, column),
    to: position(view.state.doc, line, column + length),
    severity: /** @type {const} */ ("error"),
    message,
  }));
  view.dispatch(setDiagnostics(view.state, diagnostics));
}

/**
 * @param {EditorView} view
 * @param {number[]} place Line 0 is no place.
 */
function showCursor(view, [line, column]) {
  if (!line) return;
  const anchor = position(view.state.doc, line, column);
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

customElements.define("cuda-editor", CudaEditor);
