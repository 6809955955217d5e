import { all, copy, find, on, report, toast } from "../dom";
import { fragment, post, request, root } from "../http";
import { fetchCatalogue, PassField, type PassInfo } from "../passes";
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

/** Sets up the dialog that adds a pass, and returns the function that opens it. */
export function addPassDialog(stage: Stage, session: Session): () => void {
  const dialog = find<HTMLDialogElement>("#add-pass");
  let passes: PassInfo[] = [];
  const field = new PassField(
    find(".pass-field", dialog),
    () => passes,
    (pipeline) => {
      const here = find<HTMLInputElement>("[value=here]", dialog).checked;
      session.goOn(here ? { pipeline, step: stage.step } : { pipeline }).then(
        () => dialog.close(),
        (error: unknown) => complain(dialog, error),
      );
    },
  );
  return async () => {
    complain(dialog);
    find("fieldset", dialog).hidden = stage.step === stage.last;
    find<HTMLInputElement>("[value=end]", dialog).checked = true;
    field.input.value = "";
    dialog.showModal();
    field.input.focus();
    if (passes.length > 0) return;
    try {
      passes = (await fetchCatalogue(document.body.dataset.compiler ?? "")).passes;
      field.update();
    } catch (error) {
      complain(dialog, error);
    }
  };
}

/** Sets up the dialog that takes a step or a range of steps, and returns the function that opens it. */
export function goToDialog(stage: Stage): () => void {
  const dialog = find<HTMLDialogElement>("#go-to");
  const input = find<HTMLInputElement>("input", dialog);
  find("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    const [first = "", second] = input.value.match(/\d+/g) ?? [];
    stage.state.apply(second ? { step: second, from: first } : { step: first });
    dialog.close();
  });
  return () => {
    input.value = "";
    dialog.showModal();
  };
}

/** Lets the forks in the list be named and deleted. */
export function bindForks(session: Session): void {
  const dialog = find<HTMLDialogElement>("#name-fork");
  const input = find<HTMLInputElement>("input", dialog);
  let named = "";
  on("click", "[data-fork-action]", (button) => {
    const { fork = "", label = "" } = button.closest<HTMLElement>("[data-fork]")?.dataset ?? {};
    if (button.dataset.forkAction === "name") {
      [named, input.value] = [fork, label];
      complain(dialog);
      dialog.showModal();
      input.select();
    } else if (confirm(`${button.title}? Its own forks and shares stay.`)) {
      session.remove(fork).catch(report);
    }
  });
  find("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    session.label(named, input.value).then(
      () => dialog.close(),
      (error: unknown) => complain(dialog, error),
    );
  });
}

interface Share {
  id: string;
  url: string;
  markdown: string;
}

export async function deleteShare(id: string, what: string): Promise<boolean> {
  if (!confirm(`Delete ${what}? It will stop working for everyone who has it.`)) return false;
  await request(`${root}api/v1/shares/${id}`, { method: "DELETE" });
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
  const withShare = (id: string, action: (share: Share) => Promise<void>): void =>
    find(id).addEventListener("click", () => {
      const share = made.get(key());
      if (share) action(share).catch(report);
    });

  link.addEventListener("focus", () => link.select());
  withShare("#copy-link", (share) => copy(share.url, "Link").then(() => dialog.close()));
  withShare("#copy-markdown", (share) => copy(share.markdown, "Markdown").then(() => dialog.close()));
  withShare("#copy-embed", (share) => copy(embedCode(share.url), "HTML").then(() => dialog.close()));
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
