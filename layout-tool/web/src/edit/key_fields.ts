// The keys of the layout and of its files, as fields. The compiler judges the values.

import { parseNumber } from "../typing";
import type { Form } from "./form";

export type Vocabulary = Record<
  "materials" | "units" | "legends" | "combine" | "surfaces",
  string[]
>;

interface Key {
  label: string;
  unit?: "m" | "°";
  /** What leaving it out means. */
  usual: string;
  choices?: keyof Vocabulary | string[];
  holds?: "text" | "list" | "table";
}

const KEYS: Record<string, Key> = {
  units: { label: "Units", usual: "the file's", choices: "units" },
  z_units: { label: "Height units", usual: "the file's", choices: "units" },
  up: { label: "Up axis", usual: "the file's", choices: ["x", "y", "z"] },
  combine: { label: "Combine", usual: "as usual", choices: "combine" },
  side_slope: { label: "Side slope", unit: "°", usual: "to grade or follow: 27" },
  max_fill: { label: "Highest fill", unit: "m", usual: "to grade or follow: 12" },
  smoothing: { label: "Smoothing", unit: "m", usual: "to follow: 50" },
  max_slope: { label: "Steepest", unit: "°", usual: "face to stand on: 60" },
  clearance: { label: "Clearance", unit: "m", usual: "above a surface: 1" },
  ground: { label: "Ground", usual: "classes, if any", choices: ["classes", "filter", "all"] },
  max_edge: { label: "Widest gap", unit: "m", usual: "that is not a void: 50" },
  material: { label: "Material", usual: "not set", choices: "materials" },
  materials: { label: "Materials", usual: "Road* = asphalt, …", holds: "table" },
  exclude: { label: "Exclude", usual: "Tree*, …", holds: "list" },
  spacing: { label: "Spacing", unit: "m", usual: "its own" },
  z_offset: { label: "Raise by", unit: "m", usual: "0" },
  nodata: { label: "No data", usual: "the file's" },
  band: { label: "Band", usual: "1" },
  size: { label: "Size", unit: "m", usual: "of an image: width, height", holds: "list" },
  z_range: { label: "Heights", unit: "m", usual: "of an image: black, white", holds: "list" },
  z_limits: { label: "Limits", unit: "m", usual: "of the ground: low, high", holds: "list" },
  pixels: { label: "Pixels", usual: "of a .r16: columns, rows", holds: "list" },
  byte_order: { label: "Byte order", usual: "of a .r16: little", choices: ["little", "big"] },
  encoding: { label: "Encoding", usual: "none", choices: ["terrain-rgb", "terrarium"] },
  bounds: { label: "Bounds", usual: "west, south, east, north", holds: "list" },
  crs: { label: "CRS", usual: "the file's", holds: "text" },
  legend: { label: "Legend", usual: "nlcd, or 1 = asphalt, 2 = forest", holds: "table" },
  field: { label: "Field", usual: "of polygons", holds: "text" },
  layer: { label: "Layer", usual: "the only one", holds: "text" },
  surface: { label: "Surface", usual: "as usual", choices: "surfaces" },
  tolerance: { label: "Tolerance", unit: "m", usual: "none" },
  min_spacing: { label: "Finest", unit: "m", usual: "the scanner's choice" },
};

/** What messages call the keys that have a field. */
export const KEY_LABELS: Record<string, string> = {
  ...Object.fromEntries(Object.entries(KEYS).map(([name, { label }]) => [name, label])),
  yaw_deg: "Yaw",
};

const COMBINING = ["combine", "side_slope", "max_fill", "smoothing"];

const KEYS_BY_KIND: Record<string, string[] | undefined> = {
  layout: ["spacing", "surface", "tolerance", "min_spacing", "max_slope", "clearance", "crs"],
  raster: [
    "combine",
    "spacing",
    "material",
    "units",
    "z_units",
    "z_offset",
    "nodata",
    "z_limits",
    "band",
    "encoding",
    "crs",
    "size",
    "z_range",
    "pixels",
    "byte_order",
  ],
  cloud: [
    "ground",
    "max_edge",
    "combine",
    "spacing",
    "material",
    "units",
    "z_units",
    "z_offset",
    "z_limits",
    "bounds",
    "crs",
  ],
  mesh: ["units", "up", ...COMBINING, "materials", "exclude", "max_slope", "z_offset", "spacing"],
  road: [...COMBINING, "material", "spacing"],
  network: [...COMBINING, "material", "materials", "z_offset", "crs"],
  course: [...COMBINING, "material", "spacing"],
  world: ["bounds", "spacing"],
  landcover: ["legend", "field", "material", "layer", "crs"],
  river: ["layer", "crs"],
};

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return Object.entries(value)
    .map(([key, each]) => `${key} = ${each}`)
    .join(", ");
}

function valueOf(text: string, { holds, choices, unit }: Key): unknown {
  const plain = (word: string): string | number => (Number.isFinite(Number(word)) ? +word : word);
  // Messages show lists and tables as TOML, so its brackets and quotes may be typed.
  const unquoted = (word: string): string => word.replace(/^(["'])(.*)\1$/, "$2");
  const items = text
    .replace(/^\[(.*)\]$|^\{(.*)\}$/, "$1$2")
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
  if (text === "") return undefined;
  if (unit) return holds ? items.map((item) => parseNumber(item, unit)) : parseNumber(text, unit);
  if (holds === "list") {
    return items.map(items.every((item) => plain(item) !== item) ? plain : unquoted);
  }
  if (holds === "table" && items.every((item) => item.includes("="))) {
    const pairs = items.map((item) => item.split(/\s*=\s*(?=[^=]*$)/).map(unquoted));
    return Object.fromEntries(pairs);
  }
  return holds || choices ? text : plain(text);
}

export function keyFields(
  form: Form,
  kind: string,
  vocabulary: Vocabulary | undefined,
  table: () => Readonly<Record<string, unknown>> | undefined,
  set: (keys: object) => void,
): HTMLElement[] {
  return (KEYS_BY_KIND[kind] ?? []).map((name) => {
    const key = KEYS[name];
    const binding = {
      read: () => textOf(table()?.[name]),
      write: (text: string) => set({ [name]: valueOf(text.trim(), key) }),
    };
    const choices = typeof key.choices === "string" ? vocabulary?.[key.choices] : key.choices;
    const usual =
      kind === "layout" && /own|file/.test(key.usual) ? "the first source's" : key.usual;
    if (choices) return form.choice(key.label, binding, choices, usual);
    const view = form.text(key.unit ? `${key.label} (${key.unit})` : key.label, binding, usual);
    if (name === "legend") view.title = `Built in: ${vocabulary?.legends.join(", ")}`;
    return view;
  });
}
