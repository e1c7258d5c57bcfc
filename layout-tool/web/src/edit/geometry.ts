// Rectangles, placements, and the lattice that the compiler will use.

import type { Bounds } from "../app";
import type { Place, Zone } from "./document";

export type Point = [number, number];

export function area(box: Bounds): number {
  return (box[2] - box[0]) * (box[3] - box[1]);
}

export function contains(box: Bounds, [x, y]: Point): boolean {
  return x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3];
}

export function overlap(a: Bounds, b: Bounds): boolean {
  return a[0] < b[2] && a[2] > b[0] && a[1] < b[3] && a[3] > b[1];
}

export function widened(box: Bounds, margin: number): Bounds {
  return [box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin];
}

export function centreOf(box: Bounds): Point {
  return [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
}

export function cornersOf([west, south, east, north]: Bounds): Point[] {
  return [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
  ];
}

export function around(points: readonly Point[]): Bounds {
  const box: Bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [box[0], box[1]] = [Math.min(box[0], x), Math.min(box[1], y)];
    [box[2], box[3]] = [Math.max(box[2], x), Math.max(box[3], y)];
  }
  return box;
}

/** Without the noise of arithmetic. The compiler forgives far more than this takes away. */
export function tidy(metres: number): number {
  return Number(metres.toFixed(8));
}

export function shifted(box: Bounds, [dx, dy]: Point): Bounds {
  return [tidy(box[0] + dx), tidy(box[1] + dy), tidy(box[2] + dx), tidy(box[3] + dy)];
}

/** The first of 1, 2, 5, 10 and so on that is at least `least`. */
export function roundNumber(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  const factor = [1, 2, 5].find((each) => each * power >= least * (1 - 1e-9)) ?? 10;
  return Number((factor * power).toPrecision(1));
}

function turned([x, y]: Point, degrees: number): Point {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [cos * x - sin * y, sin * x + cos * y];
}

/** From a source's own coordinates to the map's. */
export function placed(point: Point, place: Place): Point {
  const [x, y] = turned(point, place.yaw_deg);
  return [x + place.x, y + place.y];
}

export function unplaced([x, y]: Point, place: Place): Point {
  return turned([x - place.x, y - place.y], -place.yaw_deg);
}

/** `place`, moved so that the source's point `own` lies at `target`, to a millimetre. */
export function placeAt(place: Place, own: Point, target: Point): Place {
  const [x, y] = turned(own, place.yaw_deg);
  return { ...place, x: Number((target[0] - x).toFixed(3)), y: Number((target[1] - y).toFixed(3)) };
}

export class Lattice {
  constructor(
    private readonly origin: Point,
    readonly base: number,
  ) {}

  /** A spacing is rounded down to the base spacing times a power of two. */
  levelOf(spacing: number): number {
    return Math.floor(Math.log2(spacing / this.base) + 1e-6);
  }

  spacingAt(level: number): number {
    return this.base * 2 ** level;
  }

  effective(spacing: number): number {
    return this.spacingAt(this.levelOf(spacing));
  }

  /** The nearest line of posts across x (axis 0) or y (axis 1). */
  nearest(value: number, axis: number, spacing: number): number {
    const step = this.effective(spacing);
    return tidy(this.origin[axis] + Math.round((value - this.origin[axis]) / step) * step);
  }

  /** The whole cells that the compiler grows a zone to. */
  grown({ bounds, spacing }: Pick<Zone, "bounds" | "spacing">): Bounds {
    const step = this.effective(spacing);
    return bounds.map((edge, k) => {
      const cells = (edge - this.origin[k % 2]) / step;
      const whole = k < 2 ? Math.floor(cells + 1e-6) : Math.ceil(cells - 1e-6);
      return this.origin[k % 2] + whole * step;
    }) as Bounds;
  }

  posts(zone: Pick<Zone, "bounds" | "spacing">): number {
    const [west, south, east, north] = this.grown(zone);
    const along = (length: number): number => Math.round(length / this.effective(zone.spacing)) + 1;
    return along(east - west) * along(north - south);
  }
}
