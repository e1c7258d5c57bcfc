// Finds where a mesh or a road should go when it is added, or changes its size.

import { get } from "../api";
import type { Bounds } from "../app";
import type { Height } from "./base_map";
import { type Input, type Place, placeOf, withKeys } from "./document";
import type { Editor } from "./editor";
import { type Footprint, footprintsOf } from "./footprints";
import { type Point, around, centreOf, contains, overlap, placeAt, placed } from "./geometry";
import type { Sources } from "./sources";

/** In metres. A mesh whose middle is further from its origin may be in a map's coordinates. */
const FAR_FROM_ORIGIN = 1e4;

/** Of the sources before the one at `before`. */
async function groundAt([x, y]: Point, before: number): Promise<number> {
  const found = await get<Height | null>("api/height", { x, y, before });
  return Number(found?.z.toFixed(3) ?? 0);
}

/** Whether its z counts from the ground under it, and not from the datum. */
function liesOnGround(source: Input): boolean {
  return ["drape", "follow"].includes(String(source.combine ?? (source.course && "drape")));
}

/** Sets `combine`. If that changes what its z counts from, the source is set on the ground anew. */
export async function recombine(
  editor: Editor,
  sources: Sources,
  id: number,
  keys: object,
): Promise<void> {
  const all = editor.layout.value.source;
  const index = all.findIndex((source) => source.id === id);
  const [old, next] = [all[index], { ...all[index], ...keys }];
  if (old.place && liesOnGround(old) !== liesOnGround(next)) {
    const footprint = footprintsOf(editor, sources).find(({ source }) => source.id === id);
    // This is 0, or for `grade` none, which lets it choose.
    let { z } = placeOf({ ...next, place: undefined });
    if (z === 0 && !liesOnGround(next) && footprint) z = await groundAt(footprint.centre, index);
    keys = { ...keys, place: { ...old.place, z } };
  }
  editor.change(withKeys(editor.layout.value, "source", id, keys));
}

/** Puts the source's own z = 0 at the height of the ground under its middle. */
export async function setOnGround(editor: Editor, footprint: Footprint): Promise<void> {
  const { source, place, centre } = footprint;
  const before = editor.layout.value.source.indexOf(source);
  const z = liesOnGround(source) ? 0 : await groundAt(centre, before);
  editor.change(withKeys(editor.layout.value, "source", source.id, { place: { ...place, z } }));
}

/** `input` with its middle at `target`, unless its own coordinates lie on the map. */
export async function setDown(
  editor: Editor,
  sources: Sources,
  input: Input,
  target: Point,
): Promise<Input> {
  const ground = sources.scene.value;
  if (!ground) return input;
  const kind = editor.kinds.get(input.id);
  const extentOf = async (source: Input): Promise<Bounds | undefined> =>
    (await sources.extentOf([...editor.layout.value.source, source]))?.own_bounds;
  let own = await extentOf(input);
  if (own && overlap(own, ground.bounds)) {
    if (kind === "network" || Math.hypot(...centreOf(own)) > FAR_FROM_ORIGIN) return input;
  }
  const [x, y] = target;
  let place: Place = { ...placeOf(input), x, y };
  if (kind === "mesh") place = { ...place, z: await groundAt(target, ground.sources.length) };
  // A place far from the origin overrides a network's georeference, and so changes its extent.
  if (own && kind === "network") own = await extentOf({ ...input, place });
  if (own) place = placeAt(place, centreOf(own), target);
  editor.placedByEye.add(input.id);
  return { ...input, place, ...(kind === "road" && { combine: "follow" }) };
}

/**
 * Sets keys that scale or turn a source about its own origin, as `units` does. Its middle stays
 * where it is if it was placed by eye, or if it would otherwise leave the ground.
 */
export async function reshape(
  editor: Editor,
  sources: Sources,
  id: number,
  keys: object,
): Promise<void> {
  const all = editor.layout.value.source;
  const index = all.findIndex((source) => source.id === id);
  const [earlier, source] = [all.slice(0, index), all[index]];
  const { place } = source;
  const middleOf = async (input: Input): Promise<Point | undefined> => {
    const extent = await sources.extentOf([...earlier, input]);
    return extent && centreOf(extent.own_bounds);
  };
  if (place && earlier.length > 0) {
    // One that could not be opened was set down by its origin.
    const target = placed((await middleOf(source)) ?? [0, 0], place);
    const middle = await middleOf({ ...source, ...keys });
    const ground = around(
      footprintsOf(editor, sources)
        .filter((each) => earlier.includes(each.source))
        .flatMap(({ corners }) => corners),
    );
    const leaves = middle && contains(ground, target) && !contains(ground, placed(middle, place));
    if (middle && (leaves || editor.placedByEye.has(id))) {
      keys = { ...keys, place: placeAt(place, middle, target) };
    }
  }
  editor.change(withKeys(editor.layout.value, "source", id, keys));
}
