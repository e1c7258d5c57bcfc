// A picture that the server makes of what the map shows now.

import { getBytes, type Query } from "../api";
import type { App } from "../app";
import type { Place, SketchPen } from "./sketch";

const MOST_PIXELS = 1280;

/** RGBA for each of so many pixels, from the server's bytes. */
type Colouring = (bytes: ArrayBuffer, pixels: number) => Uint8ClampedArray;

export class ViewPicture {
  private shown: { image: ImageBitmap; bounds: number[]; bytes: ArrayBuffer } | undefined;

  /** Each of its pixels is `coarseness` of the map's wide. */
  constructor(
    private readonly app: App,
    private readonly path: string,
    private readonly colouring: Colouring = (bytes, n) => new Uint8ClampedArray(bytes, 0, 4 * n),
    private readonly coarseness = 1,
  ) {}

  /** If it fails, nothing is shown. */
  async fetch(query: Query = {}): Promise<void> {
    const size = this.app.map.getSize() ?? [1, 1];
    const [west, , east, north] = this.app.map.getView().calculateExtent(size);
    const scale = Math.min(1 / this.coarseness, MOST_PIXELS / Math.max(...size));
    const [columns, rows] = size.map((side) => Math.max(1, Math.ceil(side * scale)));
    const bounds = [west, north - ((east - west) * rows) / columns, east, north];
    let next: typeof this.shown;
    try {
      const bytes = await getBytes(this.path, { ...query, bounds, columns, rows });
      const pixels = new ImageData(this.colouring(bytes, columns * rows), columns, rows);
      next = { image: await createImageBitmap(pixels), bounds, bytes };
    } finally {
      this.clear();
      this.shown = next;
    }
  }

  clear(): void {
    this.shown?.image.close();
    this.shown = undefined;
  }

  paint(pen: SketchPen): void {
    if (this.shown) pen.picture(this.shown.image, this.shown.bounds);
  }

  /** The server's bytes, how many pixels they have, and which of those holds a place. */
  pixelAt([x, y]: Place): { bytes: ArrayBuffer; pixels: number; index: number } | undefined {
    if (!this.shown) return undefined;
    const { image, bounds, bytes } = this.shown;
    const spacing = (bounds[2] - bounds[0]) / image.width;
    const [column, row] = [x - bounds[0], bounds[3] - y].map((each) => Math.floor(each / spacing));
    if (column < 0 || column >= image.width || row < 0 || row >= image.height) return undefined;
    return { bytes, pixels: image.width * image.height, index: row * image.width + column };
  }
}
