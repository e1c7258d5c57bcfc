// Finds where a mesh or a road should go when it is added, or changes its size.

import type { Bounds } from "../app";
import { type Input, type Place, placeOf, withKeys } from "./document";
import type { Editor } from "./editor";
import { footprintsOf } from "./footprints";
import { type Point, around, centreOf, contains, overlap, placeAt, placed } from "./geometry";
import type { Sources } from "./sources";

/** In metres. A mesh whose middle is further from its origin may be in a map's coordinates. */
const FAR_FROM_ORIGIN = 1e4;

/** Whether its z counts from the ground under it, and not from the datum. */
function liesOnGround(source: Input): boolean {
  return ["drape", "follow"].includes(String(source.combine ?? (source.course && "drape")));
}

/** In its own coordinates; undefined if it does not open. */
async function middleOf(
  sources: Sources,
  earlier: readonly Input[],
  source: Input,
): Promise<Point | undefined> {
  const extent = await sources.extentOf([...earlier, source]);
  return extent && centreOf(extent.own_bounds);
}

/** The source with this id, and those before it. */
function findSource(editor: Editor, id: number): { source: Input; earlier: Input[] } {
  const all = editor.layout.value.source;
  const index = all.findIndex((source) => source.id === id);
  return { source: all[index], earlier: all.slice(0, index) };
}

/** The z that puts the source's own z = 0 on the ground under its middle. */
async function groundedZ(sources: Sources, earlier: Input[], source: Input): Promise<number> {
  if (liesOnGround(source)) return 0;
  const middle = (await middleOf(sources, earlier, source)) ?? [0, 0];
  return sources.heightOf(earlier, placed(middle, placeOf(source)));
}

/** Sets `combine`. If that changes what its z counts from, the source is set on the ground anew. */
export async function recombine(
  editor: Editor,
  sources: Sources,
  id: number,
  keys: object,
): Promise<void> {
  const { source: old, earlier } = findSource(editor, id);
  const next = { ...old, ...keys };
  if (old.place && liesOnGround(old) !== liesOnGround(next)) {
    // With no z, `grade` chooses one.
    const chooses = placeOf({ ...next, place: undefined }).z === undefined;
    const z = chooses ? undefined : await groundedZ(sources, earlier, next);
    keys = { ...keys, place: { ...old.place, z } };
  }
  editor.change(withKeys(editor.layout.value, "source", id, keys));
}

export async function setOnGround(editor: Editor, sources: Sources, id: number): Promise<void> {
  const { source, earlier } = findSource(editor, id);
  const place = { ...placeOf(source), z: await groundedZ(sources, earlier, source) };
  editor.change(withKeys(editor.layout.value, "source", id, { place }));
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
  if (kind === "mesh") {
    // A source that does not open has its error beside it, and need not keep this one out.
    const z = await sources.heightOf(editor.layout.value.source, target).catch(() => 0);
    place = { ...place, z };
  }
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
  const { source, earlier } = findSource(editor, id);
  const { place } = source;
  if (place && earlier.length > 0) {
    // One that could not be opened was set down by its origin.
    const target = placed((await middleOf(sources, earlier, source)) ?? [0, 0], place);
    const middle = await middleOf(sources, earlier, { ...source, ...keys });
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
