const byId = (id) => document.getElementById(id);
const getSelected = (name) => document.querySelector(`input[name="${name}"]:checked`).value;
const getVisibleFigures = () => [...document.querySelectorAll(".gallery:not([hidden]) figure")];

function update() {
  for (const name of ["angle", "layer", "plot"]) {
    for (const element of document.querySelectorAll(`[data-${name}]`)) {
      element.toggleAttribute("hidden", element.dataset[name] !== getSelected(name));
    }
  }
  for (const side of ["left", "right"]) {
    const figure = getVisibleFigures().find(({ dataset }) => dataset.method === byId(side).value);
    byId(`${side}-image`).src = figure.querySelector("img:not([hidden])").src;
  }
}

for (const [side, initialMethod] of [["left", "POM 32"], ["right", "cone"]]) {
  byId(side).append(...getVisibleFigures().map(({ dataset }) => new Option(dataset.method)));
  byId(side).value = initialMethod;
}

for (const figure of document.querySelectorAll(".gallery figure")) {
  figure.addEventListener("click", ({ shiftKey }) => {
    byId(shiftKey ? "right" : "left").value = figure.dataset.method;
    update();
    byId("wipe").scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
}

byId("divider").addEventListener("input", ({ target }) => byId("wipe").style.setProperty("--divider", `${target.value}%`));
document.addEventListener("change", update);
update();
