// The map of words. It stays within its own <figure>, so a page may hold several.
((figure) => {
  const { words, points, colours, neighbours } = JSON.parse(
    figure.querySelector('script[type="application/json"]').textContent,
  );
  const [canvas, search, status] = ["canvas", "input", "output"].map((tag) => figure.querySelector(tag));
  const pen = canvas.getContext("2d");
  const FONT = "13px system-ui, sans-serif", LINE = 15, MARGIN = 40, MOST_ZOOM = 80, FOUND_ZOOM = 6;
  const fold = (word) => word.normalize("NFC").toLowerCase();
  const folded = words.map(fold);
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  pen.font = FONT;
  const widths = words.map((word) => pen.measureText(word).width + 6);

  // `centre` is the point of the unit square that lies in the middle of the canvas.
  let centre = [0.5, 0.5], zoom = 1, chosen = -1, labels = [], grip = null;
  const size = () => [canvas.clientWidth, canvas.clientHeight];
  const scale = () => size().map((pixels) => (pixels - 2 * MARGIN) * zoom);

  // Labels are placed from the commonest word down, a line off if need be, or else left as dots.
  function draw() {
    const [width, height] = size(), [across, down] = scale();
    centre = centre.map((value) => clamp(value, 0, 1));
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.globalAlpha = 0.25;
    const marked = chosen < 0 ? [] : [chosen, ...neighbours[chosen]];
    labels = [];
    for (const word of new Set([...marked, ...words.keys()])) {
      const x = width / 2 + (points[word][0] - centre[0]) * across;
      const y = height / 2 + (points[word][1] - centre[1]) * down;
      if (x < 0 || x > width || y < 0 || y > height) continue;
      const free = (at) => !labels.some((label) => covers(label, x, at, widths[word], LINE));
      const at = [y, y + LINE + 1, y - LINE - 1].find(free);
      if (at !== undefined) labels.push({ word, x, y: at });
      else {
        pen.fillStyle = colours[word];
        pen.fillRect(x - 1, y - 1, 2, 2);
      }
    }
    pen.globalAlpha = 1;
    pen.font = FONT;
    for (const { word, x, y } of labels) {
      if (marked.includes(word)) {
        pen.fillStyle = word === chosen ? "#ffd84d" : "#fff3c4";
        pen.fillRect(x - widths[word] / 2, y - LINE / 2, widths[word], LINE);
      }
      pen.fillStyle = word === chosen ? "#000" : colours[word];
      pen.fillText(words[word], x, y);
    }
  }

  function covers(label, x, y, width = 0, height = 0) {
    return 2 * Math.abs(label.y - y) < LINE + height && 2 * Math.abs(label.x - x) < widths[label.word] + width;
  }

  // The point under (x, y), in pixels from the middle, stays where it is.
  function zoomBy(factor, x = 0, y = 0) {
    const before = scale();
    zoom = clamp(zoom * factor, 1, MOST_ZOOM);
    const after = scale();
    centre = [x, y].map((pixels, axis) => (zoom === 1 ? 0.5 : centre[axis] + pixels / before[axis] - pixels / after[axis]));
    draw();
  }

  function choose(word, travel) {
    chosen = word;
    status.replaceChildren();
    if (word >= 0) {
      status.append(`Nearest to “${words[word]}” on this map:`, ...neighbours[word].map(link));
      if (travel) [centre, zoom] = [points[word], Math.max(zoom, FOUND_ZOOM)];
    }
    draw();
  }

  function link(word) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: words[word] });
    button.addEventListener("click", () => choose(word, true));
    return button;
  }

  search.addEventListener("input", () => {
    const typed = search.value.trim(), plain = fold(typed);
    const matches = [words.indexOf(typed), folded.indexOf(plain), folded.findIndex((word) => word.startsWith(plain))];
    choose(typed ? (matches.find((word) => word >= 0) ?? -1) : -1, true);
    if (typed && chosen < 0) status.textContent = `“${typed}” is not on this map.`;
  });
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomBy(Number(button.dataset.zoom)));
  }
  canvas.addEventListener("wheel", (event) => {
    if (zoom === 1 && event.deltaY > 0) return; // let the page scroll on
    event.preventDefault();
    const [width, height] = size(), pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoomBy(Math.exp(-pixels / 400), event.offsetX - width / 2, event.offsetY - height / 2);
  }, { passive: false });
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    grip = { at: [event.offsetX, event.offsetY], centre };
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!grip || !event.buttons) return;
    centre = [event.offsetX, event.offsetY].map((at, axis) => grip.centre[axis] - (at - grip.at[axis]) / scale()[axis]);
    draw();
  });
  canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
    if (grip && Math.hypot(x - grip.at[0], y - grip.at[1]) > 4) return; // the end of a drag
    choose(labels.find((label) => covers(label, x, y))?.word ?? -1, false);
  });
  new ResizeObserver(draw).observe(canvas);
})(document.currentScript.closest("figure"));
