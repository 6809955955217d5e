import { report } from "./dom";
import { api, get, post, root } from "./http";

/** Decodes as the byte-order mark says, if there is one. PowerShell writes UTF-16. */
function decode(bytes: Uint8Array): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  return new TextDecoder({ 65534: "utf-16le", 65279: "utf-16be" }[mark] ?? "utf-8").decode(bytes);
}

/** What a file holds for a session: text, or MLIR's bytecode in base64. */
export type Content = { source: string } | { bytecode: string };

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?;base64,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Returns what a file holds, or nothing if it is a trace. */
export async function contentOf(file: File): Promise<Content | undefined> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (String.fromCharCode(...bytes.subarray(0, 4)) === "ML\xefR") return { bytecode: await base64(file) };
  return decode(bytes.subarray(1, 8)) === "IRTRACE" ? undefined : { source: decode(bytes) };
}

/** Gives the passes and the compiler that a file is to be run with. */
type Settings = (content: Content) => object;

async function sessionOf(file: File, settings: Settings): Promise<string> {
  const content = await contentOf(file);
  if (content) {
    const input = { ...content, ...settings(content), name: file.name };
    return (await post<{ id: string }>(`${api}/sessions`, input)).id;
  }
  const upload = { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file };
  return (await get<{ id: string }>(`${api}/traces?name=${encodeURIComponent(file.name)}`, upload)).id;
}

/** Opens a file as a new session, or two side by side, with the older on the left. */
export async function openFiles(files: File[], settings: Settings): Promise<void> {
  if (files.length > 2) throw new Error("Open one file, or two to compare them.");
  const inOrder = files.toSorted((a, b) => a.lastModified - b.lastModified);
  const [first, second] = await Promise.all(inOrder.map((file) => sessionOf(file, settings)));
  location.assign(`${root}sessions/${second ? `${second}?view=compare&layout=split&with=${first}` : first}`);
}

/** Lets files be dropped anywhere on the page. */
export function acceptDrops(open: (files: File[]) => Promise<void>): void {
  const hover = (over: boolean) => document.body.classList.toggle("dropping", over);
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hover(true);
  });
  document.addEventListener("dragleave", (event) =>
    hover(event.relatedTarget !== null && document.body.matches(".dropping")),
  );
  document.addEventListener("drop", (event) => {
    hover(false);
    const files = Array.from(event.dataTransfer?.files ?? []);
    if (files.length === 0) return;
    event.preventDefault();
    open(files).catch(report);
  });
}
