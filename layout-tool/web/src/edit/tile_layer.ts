// A map layer of tiles that the server computes.

import TileLayer from "ol/layer/Tile";
import ImageTile from "ol/source/ImageTile";
import TileGrid from "ol/tilegrid/TileGrid";

import { type Query, getBytes } from "../api";
import { type Bounds, projection } from "../app";

const TILE_PIXELS = 256;
/** On a dense screen a tile covers less, so that it stays sharp. */
const DENSITY = devicePixelRatio > 1.5 ? 2 : 1;
const RESOLUTIONS = Array.from({ length: 28 }, (_, z) => 2 ** (13 - z));

/** Metres between the pixels of the tiles that a view shows. */
export function tileSpacing(resolution: number): number {
  return 2 ** Math.round(Math.log2(resolution)) / DENSITY;
}

export interface Tiles {
  path: string;
  query(spacing: number): Query;
  /** Red, green, blue and alpha for each pixel. */
  pixels(bytes: ArrayBuffer): Uint8ClampedArray;
  smooth: boolean;
}

class Source extends ImageTile {
  private reloads = 0;

  constructor(tiles: Tiles) {
    super({
      projection,
      wrapX: false,
      transition: 0,
      interpolate: tiles.smooth,
      zDirection: (value, coarser, finer) => value - Math.sqrt(coarser * finer),
      tileGrid: new TileGrid({
        origin: [0, 0],
        resolutions: RESOLUTIONS,
        tileSize: TILE_PIXELS / DENSITY,
      }),
      loader: async (z, column, row) => {
        const spacing = RESOLUTIONS[z] / DENSITY;
        const [x, y] = [column * TILE_PIXELS * spacing, -row * TILE_PIXELS * spacing];
        const bytes = await getBytes(tiles.path, { x, y, spacing, ...tiles.query(spacing) });
        return createImageBitmap(new ImageData(tiles.pixels(bytes), TILE_PIXELS));
      },
    });
  }

  /** The old tiles stay until the new ones have come. */
  reload(): void {
    this.setKey(String(++this.reloads));
  }
}

export class ServerTiles extends TileLayer<Source> {
  constructor(zIndex: number, tiles: Tiles) {
    super({ zIndex, visible: false, className: `tiles-${zIndex}`, source: new Source(tiles) });
  }

  /** Asks for the tiles anew; with no bounds, hides them. */
  show(bounds: Bounds | undefined): void {
    this.setVisible(bounds !== undefined);
    this.setExtent(bounds);
    this.getSource()?.reload();
  }
}
