// A layout as the page holds it. It is never changed in place, so old ones serve for undo.

import type { Bounds } from "../app";

/** A table of one of the layout's lists. Its id ties it to its text, and so to its comments. */
export interface Item {
  readonly id: number;
  readonly [key: string]: unknown;
}

export interface Zone extends Item {
  readonly name?: string;
  readonly bounds: Bounds;
  readonly spacing: number;
}

export interface Place {
  x: number;
  y: number;
  /** Without it, a graded source gets the height that balances cut and fill. */
  z?: number;
  yaw_deg: number;
}

export interface Input extends Item {
  readonly path?: string;
  readonly place?: Place;
}

export const INPUT_LISTS = ["source", "landcover", "river"] as const;
export type InputList = (typeof INPUT_LISTS)[number];

export interface Layout extends Record<InputList, readonly Input[]> {
  readonly zone: readonly Zone[];
  readonly [key: string]: unknown;
}

/** The name of every zone that the scanner advises. */
export const SCANNED = "scanned";
export const EMPTY_LAYOUT: Layout = { source: [], landcover: [], river: [], zone: [] };
export const UNPLACED: Place = { x: 0, y: 0, z: 0, yaw_deg: 0 };

/** Moving a source that has no place must not fix a height that `grade` would have chosen. */
export function placeOf(input: Input | undefined): Place {
  const usual = /\.xodr/i.test(input?.path ?? "") ? "grade" : "";
  const isGraded = (input?.combine ?? usual) === "grade";
  return input?.place ?? (isGraded ? { x: 0, y: 0, yaw_deg: 0 } : UNPLACED);
}

/** A pattern keeps its folders, since "*.laz" alone tells no survey from another. */
export function nameOfInput({ path, course }: Input): string {
  return path?.includes("*") ? path : (path?.split(/[/\\]/).at(-1) ?? String(course));
}

export function nameOfZone(zone: Zone): string {
  return zone.name ?? "(unnamed)";
}

/** A copy with some keys set. A key that is set to undefined is left out when it is sent. */
export function withKeys(
  layout: Layout,
  list: InputList | "zone",
  id: number,
  keys: object,
): Layout {
  const items = layout[list].map((item) => (item.id === id ? { ...item, ...keys } : item));
  return { ...layout, [list]: items };
}

/** Equal for two layouts that differ in their zones alone. */
export function keysOf(layout: Layout): string {
  return JSON.stringify({ ...layout, zone: undefined });
}
