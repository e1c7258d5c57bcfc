// The scanner's errors as colours on the map.

import type { Bounds } from "../app";
import { el } from "../dom";
import { metres } from "../format";
import { ServerTiles } from "./tile_layer";

/** Red, green, blue and alpha, at a quarter of the tolerance and at each doubling from there. */
const STOPS = [
  [255, 245, 170, 0],
  [255, 235, 130, 90],
  [254, 190, 70, 170],
  [245, 120, 40, 195],
  [210, 40, 45, 205],
  [130, 10, 80, 215],
];
const STOP_OF_TOLERANCE = 2;

function css([r, g, b, a]: number[]): string {
  return `rgb(${r} ${g} ${b} / ${a / 255})`;
}

function colours(errors: Float32Array, tolerance: number): Uint8ClampedArray {
  const pixels = new Uint8ClampedArray(4 * errors.length);
  errors.forEach((error, k) => {
    const place = Math.min(Math.log2(error / tolerance) + STOP_OF_TOLERANCE, STOPS.length - 1.001);
    if (!(place > 0)) return;
    const [low, high, share] = [STOPS[Math.floor(place)], STOPS[Math.ceil(place)], place % 1];
    for (let c = 0; c < 4; c++) pixels[4 * k + c] = low[c] + (high[c] - low[c]) * share;
  });
  return pixels;
}

export class HeatMap {
  private of = "";
  private tolerance = 1;
  readonly layer = new ServerTiles(4, {
    path: "api/heat",
    query: () => ({ of: this.of }),
    pixels: (bytes) => colours(new Float32Array(bytes), this.tolerance),
    smooth: false,
  });

  /** `of` is "layout", "advice", a spacing, or "" for no map. */
  show(of: string, tolerance: number, bounds: Bounds | undefined): void {
    [this.of, this.tolerance] = [of, tolerance];
    this.layer.show(of ? bounds : undefined);
  }

  static legend(tolerance: number): HTMLElement {
    const bar = el("div", { className: "ramp" });
    const stops = STOPS.map(css);
    bar.style.background = `linear-gradient(to right, ${stops.join(", ")})`;
    const labels = STOPS.map((_, k) => {
      const text = metres(tolerance * 2 ** (k - STOP_OF_TOLERANCE));
      return el(k === STOP_OF_TOLERANCE ? "b" : "span", {}, text);
    });
    return el("div", {}, bar, el("div", { className: "ticks" }, ...labels));
  }
}
