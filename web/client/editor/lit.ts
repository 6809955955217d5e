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

/** Flags of mlir-opt that are no pass. */
const driverFlag =
  /^(?:o$|split-input-file|verify-|allow-unregistered-dialect|mlir-|no-implicit-module|emit-bytecode|debug)/;

/** Turns the flags of a command into pipeline text. */
function pipelineOf(command: string): string {
  const words = command.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  const passes = words.flatMap((word, index) => {
    const [, name = "", options] = /^--?([\w-]+)(?:=(.*))?$/.exec(unquote(word)) ?? [];
    if (!name || driverFlag.test(name)) return [];
    if (name === "pass-pipeline" || name === "p") return [options ?? unquote(words[index + 1] ?? "")];
    return [options ? `${name}{${options}}` : name];
  });
  return passes.join(",");
}

function unquote(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
}

/** The pipelines that a file names for itself, in its RUN lines or as a crash reproducer. */
export function offeredPipelines(source: string): string[] {
  const runs = Array.from(source.matchAll(/^\s*\/\/\s*RUN:(.*)$/gm), (match) => match[1]?.trim() ?? "");
  const commands = runs.join("\n").replaceAll("\\\n", " ").split(/[\n|]/);
  const pipelines = commands.filter((command) => /[\w-]*opt\b/.test(command)).map(pipelineOf);
  const reproducer = /mlir_reproducer:\s*\{[^"]*pipeline:\s*"((?:[^"\\]|\\.)*)"/.exec(source)?.[1];
  return [...new Set([...pipelines, reproducer ?? ""])].filter(Boolean);
}

/** Tells a compiler's log by the headers of two dumps. One dump alone is a module that passes can run on. */
export function isLog(text: string): boolean {
  return /(?:-----\/\/|\*\*\*) IR Dump /.test(text) && text.indexOf("IR Dump ") < text.lastIndexOf("IR Dump ");
}
