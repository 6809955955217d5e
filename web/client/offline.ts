// The script of an exported page, in which every step is a <template>.
import "./saved-theme";
import { clamp, count, find, on } from "./dom";
import { bindCommands } from "./keys";
import { press, swap } from "./swap";
import { lightUpUses } from "./uses";

const first = count(document.body, "first");
const last = count(document.body, "last");
const scrubber = find<HTMLInputElement>("#scrub");

function show(wanted: number): void {
  const step = clamp(wanted, first, last);
  swap(document.importNode(find<HTMLTemplateElement>(`template[data-step="${step}"]`).content, true));
  document.querySelector("#steps [aria-selected=true]")?.setAttribute("aria-selected", "false");
  const row = find(`#steps [data-step="${step}"]`);
  row.ariaSelected = "true";
  if (innerWidth >= 760) row.scrollIntoView({ block: "nearest" });
  scrubber.value = String(step);
  document.title = find("#heading").dataset.title ?? "";
  location.replace(`#${step}`);
}

function showFromAddress(): void {
  show(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : count(find("#heading"), "step"));
}

scrubber.style.setProperty("--bars", String(find("#timeline").childElementCount));
on("click", "[data-set]", (link: HTMLAnchorElement, event) => {
  event.preventDefault();
  show(Number(new URLSearchParams(link.search).get("step")));
});
scrubber.addEventListener("input", () => show(scrubber.valueAsNumber));
addEventListener("hashchange", showFromAddress);
bindCommands({
  Steps: [
    { keys: ["ArrowRight"], label: "Next step", run: () => press("#next") },
    { keys: ["ArrowLeft"], label: "Previous step", run: () => press("#previous") },
    { keys: ["Home"], label: "First step", run: () => show(first) },
    { keys: ["End"], label: "Last step", run: () => show(last) },
  ],
});
lightUpUses();
showFromAddress();
