import { report } from "./dom";
import { request, root } from "./http";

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

/** Opens a trace as a new session, and hands what any other file holds to `use`. */
export async function openFile(file: File, use: (content: Content) => Promise<void> | void): Promise<void> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (String.fromCharCode(...bytes.subarray(0, 4)) === "ML\xefR") return use({ bytecode: await base64(file) });
  if (decode(bytes.subarray(1, 8)) !== "IRTRACE") return use({ source: decode(bytes) });
  const response = await request(`${root}api/v1/traces?name=${encodeURIComponent(file.name)}`, {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
  });
  const session: { id: string } = await response.json();
  location.assign(`${root}sessions/${session.id}`);
}

/** Lets a file be dropped anywhere on the page. */
export function acceptDrops(open: (file: File) => Promise<void>): void {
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
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    open(file).catch(report);
  });
}
