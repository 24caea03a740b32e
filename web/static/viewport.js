// The part of a map that is in view: dragging, pinching, the wheel, and following the play.
"use strict";

const READABLE_SCALE = 1.25; // pixels for one of the map's, at which its counters can be read
const LARGEST_SCALE = 5;
const DRAG_PIXELS = 6;
const MARGIN = 60; // of the map, round whatever is being followed

class Viewport {
  constructor(element, { width, height }) {
    Object.assign(this, { element, width, height, x: width / 2, y: height / 2, scale: 0 });
    this.pointers = new Map();
    this.travel = 0;
    const onWheel = (event) => {
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1 / 1.15 : 1.15, event);
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    element.onpointerdown = (event) => {
      if (!this.pointers.size) this.travel = 0;
      this.pointers.set(event.pointerId, event);
    };
    addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.look(this.x, this.y, this.scale)).observe(element);
  }

  get dragged() {
    return this.travel > DRAG_PIXELS;
  }

  get pane() {
    return this.element.getBoundingClientRect();
  }

  scaleFor(width, height) {
    return Math.min(this.pane.width / width, this.pane.height / height);
  }

  look(x, y, scale) {
    if (!this.pane.width || !this.pane.height) return;
    this.scale = clamp(scale, this.scaleFor(this.width, this.height), LARGEST_SCALE);
    const [wide, high] = [this.pane.width / this.scale, this.pane.height / this.scale];
    const inside = (at, size, full) =>
      size < full ? clamp(at, size / 2, full - size / 2) : full / 2;
    [this.x, this.y] = [inside(x, wide, this.width), inside(y, high, this.height)];
    this.element.setAttribute(
      "viewBox",
      [this.x - wide / 2, this.y - high / 2, wide, high].join(" "),
    );
  }

  lookAt([left, top, width, height]) {
    this.look(left + width / 2, top + height / 2, this.scaleFor(width, height));
  }

  // What lies under `point`, on the screen, stays there.
  zoom(factor, point) {
    const { left, top, width, height } = this.pane;
    const across = point ? point.clientX - left - width / 2 : 0;
    const down = point ? point.clientY - top - height / 2 : 0;
    const scale = Math.min(this.scale * factor, LARGEST_SCALE);
    const shift = 1 / this.scale - 1 / scale;
    this.look(this.x + across * shift, this.y + down * shift, scale);
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.pointers.values()].find((pointer) => pointer !== last);
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.pointers.set(event.pointerId, event);
    this.travel += apart(event, last);
    if (!this.dragged) return;
    const pace = this.scale * this.pointers.size;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    this.look(this.x - across / pace, this.y - down / pace, this.scale);
    if (!other) return;
    const middle = (axis) => (event[axis] + other[axis]) / 2;
    const between = { clientX: middle("clientX"), clientY: middle("clientY") };
    this.zoom(apart(event, other) / (apart(last, other) || 1), between);
  }

  // Bring points into view, as near to a readable size as they allow, unless they are so already.
  reveal(points) {
    if (!points.length) return;
    const span = (axis) => {
      const values = points.map((point) => point[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      return [(least + most) / 2, most - least + 2 * MARGIN];
    };
    const [[x, wide], [y, high]] = [span(0), span(1)];
    const scale = Math.min(this.scaleFor(wide, high), Math.max(this.scale, READABLE_SCALE));
    const fits = (offset, size, room) =>
      (2 * Math.abs(offset) + size - MARGIN) * this.scale <= room;
    const seen =
      fits(x - this.x, wide, this.pane.width) && fits(y - this.y, high, this.pane.height);
    if (!seen || this.scale < 0.8 * scale) this.look(x, y, scale);
  }
}
