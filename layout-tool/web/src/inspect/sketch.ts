// Shapes for the map, in the database's coordinates.

import { CanvasLayer, Pen } from "../canvas_layer";
import { css, type Rgb } from "./colours";
import { TILING_STRIDE } from "./compiled";

/** x and y in metres, and perhaps z. */
export type Place = readonly number[];

export interface Ink {
  fill?: string;
  stroke?: string;
  width?: number;
  dashes?: number[];
}

/** Takes places in the database's coordinates, and widths in pixels. */
export class SketchPen extends Pen {
  box(bounds: ArrayLike<number>, ink: Ink): void {
    this.context.beginPath();
    this.traceBox(bounds, 0);
    this.apply(ink);
  }

  /** Rectangles in the colour of their spacing. `fill` and `stroke` are opacities. */
  tiling(
    boxes: Float64Array,
    colours: ReadonlyMap<number, Rgb>,
    fill: number,
    stroke: number,
  ): void {
    for (const [spacing, colour] of [...colours].reverse()) {
      this.context.beginPath();
      for (let k = 0; k < boxes.length; k += TILING_STRIDE) {
        if (boxes[k + 4] === spacing) this.traceBox(boxes, k);
      }
      this.apply({ fill: css(colour, fill), stroke: css(colour, stroke) });
    }
  }

  /** With a white casing, so that it shows on any ground. */
  line(places: readonly Place[], ink: Ink): void {
    this.trace(places);
    this.apply({ stroke: "rgb(255 255 255 / 0.85)", width: (ink.width ?? 1) + 2.5 });
    this.apply(ink);
  }

  /** A line with round ends and no casing. */
  band(places: readonly Place[], pixels: number, colour: string): void {
    this.trace(places);
    this.context.lineCap = "round";
    this.apply({ stroke: colour, width: pixels });
    this.context.lineCap = "butt";
  }

  /** Each is four numbers: its two ends. */
  segments(ends: Float64Array, ink: Ink): void {
    this.context.beginPath();
    for (let k = 0; k < ends.length; k += 4) {
      this.context.moveTo(this.x(ends[k]), this.y(ends[k + 1]));
      this.context.lineTo(this.x(ends[k + 2]), this.y(ends[k + 3]));
    }
    this.apply(ink);
  }

  disc(place: Place, pixels: number, ink: Ink): void {
    this.context.beginPath();
    this.context.arc(...this.pixel(place), pixels, 0, 2 * Math.PI);
    this.apply(ink);
  }

  /** A dot, with up to two letters in it. */
  pin(place: Place, colour: string, letters = ""): void {
    this.disc(place, letters ? 9 : 5, { fill: colour, stroke: "#fff", width: 2 });
    this.text(place, letters, "#fff");
  }

  text(place: Place, text: string, colour: string): void {
    Object.assign(this.context, { textAlign: "center", textBaseline: "middle", fillStyle: colour });
    this.context.font = "600 11px system-ui, sans-serif";
    this.context.fillText(text, ...this.pixel(place));
  }

  /** `heading` is counter-clockwise from east. */
  arrow(place: Place, heading: number, ink: Ink): void {
    this.context.save();
    this.context.translate(...this.pixel(place));
    this.context.rotate(-heading);
    this.context.beginPath();
    for (const [x, y] of [
      [11, 0],
      [-8, 7],
      [-4, 0],
      [-8, -7],
    ])
      this.context.lineTo(x, y);
    this.context.closePath();
    this.context.restore();
    this.apply(ink);
  }

  picture(image: CanvasImageSource, [xmin, ymin, xmax, ymax]: readonly number[]): void {
    const [width, height] = [(xmax - xmin) / this.resolution, (ymax - ymin) / this.resolution];
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(image, ...this.pixel([xmin, ymax]), width, height);
  }

  private pixel([x, y]: Place): [number, number] {
    return [this.x(x), this.y(y)];
  }

  /** Cut to the view, because a canvas misplaces what is millions of pixels away. */
  private traceBox(numbers: ArrayLike<number>, first: number): void {
    const margin = 4 * this.resolution;
    const xmin = Math.max(numbers[first], this.extent[0] - margin);
    const ymin = Math.max(numbers[first + 1], this.extent[1] - margin);
    const xmax = Math.min(numbers[first + 2], this.extent[2] + margin);
    const ymax = Math.min(numbers[first + 3], this.extent[3] + margin);
    if (xmin > xmax || ymin > ymax) return;
    const [width, height] = [(xmax - xmin) / this.resolution, (ymax - ymin) / this.resolution];
    this.context.rect(...this.pixel([xmin, ymax]), width, height);
  }

  private apply({ fill, stroke, width = 1, dashes = [] }: Ink): void {
    if (fill) {
      this.context.fillStyle = fill;
      this.context.fill();
    }
    if (!stroke) return;
    Object.assign(this.context, { strokeStyle: stroke, lineWidth: width, lineJoin: "round" });
    this.context.setLineDash(dashes);
    this.context.stroke();
  }
}

export function sketchLayer(zIndex: number, paint: (pen: SketchPen) => void): CanvasLayer {
  return new CanvasLayer(zIndex, ({ context, extent, resolution }) => {
    paint(new SketchPen(context, extent, resolution));
    return true;
  });
}
