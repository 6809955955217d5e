import { post, root } from "../http";
import { pipelineOf } from "../passes";
import type { NamedText } from "./tabs";

/** One of the modules between a lit test's markers. */
export interface Part {
  text: string;
  /** The line of the file on which it starts, from 1. */
  line: number;
}

export interface LitFile {
  /** The text that was read. */
  source: string;
  parts: Part[];
  /** Those that the file names for itself, in its RUN lines or as a crash reproducer. */
  pipelines: string[];
}

/** Has the server read a file as the command line would, unless it plainly is no test. */
export async function readLitFile({ name, source }: NamedText): Promise<LitFile> {
  if (!/RUN:|\/\/ -----|mlir_reproducer/.test(source) || isLog(source)) {
    return { source, parts: [{ text: source, line: 1 }], pipelines: [] };
  }
  const { parts, commands } = await post<{ parts: Part[]; commands: string[][] }>(`${root}lit`, { name, source });
  return { source, parts, pipelines: [...new Set(commands.map(pipelineOf))].filter(Boolean) };
}

export function titleOf(part: Part, index: number): string {
  const symbol = /^[^/\n]*?(@[\w$.-]+)/m.exec(part.text)?.[1];
  return `Part ${index + 1}${symbol ? `: ${symbol}` : ""}`;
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
