import { all, copy, find, on, toast } from "../dom";
import { api, fragment, post, request, root } from "../http";
import { PassField } from "../passes";
import { swap } from "../swap";
import { embedCode } from "../teaching/embed";
import type { Session } from "./session";
import type { Stage } from "./stage";

/** Shows in a dialog why its request failed, or with no error clears that. */
function complain(dialog: HTMLElement, error?: unknown): void {
  const notice = find(".notice.error", dialog);
  notice.hidden = error === undefined;
  notice.textContent = error instanceof Error ? error.message : "";
}

/** Closes a dialog once its request has succeeded. */
function closeAfter(dialog: HTMLDialogElement, done: Promise<void>): void {
  done.then(
    () => dialog.close(),
    (error: unknown) => complain(dialog, error),
  );
}

/** Sets up the dialog that adds a pass, and returns the function that opens it. */
export function addPassDialog(stage: Stage, session: Session): () => void {
  const dialog = find<HTMLDialogElement>("#add-pass");
  const field = new PassField(find(".pass-field", dialog), (pipeline) => {
    const here = find<HTMLInputElement>("[value=here]", dialog).checked;
    closeAfter(dialog, session.goOn(here ? { pipeline, step: stage.step } : { pipeline }));
  });
  return () => {
    complain(dialog);
    find("fieldset", dialog).hidden = stage.step === stage.last;
    find<HTMLInputElement>("[value=end]", dialog).checked = true;
    field.input.value = "";
    dialog.showModal();
    field.input.focus();
    field.learn(document.body.dataset.compiler ?? "").catch((error: unknown) => complain(dialog, error));
  };
}

/** Sets up a dialog that asks for one text, and returns the function that opens it with a text to start from. */
export function prompting(id: string, submit: (text: string) => Promise<void>): (text?: string) => void {
  const dialog = find<HTMLDialogElement>(id);
  const input = find<HTMLInputElement>("input", dialog);
  find("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    closeAfter(dialog, submit(input.value));
  });
  return (text = "") => {
    input.value = text;
    complain(dialog);
    dialog.showModal();
    input.select();
  };
}

/** Sets up the dialog that takes a step or a range of steps, and returns the function that opens it. */
export function goToDialog(stage: Stage): () => void {
  return prompting("#go-to", async (text) => {
    const [first = "", second] = text.match(/\d+/g) ?? [];
    stage.state.apply(second ? { step: second, from: first } : { step: first });
  });
}

interface Share {
  id: string;
  url: string;
  markdown: string;
}

export async function deleteShare(id: string, what: string): Promise<boolean> {
  if (!confirm(`Delete ${what}? It will stop working for everyone who has it.`)) return false;
  await request(`${api}/shares/${id}`, { method: "DELETE" });
  return true;
}

/** Sets up the Share dialog, and returns the function that makes a link and opens it. */
export function shareDialog(stage: Stage, session: Session): () => void {
  const dialog = find<HTMLDialogElement>("#share");
  const link = find<HTMLInputElement>("#share-link");
  /** The links made on this page, by view, so that opening the dialog twice makes one link. */
  const made = new Map<string, Share>();
  const key = () => `${stage.last} ${stage.state.query}`;
  const show = (share?: Share): void => {
    link.value = share?.url ?? "";
    for (const button of all<HTMLButtonElement>("#copy-link, #copy-markdown, #copy-embed")) button.disabled = !share;
  };
  const copies = (id: string, what: string, textOf: (share: Share) => string): void =>
    on("click", id, () => {
      const share = made.get(key());
      if (share) closeAfter(dialog, copy(textOf(share), what));
    });

  link.addEventListener("focus", () => link.select());
  copies("#copy-link", "Link", (share) => share.url);
  copies("#copy-markdown", "Markdown", (share) => share.markdown);
  copies("#copy-embed", "HTML", (share) => embedCode(share.url));
  const listLinks = async (): Promise<void> => {
    swap(await fragment(`${root}links`));
    const isShown = (row: HTMLElement) => row.dataset.link === made.get(key())?.id;
    for (const row of all("#links [data-link]")) find(".badge", row).hidden = !isShown(row);
  };
  const remove = async (button: HTMLElement): Promise<void> => {
    const id = button.closest<HTMLElement>("[data-link]")?.dataset.link ?? "";
    const what = button.dataset.deletes ?? "";
    if (!(await deleteShare(id, what))) return;
    for (const [view, share] of made) if (share.id === id) made.delete(view);
    if (!made.has(key())) dialog.close();
    toast(`Deleted ${what}`);
    await listLinks();
  };
  on("click", "#links button", (button) => remove(button).catch((error: unknown) => complain(dialog, error)));

  return async () => {
    const wanted = key();
    complain(dialog);
    show();
    find<HTMLAnchorElement>("#share-file").search = `step=${stage.step}`;
    dialog.showModal();
    const view = stage.state.query;
    try {
      const share = made.get(wanted) ?? (await post<Share>(`${session.api}/share`, { step: stage.step, view }));
      made.set(wanted, share);
      show(share);
      find("#copy-link").focus();
      await listLinks();
    } catch (error) {
      complain(dialog, error);
    }
  };
}
