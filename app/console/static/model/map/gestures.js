// Turns the mouse, touch and keyboard into moves of the viewport.

export const ZOOM_STEP = 1.5;
const PAN_STEP = 60;
const CLICK_SLACK = 4;
const WHEEL_RATE = 0.002;
const KEYS = {
  ArrowLeft: (viewport) => viewport.pan(PAN_STEP, 0),
  ArrowRight: (viewport) => viewport.pan(-PAN_STEP, 0),
  ArrowUp: (viewport) => viewport.pan(0, PAN_STEP),
  ArrowDown: (viewport) => viewport.pan(0, -PAN_STEP),
  "+": (viewport) => viewport.zoomBy(ZOOM_STEP),
  "=": (viewport) => viewport.zoomBy(ZOOM_STEP),
  "-": (viewport) => viewport.zoomBy(1 / ZOOM_STEP),
  0: (viewport) => viewport.reset(),
};

/** `hover` and `click` are given the pointer's place on the canvas. */
export function listen(canvas, viewport, { moved, hover, click }) {
  let drag = null;

  canvas.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, y: event.offsetY, travelled: 0 };
  });

  canvas.addEventListener("pointermove", ({ isPrimary, offsetX: x, offsetY: y }) => {
    if (!isPrimary) return;
    if (!drag) return hover(x, y);
    viewport.pan(x - drag.x, y - drag.y);
    drag = { x, y, travelled: drag.travelled + Math.hypot(x - drag.x, y - drag.y) };
    moved();
  });

  canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
    if (drag?.travelled < CLICK_SLACK) click(offsetX, offsetY);
  });

  canvas.addEventListener("lostpointercapture", () => (drag = null));

  canvas.addEventListener(
    "wheel",
    (event) => {
      if (viewport.zoom === 1 && event.deltaY > 0) return; // With nothing left to zoom out of, the page scrolls.
      event.preventDefault();
      viewport.zoomBy(Math.exp(-event.deltaY * WHEEL_RATE), event.offsetX, event.offsetY);
      moved();
    },
    { passive: false },
  );

  canvas.addEventListener("keydown", (event) => {
    if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key](viewport);
    moved();
  });
}
