// Terrains whose heights are known.

import type { Setup } from "./harness";

/** An Esri grid of `posts` x `posts` heights, whose south-west post is at the origin. */
export function asciiGrid(
  posts: number,
  spacing: number,
  height: (x: number, y: number) => number,
): string {
  const places = Array.from({ length: posts }, (_, k) => k * spacing);
  const rows = places.map((y) => places.map((x) => height(x, y).toFixed(4)).join(" ")).reverse();
  const header = `ncols ${posts}\nnrows ${posts}\nxllcenter 0\nyllcenter 0\ncellsize ${spacing}\n`;
  return `${header}${rows.join("\n")}\n`;
}

/** A wooded valley of 512 x 512 m, whose river runs west along y = 256. */
export function valley(x: number, y: number): number {
  return 10 + Math.abs(y - 256) / 20 + x / 500;
}

/** A level bridge crosses the river, for x from 248 to 264. */
export const DECK = 14.5;

const LAYOUT = `
[[source]]
path = "valley.asc"
material = "forest"

[[source]]
path = "bridge.obj"
up = "z"
material = "asphalt"
spacing = 1

[[zone]]
name = "<img src=x onerror=alert(1)>"
bounds = [64, 320, 128, 384]
spacing = 2

[hazards]
catchment_km2 = 0.01
`;

const CORNERS = ["248 176", "264 176", "264 336", "248 336"];

export const VALLEY: Setup = {
  files: {
    "site.toml": LAYOUT,
    "valley.asc": asciiGrid(129, 4, valley),
    "bridge.obj": `${CORNERS.map((corner) => `v ${corner} ${DECK}\n`).join("")}f 1 2 3 4\n`,
  },
  prepare: ({ underfoot }) => void underfoot("compile", "site.toml", "-o", "site.ufdb"),
  args: ["site.toml"],
};
