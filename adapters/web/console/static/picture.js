// Panning, zooming and highlighting in the picture of the graph, which the server has drawn.

export function enliven(canvas) {
  const viewport = canvas.querySelector(".viewport");
  const svg = viewport.querySelector("svg");
  const lookAt = (x, y) =>
    viewport.scrollTo(x * viewport.scrollWidth - viewport.clientWidth / 2, y * viewport.scrollHeight - viewport.clientHeight / 2);
  lookAt(0.5, 0.5);

  for (const button of canvas.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => {
      const x = (viewport.scrollLeft + viewport.clientWidth / 2) / viewport.scrollWidth;
      const y = (viewport.scrollTop + viewport.clientHeight / 2) / viewport.scrollHeight;
      const width = svg.getBoundingClientRect().width * button.dataset.zoom;
      svg.style.width = `${Math.min(Math.max(width, 300), 4000)}px`;
      lookAt(x, y);
    });
  }

  // A finger pans by scrolling already.
  viewport.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType === "mouse" && buttons === 1) viewport.scrollBy(-movementX, -movementY);
  });

  const synapses = [...svg.querySelectorAll("[data-ends]")].map((line) => [line, line.dataset.ends.split(" ")]);
  function highlight(element) {
    const id = element?.closest("[data-neuron]")?.dataset.neuron;
    const near = new Set(synapses.flatMap(([, ends]) => (ends.includes(id) ? ends : [])));
    for (const [line, ends] of synapses) line.classList.toggle("dimmed", Boolean(id) && !ends.includes(id));
    for (const one of svg.querySelectorAll("[data-neuron]")) one.classList.toggle("dimmed", Boolean(id) && !near.has(one.dataset.neuron));
  }
  for (const name of ["pointerover", "focusin"]) viewport.addEventListener(name, ({ target }) => highlight(target));
  for (const name of ["pointerleave", "focusout"]) viewport.addEventListener(name, () => highlight(null));
}
