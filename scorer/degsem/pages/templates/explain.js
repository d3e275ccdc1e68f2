// The address holds each sentence's step, so that a reload or a link keeps them.
const sections = [...document.querySelectorAll(".sentence")];
const saved = location.hash.slice(1).split("-");
const current = sections.map((_, number) => (parseInt(saved[number]) || 1) - 1);

function show(number, step, takesFocus) {
  const buttons = sections[number].querySelectorAll("button"), steps = sections[number].querySelectorAll(".step");
  current[number] = Math.max(0, Math.min(steps.length - 1, step));
  buttons.forEach((button, each) => {
    steps[each].hidden = each !== current[number];
    button.tabIndex = steps[each].hidden ? -1 : 0;
    if (steps[each].hidden) button.removeAttribute("aria-current");
    else button.setAttribute("aria-current", "step");
  });
  if (takesFocus) {
    buttons[current[number]]?.focus();
    history.replaceState(null, "", "#" + current.map((each) => each + 1).join("-"));
  }
}

sections.forEach((section, number) => {
  section.tabIndex = -1;
  section.style.outline = "none";
  section.querySelectorAll("button").forEach((button, step) => button.addEventListener("click", () => show(number, step, true)));
  show(number, current[number], false);
});
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const number = Math.max(sections.indexOf(document.activeElement.closest(".sentence")), 0);
  if (by && !event.altKey && !event.metaKey && !event.ctrlKey) show(number, current[number] + by, true);
});
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
