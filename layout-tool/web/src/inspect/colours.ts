// Colours that the map, the 3D view and their legends share.

import { el, swatch } from "../dom";
import { metres } from "../format";

export type Rgb = readonly [number, number, number];

const FINE_TO_COARSE: readonly Rgb[] = [
  [200, 20, 110],
  [240, 90, 30],
  [225, 175, 10],
  [10, 165, 150],
  [30, 110, 230],
  [70, 40, 150],
];

export function mix(a: Rgb, b: Rgb, t: number): Rgb {
  return [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t, a[2] + (b[2] - a[2]) * t];
}

/** The colour at `t`, from 0 to 1, of a ramp through evenly spaced stops. */
export function ramp(stops: readonly Rgb[], t: number): Rgb {
  const place = Math.min(Math.max(t, 0), 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[below], stops[below + 1], place - below);
}

export function css(colour: Rgb, opacity = 1): string {
  return `rgb(${colour.map(Math.round).join(" ")} / ${opacity})`;
}

/** A colour for each of these spacings, from the finest, as `underfoot export` has them. */
export function spacingColours(spacings: Iterable<number>): Map<number, Rgb> {
  const sorted = [...new Set(spacings)].sort((a, b) => a - b);
  const last = sorted.length - 1;
  return new Map(sorted.map((each, k) => [each, ramp(FINE_TO_COARSE, last ? k / last : 0.8)]));
}

export function spacingLegend(colours: ReadonlyMap<number, Rgb>): HTMLElement {
  const entries = [...colours].map(([each, rgb]) => el("span", {}, swatch(css(rgb)), metres(each)));
  return el("div", { className: "keys" }, ...entries);
}
