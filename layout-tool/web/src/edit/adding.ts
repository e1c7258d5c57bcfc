// Adds a file of the folder to the layout.

import type { App } from "../app";
import type { Input, InputList } from "./document";
import { type Editor, NOTHING } from "./editor";
import { type FolderFile, chooseFile, pathFrom } from "./file_list";
import { isMovable } from "./footprints";
import { setDown } from "./placing";
import type { Sources } from "./sources";

export interface Addition {
  label: string;
  list: InputList;
  kinds: FolderFile["kind"][];
}

export const ADDITIONS: Addition[] = [
  { label: "DEM", list: "source", kinds: ["raster", "archive"] },
  { label: "Point cloud", list: "source", kinds: ["cloud"] },
  { label: "Mesh", list: "source", kinds: ["mesh"] },
  { label: "Road", list: "source", kinds: ["road", "network"] },
  { label: "Land cover", list: "landcover", kinds: ["raster", "vector", "archive"] },
  { label: "River", list: "river", kinds: ["vector", "raster", "archive"] },
];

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
  if (list === "source") editor.kinds.set(id, file.kind === "archive" ? "raster" : file.kind);
  if (isMovable(file.kind)) {
    const { opened } = editor.sent.value;
    const [x, y] = app.map.getView().getCenter()?.map(Math.round) ?? [0, 0];
    input = await setDown(editor, sources, input, [x, y]);
    if (opened !== editor.sent.value.opened) return;
  }

  // Ground goes under the meshes and roads, which it would otherwise replace.
  const layout = editor.layout.value;
  const items = [...layout[list]];
  const isGround = list === "source" && !isMovable(file.kind);
  const above = isGround ? items.findIndex((each) => isMovable(editor.kinds.get(each.id))) : -1;
  items.splice(above < 0 ? items.length : above, 0, input);
  editor.change({ ...layout, [list]: items });
  editor.selection.value = { ...NOTHING, input: { list, id } };
}
