// A map layer that is drawn by hand, and slides with the map until it must be drawn again.

import type { FrameState } from "ol/Map";
import Layer from "ol/layer/Layer";

import type { Bounds } from "./app";
import { el } from "./dom";

/** A canvas, and where on it the map's coordinates lie. */
export class Pen {
  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly extent: Bounds,
    /** Metres to a pixel. */
    readonly resolution: number,
  ) {}

  x(x: number): number {
    return (x - this.extent[0]) / this.resolution;
  }

  y(y: number): number {
    return (this.extent[3] - y) / this.resolution;
  }

  /** Left, top, width and height, through the middles of pixels, and cut near the canvas. */
  rect(box: Bounds): Bounds {
    const [width, height] = [this.x(this.extent[2]), this.y(this.extent[1])];
    const near = (at: number, most: number): number =>
      Math.floor(Math.max(-20, Math.min(most + 20, at))) + 0.5;
    const [left, top] = [near(this.x(box[0]), width), near(this.y(box[3]), height)];
    return [left, top, near(this.x(box[2]), width) - left, near(this.y(box[1]), height) - top];
  }

  trace(points: readonly (readonly number[])[], closed = false): void {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(this.x(x), this.y(y));
    if (closed) this.context.closePath();
  }

  /** Text with a halo, from its top left corner in pixels. */
  label(text: string, left: number, top: number, colour = "#1e2629"): void {
    const { context } = this;
    context.save();
    context.setLineDash([]);
    Object.assign(context, { font: "600 11px system-ui, sans-serif", textBaseline: "top" });
    Object.assign(context, { lineJoin: "round", lineWidth: 3, strokeStyle: "#ffffffd9" });
    context.strokeText(text, left, top);
    context.fillStyle = colour;
    context.fillText(text, left, top);
    context.restore();
  }
}

/** Pixels beyond each side of the view. */
const MARGIN = 256;
/** A drawing that takes longer is stretched while the map zooms. */
const QUICK_MILLISECONDS = 5;

export class CanvasLayer extends Layer {
  private readonly canvas = el("canvas", { className: "overlay" });
  private pen: Pen | undefined;
  private slow = false;

  /** `draw` returns false if it drew nothing. */
  constructor(
    zIndex: number,
    private readonly draw: (pen: Pen) => boolean,
  ) {
    super({ zIndex });
  }

  redraw(): void {
    this.pen = undefined;
    this.changed();
  }

  override render(frame: FrameState | null): HTMLElement | null {
    if (!frame?.extent) return null;
    const [west, south, east, north] = frame.extent;
    const { resolution } = frame.viewState;
    const moving = frame.viewHints.some((count) => count > 0);
    const serves = ({ extent, resolution: own }: Pen): boolean => {
      const covers =
        extent[0] <= west && extent[1] <= south && extent[2] >= east && extent[3] >= north;
      return own === resolution ? covers : moving && this.slow;
    };
    const pen = this.pen && serves(this.pen) ? this.pen : this.paint(frame, frame.extent);
    const left = Math.round((pen.extent[0] - west) / resolution);
    const top = Math.round((north - pen.extent[3]) / resolution);
    const scale = pen.resolution / resolution / frame.pixelRatio;
    this.canvas.style.transform = `translate(${left}px, ${top}px) scale(${scale})`;
    return this.canvas;
  }

  private paint({ size, pixelRatio, viewState }: FrameState, view: number[]): Pen {
    const started = performance.now();
    const margin = MARGIN * viewState.resolution;
    const extent: Bounds = [view[0] - margin, view[1] - margin, view[2] + margin, view[3] + margin];
    this.canvas.width = Math.ceil((size[0] + 2 * MARGIN) * pixelRatio);
    this.canvas.height = Math.ceil((size[1] + 2 * MARGIN) * pixelRatio);
    const context = this.canvas.getContext("2d") as CanvasRenderingContext2D;
    context.scale(pixelRatio, pixelRatio);
    this.pen = new Pen(context, extent, viewState.resolution);
    this.canvas.hidden = !this.draw(this.pen);
    this.slow = performance.now() - started > QUICK_MILLISECONDS;
    return this.pen;
  }
}
