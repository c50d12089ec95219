// A control swaps pictures that the build drew: see build/controls.py.

addEventListener("DOMContentLoaded", () => {
  function setting(control) {
    const chosen = control.querySelectorAll(".control-input input:is([type='range'], :checked)");
    return [...chosen].map((input) => input.value).join("-");
  }

  function nameValues(control) {
    for (const slider of control.querySelectorAll(".control-input [type='range']")) {
      const text = JSON.parse(slider.dataset.texts)[slider.value];
      slider.nextElementSibling.textContent = text;
      slider.setAttribute("aria-valuetext", text);
    }
  }

  /** Load and decode the picture first, so that the old one stays until the new one is ready. */
  async function draw(control) {
    const turn = (control.turn = {});
    const shown = control.querySelector(".control-picture");
    const next = document.createElement("div");
    nameValues(control);
    control.setAttribute("aria-busy", "true");
    try {
      next.innerHTML = (await sentembLoad(control.dataset.pictures))[setting(control)];
      await Promise.all([...next.querySelectorAll("img")].map((image) => image.decode()));
    } catch {
      next.textContent = "The pictures could not be loaded. Move the control to try again.";
    }
    if (turn !== control.turn) return;
    shown.replaceChildren(...next.childNodes);
    control.setAttribute("aria-busy", "false");
  }

  const controls = [...document.querySelectorAll(".control[data-pictures]")];
  for (const control of controls) {
    control.addEventListener("input", () => draw(control));
    control.addEventListener("keydown", (event) => {
      if (event.key.startsWith("Arrow")) event.stopPropagation(); // or the site turns the page
    });
  }
  addEventListener("load", () => controls.forEach(draw));
});
