"""The playground in a browser: from a key to the suggestions on the screen."""

import json
import subprocess
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.support.harness import NEXTWORD, Figure, benchmark, main, program, scratch

TYPED = "The history of the region began in the early years of the century, when many people left"
# Resolves, for each model, with the milliseconds from the next key to the frame after its answer.
WATCH = """() => {
  let pressed;
  document.addEventListener("keydown", (key) => (pressed = key.timeStamp), { once: true });
  window.waits = Promise.all([...document.querySelectorAll("#predict .card")].map((card) =>
    new Promise((done) => new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - pressed));
    }).observe(card, { childList: true, subtree: true }))));
}"""


@benchmark
def key_to_screen() -> Iterator[Figure]:
    """Serves the project that `benchmarks.pipeline` has run."""
    command = [*NEXTWORD, "serve", "--port", "0", "--json"]
    with (
        subprocess.Popen(command, cwd=scratch() / "clone", stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
            page.goto(json.loads(server.stdout.readline())["address"], wait_until="networkidle")
            page.focus("#predict textarea")
            waits = []
            for key in TYPED:
                page.evaluate(WATCH)
                page.keyboard.type(key)
                waits.append(page.evaluate("window.waits"))
        finally:
            server.terminate()
    first, last = (np.percentile(pick(waits, axis=1), 95) for pick in (np.min, np.max))
    yield Figure(
        "From a key to suggestions on the playground's page",
        f"{first:.0f} ms for the first model; {last:.0f} ms for all {len(waits[0])}",
        f"the default models; Chromium on the same cores; 95th percentile of {len(TYPED)} keys",
        "100 ms",
        bool(last <= 100),
    )


if __name__ == "__main__":
    main()
