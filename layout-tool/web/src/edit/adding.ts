// Adds a file of the folder to the layout.

import type { App } from "../app";
import type { Input, InputList } from "./document";
import { type Editor, NOTHING } from "./editor";
import { type FolderFile, pathFrom } from "./file_list";
import { isMovable } from "./footprints";
import { setDown } from "./placing";
import type { Sources } from "./sources";

export interface Addition {
  label: string;
  list: InputList;
  kinds: FolderFile["kind"][];
}

export const ADDITIONS: Addition[] = [
  { label: "DEM", list: "source", kinds: ["raster", "archive", "points"] },
  { label: "Point cloud", list: "source", kinds: ["cloud", "points"] },
  { label: "Mesh", list: "source", kinds: ["mesh"] },
  { label: "Road", list: "source", kinds: ["road", "network"] },
  { label: "Land cover", list: "landcover", kinds: ["raster", "vector", "archive"] },
  { label: "River", list: "river", kinds: ["vector", "raster", "archive"] },
];

/**
 * Where a DEM or a cloud goes among the sources: under the meshes, the roads and any finer ground,
 * all of which it would otherwise replace.
 */
async function indexForGround(editor: Editor, sources: Sources, input: Input): Promise<number> {
  const all = editor.layout.value.source;
  const ground = all.filter(({ id }) => !isMovable(editor.kinds.get(id)));
  const extent = ground.length > 0 ? await sources.extentOf([...ground, input]) : undefined;
  const staysAbove = ({ id }: Input): boolean => {
    if (isMovable(editor.kinds.get(id))) return true;
    const other = sources.scene.value?.byId.get(id);
    if (extent && other) return other.own_spacing < extent.own_spacing;
    // One of the two lacks a key, and does not open yet. A cloud is most often the finer.
    return editor.kinds.get(id) === "cloud" && editor.kinds.get(input.id) === "raster";
  };
  const index = all.findIndex(staysAbove);
  return index < 0 ? all.length : index;
}

export async function addInput(
  app: App,
  editor: Editor,
  sources: Sources,
  list: InputList,
  file: FolderFile,
): Promise<void> {
  const { opened } = editor.sent.value;
  const id = editor.newId();
  let input: Input = { id, path: pathFrom(editor.state.value.file ?? "", file.name) };
  let index = Infinity;
  if (list === "source") {
    editor.kinds.set(id, ["archive", "points"].includes(file.kind) ? "raster" : file.kind);
    const [x, y] = app.map.getView().getCenter()?.map(Math.round) ?? [0, 0];
    if (isMovable(file.kind)) input = await setDown(editor, sources, input, [x, y]);
    else index = await indexForGround(editor, sources, input);
    if (opened !== editor.sent.value.opened) return;
  }

  const layout = editor.layout.value;
  const items = [...layout[list]];
  items.splice(index, 0, input);
  // A new first source would choose the CRS anew, and so move the map from under zones and places.
  const hasCoordinates = layout.zone.length > 0 || layout.source.some(({ place }) => place);
  const held = index === 0 && hasCoordinates ? sources.scene.value?.crs : undefined;
  editor.change({ ...layout, crs: layout.crs ?? (held || undefined), [list]: items });
  editor.selection.value = { ...NOTHING, input: { list, id } };
}
