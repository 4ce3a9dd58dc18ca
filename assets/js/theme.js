/** Light or dark: the user's last choice, or else the system's. Loaded before the first paint, so not as a module. */

{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.bsTheme = localStorage.getItem("surelens-theme") ?? system;
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme-toggle"))) return;
    root.dataset.bsTheme = root.dataset.bsTheme === "dark" ? "light" : "dark";
    localStorage.setItem("surelens-theme", root.dataset.bsTheme);
  });
}
