// Adds a file of the folder to the layout, and sets a mesh or road down where the user is looking.

import { get } from "../api";
import type { App } from "../app";
import type { Height } from "./base_map";
import { type Input, type InputList, UNPLACED, withKeys } from "./document";
import { type Editor, NOTHING } from "./editor";
import { type FolderFile, chooseFile, pathFrom } from "./file_list";
import { type Footprint, footprintsOf, isMovable } from "./footprints";
import { type Point, centreOf, overlap, placeAt } from "./geometry";
import type { Sources } from "./sources";

export interface Addition {
  label: string;
  list: InputList;
  kinds: FolderFile["kind"][];
}

export const ADDITIONS: Addition[] = [
  { label: "DEM", list: "source", kinds: ["raster", "archive"] },
  { label: "Mesh", list: "source", kinds: ["mesh"] },
  { label: "Road", list: "source", kinds: ["road", "network"] },
  { label: "Land cover", list: "landcover", kinds: ["raster", "vector", "archive"] },
  { label: "River", list: "river", kinds: ["vector", "raster", "archive"] },
];

/** Of the sources before the one at `before`. */
async function groundAt([x, y]: Point, before: number): Promise<number> {
  const found = await get<Height | null>("api/height", { x, y, before });
  return Number(found?.z.toFixed(3) ?? 0);
}

/** Puts the source's own z = 0 at the height of the ground under its middle. */
export async function setOnGround(editor: Editor, footprint: Footprint): Promise<void> {
  const { source, place, centre } = footprint;
  const before = editor.layout.value.source.indexOf(source);
  const how = source.combine ?? (source.course ? "drape" : "");
  const z = how === "drape" || how === "follow" ? 0 : await groundAt(centre, before);
  editor.change(withKeys(editor.layout.value, "source", source.id, { place: { ...place, z } }));
}

export async function addInput(
  app: App,
  editor: Editor,
  sources: Sources,
  { label, list, kinds }: Addition,
): Promise<void> {
  const file = await chooseFile(`Add: ${label}`, kinds);
  if (!file) return;
  const id = editor.newId();
  let input: Input = { id, path: pathFrom(editor.state.value.file ?? "", file.name) };
  if (list === "source") editor.kinds.set(id, isMovable(file.kind) ? file.kind : "raster");

  const ground = sources.scene.value;
  const [x, y] = app.map.getView().getCenter()?.map(Math.round) ?? [0, 0];
  if (ground && file.kind === "road") {
    input = { ...input, place: { ...UNPLACED, x, y }, combine: "follow" };
  } else if (ground && file.kind === "mesh") {
    const z = await groundAt([x, y], ground.sources.length);
    input = { ...input, place: { ...UNPLACED, x, y, z } };
  }

  // A DEM goes under the meshes and roads, which it would otherwise replace.
  const layout = editor.layout.value;
  const items = [...layout[list]];
  const isDem = list === "source" && !isMovable(file.kind);
  const above = isDem ? items.findIndex((each) => isMovable(editor.kinds.get(each.id))) : -1;
  items.splice(above < 0 ? items.length : above, 0, input);
  editor.change({ ...layout, [list]: items }, `add ${id}`);
  editor.selection.value = { ...NOTHING, input: { list, id } };
  const isNetwork = file.kind === "network";
  if (!ground || !sources.scene.value || !(input.place || isNetwork)) return;

  // Only once it is open is it known where it lies in its own coordinates.
  const stop = sources.scene.watch((scene) => {
    const footprint = footprintsOf(editor, sources).find(({ source }) => source.id === id);
    const present = editor.layout.value.source.some((source) => source.id === id);
    if (scene && present && !footprint) return;
    stop();
    if (!footprint || footprint.source.place !== input.place) return;
    const middle = centreOf(footprint.own);
    if (isNetwork && overlap(footprint.own, ground.bounds)) return;
    const mapped = Math.hypot(...middle) > 1e4 && overlap(footprint.own, ground.bounds);
    const keys = mapped
      ? { place: undefined, combine: undefined }
      : { place: placeAt(footprint.place, middle, [x, y]) };
    editor.change(withKeys(editor.layout.value, "source", id, keys), `add ${id}`);
  });
}
