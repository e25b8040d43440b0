// The map of words. It stays within its own <figure>, so a page may hold several.
((figure) => {
  const { words, points, colours, neighbours } = JSON.parse(
    figure.querySelector('script[type="application/json"]').textContent,
  );
  const [canvas, search, status] = ["canvas", "input", "output"].map((tag) => figure.querySelector(tag));
  const pen = canvas.getContext("2d");
  const FONT = "13px system-ui, sans-serif", LINE = 15, MARGIN = 40, MOST_ZOOM = 80, FOUND_ZOOM = 6;
  const KEY_PIXELS = 60, OFFERS = 8, night = matchMedia("(prefers-color-scheme: dark)");
  const ink = (word) => (night.matches ? `color-mix(in srgb, ${colours[word]} 50%, white)` : colours[word]);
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
        pen.fillStyle = ink(word);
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
      pen.fillStyle = marked.includes(word) ? "#000" : ink(word);
      pen.fillText(words[word], x, y);
    }
    if (canvas.matches(":focus-visible")) {
      pen.strokeStyle = "#888";
      pen.strokeRect(width / 2 - 30, height / 2 - LINE, 60, 2 * LINE);
    }
    // A finger on the whole map scrolls the page.
    canvas.style.touchAction = zoom === 1 ? "auto" : "none";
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
      status.append(`Of the map's words, these have the vectors most like that of “${words[word]}”:`, ...neighbours[word].map(link));
      if (travel) [centre, zoom] = [points[word], Math.max(zoom, FOUND_ZOOM)];
    }
    draw();
  }

  function link(word) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: words[word] });
    button.addEventListener("click", () => {
      choose(word, true);
      status.querySelector("button").focus({ preventScroll: true });
    });
    return button;
  }

  search.addEventListener("input", () => {
    const typed = search.value.trim(), plain = fold(typed);
    choose(words.includes(typed) ? words.indexOf(typed) : folded.indexOf(plain), true);
    if (!typed || chosen >= 0) return;
    const longer = [...words.keys()].filter((word) => folded[word].startsWith(plain)).slice(0, OFFERS);
    status.append(`“${typed}” is not on this map.${longer.length ? " These begin so:" : ""}`, ...longer.map(link));
  });
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => zoomBy(Number(button.dataset.zoom)));
  }
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the page scrolls; a pinch comes with Ctrl
    event.preventDefault();
    const [width, height] = size(), pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    zoomBy(Math.exp(-pixels / 400), event.offsetX - width / 2, event.offsetY - height / 2);
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const factor = { "+": 1.6, "=": 1.6, "-": 0.625, 0: 0 }[event.key];
    const [width, height] = size(), away = ({ x, y }) => Math.hypot(x - width / 2, y - height / 2);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (step) centre = centre.map((value, axis) => value + (step[axis] * KEY_PIXELS) / scale()[axis]);
    else if (factor !== undefined) zoomBy(factor);
    else if (event.key === "Enter") choose(labels.toSorted((a, b) => away(a) - away(b))[0]?.word ?? -1, false);
    else return;
    event.preventDefault();
    draw();
  });
  for (const event of ["focus", "blur"]) canvas.addEventListener(event, draw);
  night.addEventListener("change", draw);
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
