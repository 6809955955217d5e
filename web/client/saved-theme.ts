// Runs before the first paint, so that a page never flashes in the other theme.
import { recall } from "./storage";

const theme = recall("theme", "");
if (theme) document.documentElement.dataset.theme = theme;
document.documentElement.classList.add("scripted");
