// Runs before the first paint, so that a dark page does not flash white.
{
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const ofSystem = () => (system.matches ? "dark" : "light");
  const show = () => (root.dataset.bsTheme = localStorage.getItem("theme") ?? ofSystem());

  root.classList.add("scripted");
  root.dataset.bsTheme = ofSystem(); // also where storage is forbidden
  system.addEventListener("change", show);
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const other = root.dataset.bsTheme === "dark" ? "light" : "dark";
    if (other === ofSystem()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", other);
    show();
  });
  show();
}
