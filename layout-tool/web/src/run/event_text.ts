// An event in words, and where it lies.

import { boundingExtent } from "ol/extent";

import { metres, rounded } from "../format";
import type { Place } from "../inspect/sketch";
import type { RunEvent } from "./run_link";

export function placesOf(line: readonly number[]): Place[] {
  return line.flatMap((x, k) => (k % 2 === 0 ? [[x, line[k + 1]]] : []));
}

/** Undefined for an event that has no place. */
export function extentOf({ at, line, bounds, radius, width }: RunEvent): number[] | undefined {
  const numbers = at ?? line ?? bounds;
  if (!numbers) return undefined;
  const [xmin, ymin, xmax, ymax] = boundingExtent(placesOf(numbers).map((place) => [...place]));
  const reach = radius ?? (width ?? 0) / 2;
  return [xmin - reach, ymin - reach, xmax + reach, ymax + reach];
}

export function describe(event: RunEvent): string {
  const { kind, id, level, stage, radius, material, friction, wetness, crest } = event;
  const { depth, height, width } = event;
  const details = [
    stage !== undefined && `stage ${metres(stage)}`,
    level !== undefined && `level ${level.toFixed(2)} m`,
    material,
    friction !== undefined && `friction ${rounded(friction)}`,
    radius !== undefined && `${kind === "fire" ? "within" : "radius"} ${metres(radius)}`,
    wetness !== undefined && `wetness ${rounded(wetness)}`,
    crest !== undefined && `crest ${crest.toFixed(2)} m`,
    depth !== undefined && `${metres(depth)} deep`,
    height !== undefined && `${metres(height)} high`,
    width !== undefined && `${metres(width)} wide`,
  ].filter(Boolean);
  const title = `${kind[0].toUpperCase()}${kind.slice(1)}${id ? ` “${id}”` : ""}`;
  return details.length > 0 ? `${title}: ${details.join(", ")}` : title;
}

/** "" for an event that has no place. */
export function describePlace({ at, line, bounds }: RunEvent): string {
  const places = placesOf(at ?? line ?? bounds ?? []).map((place) =>
    place.map((value) => Number(value.toFixed(1))).join(", "),
  );
  if (places.length < 2) return places.length === 0 ? "" : `at ${places[0]}`;
  return `from ${places[0]} to ${places.at(-1)}`;
}
