// How the editor looks: the site's colours, and the line that the followed warp has reached.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const cpp = HighlightStyle.define([
  { tag: tags.comment, class: "comment" },
  { tag: [tags.keyword, tags.standard(tags.typeName), tags.processingInstruction], class: "keyword" },
  { tag: [tags.literal, tags.string], class: "literal" },
]);

/** What CUDA adds to C++, which that grammar does not know. */
const cudaWords = new MatchDecorator({
  regexp: /\b(?:__\w+|threadIdx|blockIdx|blockDim|gridDim|warpSize)\b|<<<|>>>/g,
  decoration: Decoration.mark({ class: "cuda" }),
});

const cuda = ViewPlugin.define(
  (view) => ({
    marks: cudaWords.createDeco(view),
    /** @param {import("@codemirror/view").ViewUpdate} update */
    update(update) {
      this.marks = cudaWords.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

export const highlighting = [syntaxHighlighting(cpp), cuda];

/** @type {import("@codemirror/state").StateEffectType<number>} */
export const setRunningLine = StateEffect.define();

export const runningLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const line = effects.find((effect) => effect.is(setRunningLine))?.value;
    if (line === undefined) return marks.map(changes);
    if (line < 1 || line > newDoc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "reached" }).range(newDoc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "18px", scrollbarWidth: "thin" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-gutters": { border: "none", background: "var(--panel)", color: "var(--muted)", fontSize: "10px" },
  ".cm-gutter-lint": { width: "12px" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "5px 0 0 5px" },
  ".cm-lint-marker": { width: "7px", height: "7px", borderRadius: "50%", background: "var(--idle)" },
  ".cm-lint-marker-error": { content: "normal" },
  ".cm-lintRange-error": { backgroundColor: "color-mix(in srgb, var(--idle) 14%, transparent)" },
  ".cm-tooltip, .cm-panels": {
    border: "1px solid var(--line)",
    background: "var(--paper)",
    color: "inherit",
  },
  ".cm-tooltip": { maxWidth: "min(420px, 90vw)" },
  ".cm-button": { background: "var(--paper)" },
  ".cm-textfield": { background: "var(--paper)" },
  ".comment, .comment .cuda, .cuda .comment": { color: "var(--muted)" },
  ".keyword": { fontWeight: "600" },
  ".literal": { color: "var(--literal)" },
  ".cuda": { color: "var(--accent)" },
  ".reached": { background: "color-mix(in srgb, var(--muted) 16%, transparent)" },
});
