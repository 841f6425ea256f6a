"""The console's map in the `chromium` on the PATH, drawn without a GPU."""

import shutil
import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.service import Service, show

# Turns the wheel once a frame, in and out again, and gives the milliseconds between frames.
ZOOMING = """async (canvas) => {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const moments = [];
  for (let frame = 0; frame < 240; frame++) {
    const turn = { deltaY: frame % 120 < 60 ? -10 : 10, clientX: x + width / 2, clientY: y + height / 2 };
    canvas.dispatchEvent(new WheelEvent("wheel", turn));
    moments.push(await new Promise(requestAnimationFrame));
  }
  return moments.slice(1).map((moment, frame) => moment - moments[frame]);
}"""


def time_map(service: Service, model_id: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, started = browser.new_page(viewport={"width": 1440, "height": 900}), time.perf_counter()
        page.goto(f"{service.url}/#/models/{model_id}")
        (canvas := page.locator(".map canvas")).wait_for()
        seconds, frames = time.perf_counter() - started, np.array(canvas.evaluate(ZOOMING))
    figures = {"s to show": seconds, "frames/s while zooming": 1000 / frames.mean(), "slowest frame, ms": frames.max()}
    show("  the map in a browser", figures)
