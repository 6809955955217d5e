import { find } from "../dom";

/** Gives the tree of steps its keys: ↑ and ↓ move through its rows, and Enter opens or shuts one. */
export function navigableTree(): void {
  const tree = find("#steps");
  /** A group that the cursor rests on. Otherwise the cursor is on the current step. */
  let group = "";
  const cursor = () => document.getElementById(group) ?? tree.querySelector<HTMLElement>("[aria-selected=true]");
  const mark = (row: Element | null): void => {
    tree.querySelector(".cursor")?.classList.remove("cursor");
    row?.classList.add("cursor");
    if (row) tree.setAttribute("aria-activedescendant", row.id);
    else tree.removeAttribute("aria-activedescendant");
  };

  tree.addEventListener("rows", () => mark(cursor()));
  tree.addEventListener("focus", () => mark(cursor()));
  tree.addEventListener("mousedown", (event) => event.preventDefault());
  tree.addEventListener("keydown", (event) => {
    const row = tree.querySelector<HTMLElement>(".cursor");
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling;
      if (next instanceof HTMLElement) {
        group = next.matches(".group") ? next.id : "";
        mark(next);
        next.scrollIntoView({ block: "nearest" });
        if (!group) next.click();
      }
    } else if (event.key === "Enter") {
      (row?.querySelector<HTMLElement>("[data-set]") ?? row)?.click();
    } else {
      group = "";
      return;
    }
    event.preventDefault();
  });
}
