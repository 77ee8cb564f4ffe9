import { element, find } from "./dom.js";
import { recall, remember } from "./storage.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const themeButton = find(document, "#theme", HTMLButtonElement);
/** @type {Map<string, string>} */
const resolvedColours = new Map();

function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function announceTheme() {
  resolvedColours.clear();
  themeButton.textContent = isDark() ? "Light theme" : "Dark theme";
  dispatchEvent(new Event("themechange"));
}

/**
 * A colour of the style sheet as `rgb(…)`, for a canvas.
 * @param {string} name
 */
export function colour(name) {
  let resolved = resolvedColours.get(name);
  if (!resolved) {
    const probe = document.body.appendChild(element("i", { style: `color: var(--${name})` }));
    resolved = getComputedStyle(probe).color;
    resolvedColours.set(name, resolved);
    probe.remove();
  }
  return resolved;
}

themeButton.addEventListener("click", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  remember("localStorage", "theme", document.documentElement.dataset.theme);
  announceTheme();
});
systemIsDark.addEventListener("change", announceTheme);
document.documentElement.dataset.theme = recall("localStorage", "theme") ?? "";
announceTheme();
