import { HighlightStyle, LanguageSupport, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

// The editor colours text as it is typed; everything recorded is coloured by web/views, with the same classes.
const tokens: [RegExp, string | null][] = [
  [/^\/\/.*/, "comment"],
  [/^"[\w$]+\.[\w$.]+"(?=\()/, "keyword"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w$.-]+(?:#\d+)?/, "variableName"],
  [/^\^[\w$.-]+/, "labelName"],
  [/^@(?:[\w$.]+|"(?:[^"\\]|\\.)*")/, "namespace"],
  [/^#[\w$.]+/, "attributeName"],
  [/^![\w$.]+/, "typeName"],
  [/^(?:vector|tensor|memref|complex|tuple)<(?:[^<>]|->|<[^<>]*>)*>/, "typeName"],
  [/^(?:[su]?i\d+|[bt]?f\d+(?:E\w+)?|index|none)\b(?!\.)/, "typeName"],
  [/^(?:-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)|true\b|false\b)/, "number"],
  [/^(?:[a-zA-Z_][\w$]*\.[\w$.]+|(?:module|return|call)\b)/, "keyword"],
  [/^[\w$]+/, null],
];

const language = StreamLanguage.define({
  name: "mlir",
  languageData: { commentTokens: { line: "//" } },
  token(stream) {
    if (stream.eatSpace()) return null;
    const found = tokens.find(([pattern]) => stream.match(pattern));
    if (!found) stream.next();
    return found?.[1] ?? null;
  },
});

const classes = HighlightStyle.define([
  { tag: tags.comment, class: "comment" },
  { tag: tags.keyword, class: "op" },
  { tag: tags.string, class: "string" },
  { tag: tags.variableName, class: "value" },
  { tag: tags.labelName, class: "label" },
  { tag: tags.namespace, class: "symbol" },
  { tag: tags.attributeName, class: "attr" },
  { tag: tags.typeName, class: "type" },
  { tag: tags.number, class: "number" },
]);

export const mlir = new LanguageSupport(language, syntaxHighlighting(classes));
