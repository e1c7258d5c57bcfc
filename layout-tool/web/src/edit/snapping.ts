// Draws a coordinate to the edge of a zone or source nearby, or else to the lattice.

import type { Bounds } from "../app";
import { type Lattice, roundNumber, tidy } from "./geometry";

const REACH_PIXELS = 6;

export class Snapper {
  /** `boxes` are those whose edges attract. */
  constructor(
    private readonly boxes: readonly Bounds[],
    private readonly lattice: Lattice | undefined,
    private readonly resolution: number,
  ) {}

  /** How far to shift `values`, which lie on one axis, so that one of them snaps. */
  shift(values: readonly number[], axis: number, spacing: number): number {
    let best = REACH_PIXELS * this.resolution;
    let found = false;
    for (const box of this.boxes) {
      for (const value of values) {
        for (let side = axis; side < 4; side += 2) {
          if (Math.abs(box[side] - value) >= Math.abs(best)) continue;
          [best, found] = [box[side] - value, true];
        }
      }
    }
    if (found) return best;
    const step = roundNumber(this.resolution / 2);
    const [first] = values;
    return (this.lattice?.nearest(first, axis, spacing) ?? Math.round(first / step) * step) - first;
  }

  snap(value: number, axis: number, spacing: number): number {
    return tidy(value + this.shift([value], axis, spacing));
  }
}
