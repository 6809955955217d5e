import { find, make, on } from "./dom";
import { remember } from "./storage";

export interface Command {
  /** What `data-command` on a button calls it. */
  name?: string;
  /** Values of KeyboardEvent.key, after "Mod+" for Ctrl or ⌘ and "Shift+" for keys that are no character. */
  keys: string[];
  label: string;
  run: () => void;
}

const symbols: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  " ": "Space",
  Mod: /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl",
};

function chord(event: KeyboardEvent): string {
  // AltGr, which types [ and ] on many layouts, is reported as Ctrl and Alt together.
  const altGraph = event.getModifierState("AltGraph");
  const mod = (event.ctrlKey || event.metaKey) && !altGraph ? "Mod+" : "";
  const alt = event.altKey && !altGraph ? "Alt+" : "";
  const shift = event.shiftKey && event.key.length > 1 ? "Shift+" : "";
  return mod + alt + shift + event.key;
}

/** Tells whether the focused element has a use of its own for the key. */
function belongsToTarget(event: KeyboardEvent, key: string): boolean {
  if (!(event.target instanceof Element)) return false;
  if (document.querySelector("dialog[open]")) return true;
  // A dialog that has just closed keeps the focus until the next frame.
  if (key.startsWith("Mod+") || event.target.closest("dialog")) return false;
  if (event.target.closest("input:not([type=range]), textarea, select, [contenteditable], [popover]")) return true;
  return (key === " " || key === "Enter") && event.target.closest("a, button, summary") !== null;
}

function toggleTheme(): void {
  const root = document.documentElement;
  const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = current === "dark" ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

function describe(title: string, commands: Command[]): HTMLElement {
  const spell = (key: string) => key.replace(/[^+]+/g, (part) => symbols[part] ?? part);
  const list = make("dl");
  for (const { keys, label } of commands) {
    const caps = keys.map((key) => make("kbd", "", spell(key)));
    list.append(make("dt", "", label), make("dd", "", ...caps));
  }
  return make("section", "", make("h3", "", title), list);
}

/** Binds the page's commands to their keys and buttons, and lists them, by group, in the dialog behind `?`. */
export function bindCommands(own: Record<string, Command[]>): void {
  const help = find<HTMLDialogElement>("#keys");
  const groups: Record<string, Command[]> = {
    ...own,
    Page: [
      ...(own.Page ?? []),
      { name: "theme", keys: ["t"], label: "Light or dark", run: toggleTheme },
      { name: "keys", keys: ["?"], label: "This list", run: () => help.showModal() },
    ],
  };
  find(".key-groups", help).append(...Object.entries(groups).map(([title, commands]) => describe(title, commands)));

  const commands = Object.values(groups).flat();
  document.addEventListener("keydown", (event) => {
    const key = chord(event);
    const command = commands.find((candidate) => candidate.keys.includes(key));
    if (!command || event.defaultPrevented || belongsToTarget(event, key)) return;
    event.preventDefault();
    command.run();
  });
  on("click", "[data-command]", (button, event) => {
    event.preventDefault();
    button.closest<HTMLElement>("[popover]")?.hidePopover();
    commands.find((command) => command.name === button.dataset.command)?.run();
  });
  on("mousedown", "dialog", (dialog: HTMLDialogElement, event) => {
    if (event.target === dialog) dialog.close();
  });
}
