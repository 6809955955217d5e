import { pipelineOf } from "../passes";

/** One of the modules between a lit test's `// -----` lines. */
export interface Part {
  text: string;
  /** The line of the file on which it starts, from 1. */
  line: number;
  title: string;
}

export function parts(source: string): Part[] {
  let line = 1;
  return source.split(/^\/\/ -----[ \t]*(?:\n|$)/m).map((text, index) => {
    const symbol = /^[^/\n]*?(@[\w$.-]+)/m.exec(text)?.[1];
    const part = { text, line, title: `Part ${index + 1}${symbol ? `: ${symbol}` : ""}` };
    line += text.split("\n").length;
    return part;
  });
}

/** The pipelines that a file names for itself, in its RUN lines or as a crash reproducer. */
export function offeredPipelines(source: string): string[] {
  const runs = Array.from(source.matchAll(/^\s*\/\/\s*RUN:(.*)$/gm), (match) => match[1]?.trim() ?? "");
  const commands = runs.join("\n").replaceAll("\\\n", " ").split(/[\n|]/);
  const pipelines = commands.filter((command) => /[\w-]*opt\b/.test(command)).map(pipelineOf);
  const reproducer = /mlir_reproducer:\s*\{[^"]*pipeline:\s*"((?:[^"\\]|\\.)*)"/.exec(source)?.[1];
  return [...new Set([...pipelines, reproducer ?? ""])].filter(Boolean);
}

/** Tells a compiler's log by its dumps. One alone is a module that passes can run on, unless it tells of a failure. */
export function isLog(text: string): boolean {
  const header = /(?:-----\/\/|\*\*\*) IR Dump .*/.exec(text);
  if (!header) return false;
  const before = text.slice(0, text.lastIndexOf("\n", header.index) + 1);
  const isComment = /^\s*(?:\/\/|$)/;
  return (
    text.includes("IR Dump ", header.index + header[0].length) ||
    header[0].includes(" Failed") ||
    !before.split("\n").every((line) => isComment.test(line))
  );
}
