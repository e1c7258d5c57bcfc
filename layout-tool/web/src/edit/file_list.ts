// The files of the layout's folder, to choose from.

import { get } from "../api";
import { ask, button, el, fill } from "../dom";
import { bytes, count } from "../format";

export interface FolderFile {
  name: string;
  /** "points" is text, which may turn out to be a raster or a cloud. */
  kind: "layout" | "raster" | "cloud" | "points" | "mesh" | "road" | "network" | "vector"
    | "archive";
  bytes: number;
  /** Of a pattern: how many files it matches. */
  tiles?: number;
}

export const KIND_NAMES: Record<string, string | undefined> = {
  cloud: "point cloud",
  points: "XYZ text",
  road: "OpenCRG",
  network: "OpenDRIVE",
};

export const OPENABLE: FolderFile["kind"][] = [
  "layout",
  "raster",
  "cloud",
  "mesh",
  "road",
  "network",
  "archive",
  "points",
];

/** A pattern for each folder that has several rasters or clouds with one extension. */
function patternsOf(files: readonly FolderFile[]): FolderFile[] {
  const patterns = new Map<string, Required<FolderFile>>();
  for (const { name, kind, bytes: size } of files) {
    if (!["raster", "cloud", "points"].includes(kind)) continue;
    const pattern = name.replace(/[^/]*(?=\.[^./]*$)/, "*");
    const { bytes: before = 0, tiles = 0 } = patterns.get(pattern) ?? {};
    patterns.set(pattern, { name: pattern, kind, bytes: before + size, tiles: tiles + 1 });
  }
  return [...patterns.values()].filter(({ tiles }) => tiles > 1);
}

export async function fileList(
  kinds: readonly FolderFile["kind"][],
  onChoice: (file: FolderFile) => void,
): Promise<HTMLElement> {
  const { files, complete } = await get<{ files: FolderFile[]; complete: boolean }>("api/files");
  const all = [...patternsOf(files), ...files];
  const fitting = kinds.flatMap((kind) => all.filter((file) => file.kind === kind));
  const list = el("div", { className: "files" });
  const filter = el("input", {
    type: "search",
    placeholder: "Filter",
    hidden: fitting.length < 12,
  });
  const entry = (file: FolderFile): HTMLElement => {
    const name = el("span", { className: "grow" }, file.name);
    const what = file.tiles ? count(file.tiles, "tile") : (KIND_NAMES[file.kind] ?? file.kind);
    const about = el("span", { className: "muted" }, `${what}, ${bytes(file.bytes)}`);
    const choice = button(name, () => onChoice(file), { className: "quiet entry" });
    choice.append(about);
    return choice;
  };
  const show = (): void => {
    const wanted = filter.value.toLowerCase();
    fill(list, ...fitting.filter(({ name }) => name.toLowerCase().includes(wanted)).map(entry));
  };
  filter.oninput = show;
  show();
  const remark = (text: string): HTMLElement => el("p", { className: "muted" }, text);
  return el(
    "div",
    { className: "stack" },
    filter,
    list,
    fitting.length === 0 && remark("The folder has no such file. Copy one into it."),
    !complete && remark("The folder has more files than are listed."),
  );
}

export async function chooseFile(
  title: string,
  kinds: readonly FolderFile["kind"][],
): Promise<FolderFile | undefined> {
  let chosen: FolderFile | undefined;
  const list = await fileList(kinds, (file) => {
    chosen = file;
    list.closest("dialog")?.close();
  });
  await ask(title, list, ["Cancel"]);
  return chosen;
}

/** `name` as the layout `file` must write it. Both are relative to the folder. */
export function pathFrom(file: string, name: string): string {
  const [from, to] = [file.split("/").slice(0, -1), name.split("/")];
  while (from.length > 0 && from[0] === to[0]) {
    from.shift();
    to.shift();
  }
  return [...from.map(() => ".."), ...to].join("/");
}
