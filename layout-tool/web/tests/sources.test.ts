// Adding sources of every kind, mending them, and seeing them in the map.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import type { Page } from "playwright-core";

import { dragMap, pixelOf, press, type } from "./acting";
import { lasFile, scattered } from "./clouds";
import { add, choose, save, sectionOf, sourceField, sourceNumber } from "./editing";
import { withTool } from "./harness";
import { assertNear, eventually, laidOut, mapDrawn } from "./looking";
import { VALLEY, asciiGrid } from "./terrains";

/** It rises to the north by 1 in 10. */
const HILLSIDE = asciiGrid(65, 4, (_, y) => 50 + y / 10);

/** A level road of 100 x 8 m, along x from its origin. */
function network(): string {
  const lane = (id: number): string =>
    `<lane id="${id}" type="driving"><width sOffset="0" a="4" b="0" c="0" d="0"/></lane>`;
  return `<OpenDRIVE><header revMajor="1" revMinor="6"/>
    <road id="1" length="100" junction="-1">
    <planView><geometry s="0" x="0" y="0" hdg="0" length="100"><line/></geometry></planView>
    <lanes><laneSection s="0"><left>${lane(1)}</left><center><lane id="0" type="none"/></center>
    <right>${lane(-1)}</right></laneSection></lanes></road></OpenDRIVE>`;
}

/** Red, green and blue of the map's own tiles at a place. */
async function colourAt(page: Page, [left, top]: number[]): Promise<number[]> {
  return page.locator(".tiles-0 canvas").evaluate(
    (canvas: HTMLCanvasElement, [x, y]) => {
      const box = canvas.getBoundingClientRect();
      const scale = canvas.width / box.width;
      const at = [(x - box.left) * scale, (y - box.top) * scale] as const;
      return [...(canvas.getContext("2d")?.getImageData(...at, 1, 1).data ?? [])];
    },
    [left, top],
  );
}

async function statusAt(page: Page, x: number, y: number, expected: RegExp): Promise<void> {
  await eventually(async () => {
    await page.mouse.move(...(await pixelOf(page, x, y)));
    await laidOut(page);
    assert.match(await page.locator(".height").innerText(), expected);
  });
}

test("a network is added and graded, and its cuttings and embankments follow the pointer", () =>
  withTool(
    { files: { "dem.asc": HILLSIDE, "road.xodr": network() }, args: ["dem.asc"] },
    async ({ page }) => {
      const sources = sectionOf(page, "Sources");
      await mapDrawn(page);
      await page.getByLabel("Hillshade").uncheck();
      await add(page, "Road", "road.xodr");
      for (const [label, text] of Object.entries({ x: "80", y: "128", z: "58" })) {
        await type(sourceField(page, label), text);
      }
      // The ground is 4.8 m above the middle of the road.
      await statusAt(page, 130, 128, /^z 58.000 m, asphalt$/);
      await statusAt(page, 130, 136, /^z 6\d\.\d+ m, dirt, 3\.\d+ m of cut$/);
      await sources.getByText(/^Cuts [\d,]{5,} m³ and fills 0 m³$/).waitFor();

      const [from, to] = [await pixelOf(page, 130, 128), await pixelOf(page, 130, 32)];
      const [cutting, bank] = [await pixelOf(page, 130, 137), await pixelOf(page, 130, 23)];
      const redness = async (at: number[]): Promise<number> => {
        const [red, , blue] = await colourAt(page, at);
        return red - blue;
      };
      await eventually(async () => assert.ok((await redness(cutting)) > 70));
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to, { steps: 3 });
      await sources.getByText(/^Cuts 0 m³ and fills [\d,]{5,} m³$/).waitFor();
      await eventually(async () => assert.ok((await redness(bank)) < -15));
      await page.keyboard.press("Escape");
      await page.mouse.up();
      await sources.getByText(/and fills 0 m³$/).waitFor();
      await dragMap(page, [130, 128], [130, 32]);
      await statusAt(page, 130, 24, /m of fill$/);

      // Only the keys of the page appear in a message.
      await type(sources.getByLabel("Side slope"), "100");
      await sources.getByText(/^“Side slope” must be an angle/).waitFor();
      await press(page, "Save");
      await page.getByText(/^Not saved: “Side slope” must be an angle/).waitFor();
    },
  ));

/** Level ground at 57 m, with a roof at 65 m around (112, 80). */
function surveyTile(west: number): Buffer {
  const isRoof = (x: number, y: number): boolean => Math.hypot(x - 112, y - 80) < 5;
  const pointAt = (x: number, y: number): { z: number; pointClass: number } =>
    isRoof(x, y) ? { z: 65, pointClass: 6 } : { z: 57, pointClass: 2 };
  return lasFile(scattered(west, 64, pointAt));
}

const SURVEY = {
  "site.toml":
    '[[source]]\npath = "dem.asc"\n\n[[zone]]\nbounds = [64, 64, 72, 72]\nspacing = 0.5\n',
  "dem.asc": asciiGrid(13, 16, (_, y) => 50 + y / 10),
  "tiles/a.las": surveyTile(64),
  "tiles/b.las": surveyTile(96),
  "pad.xyz": scattered(16, 112, () => ({ z: 62, pointClass: 0 }))
    .map(({ x, y, z }) => `${x} ${y} ${z}\n`)
    .join(""),
};

test("clouds are added as tiles and as text, and a DEM that is added later goes under them", () =>
  withTool({ files: SURVEY, args: ["site.toml"] }, async ({ page, folder, underfoot }) => {
    const sources = sectionOf(page, "Sources");
    const tiles = sources.locator(".input", { hasText: "tiles/*.las" });
    await mapDrawn(page);
    await add(page, "Point cloud", "tiles/*.las");
    await statusAt(page, 95.7, 80, /^z 57.000 m/);
    await statusAt(page, 112, 80, /^z 57.000 m/);
    await sources.getByLabel("Ground").selectOption("all");
    await statusAt(page, 112, 80, /^z 65.000 m/);

    // A tile that is still being copied is an error of its pattern, until it is whole.
    writeFileSync(join(folder, "tiles/b.las"), SURVEY["tiles/b.las"].subarray(0, 1000));
    await tiles.getByText(/^tiles\/b.las: is cut short/).waitFor();
    writeFileSync(join(folder, "tiles/b.las"), SURVEY["tiles/b.las"]);
    await tiles.getByRole("alert").waitFor({ state: "detached" });
    await sources.getByLabel("Ground").selectOption("");
    await type(tiles.getByLabel("CRS"), "EPSG:32632");

    await add(page, "Point cloud", "pad.xyz");
    await sources.getByText(/; set “Ground” = "all" if every point/).waitFor();
    await sources.getByLabel("Ground").selectOption("all");
    await statusAt(page, 32, 128, /^z 62.000 m/);

    await page.getByRole("button", { name: "dem.asc" }).click();
    await press(sources, "Remove");
    await statusAt(page, 40, 80, /^no terrain/);
    const tolerance = page.getByLabel("Tolerance to scan for");
    await eventually(async () => assert.equal(await tolerance.inputValue(), "0.2"));
    await add(page, "DEM", "dem.asc");
    await statusAt(page, 40, 80, /^z 5[78]\.\d+ m/);
    await statusAt(page, 112, 80, /^z 57.000 m/);
    await save(page);
    // The zone is in the CRS of the tiles, whatever the new first source is in.
    const saved = readFileSync(join(folder, "site.toml"), "utf8");
    assert.match(saved, /^crs = "EPSG:32632"\n[^]*"dem.asc"[^]*"tiles\/\*.las"[^]*"pad.xyz"/);

    // One lost connection does not make a compile pass for failed.
    await page.evaluate(() => {
      const real = window.fetch;
      let compiling = false;
      window.fetch = (path, init) => {
        compiling ||= path === "api/compile";
        if (!compiling || !String(path).startsWith("api/job")) return real(path, init);
        window.fetch = real;
        return Promise.reject(new TypeError("Failed to fetch"));
      };
    });
    await press(page, "Compile");
    await page.getByText(/^Compiled .* Its tolerance is \d/).waitFor();
    const hashOf = (...args: string[]): string =>
      JSON.parse(underfoot(...args, "--json")).content_hash;
    assert.equal(hashOf("info", "site.ufdb"), hashOf("compile", "site.toml", "-o", "a.ufdb"));
  }));

/** 100 x 50 m, in inches from its corner. */
const YARD = "v 0 0 0\nv 3937 0 0\nv 3937 1968.5 0\nv 0 1968.5 0\nf 1 2 3 4\n";
/** Two level halves, with a kerb between them that runs aslant. */
const KERB =
  "v 0 0 0\nv 20 0 0\nv 20 20 0\nv 0 0 0.15\nv 20 20 0.15\nv 0 20 0.15\nf 1 2 3\nf 4 5 6\n";

test("a missing file is found, a mesh keeps its middle in other units, and edges are drawn", () =>
  withTool(
    {
      files: {
        "site.toml": '[[source]]\npath = "moved.asc"\n',
        "maps/dem.asc": HILLSIDE,
        "yard.obj": YARD,
        "kerb.obj": KERB,
      },
      args: ["site.toml"],
    },
    async ({ page }) => {
      const sources = sectionOf(page, "Sources");
      await sources.getByRole("alert").waitFor();
      await page.getByRole("button", { name: "moved.asc" }).click();
      await press(page, "Choose…");
      await page.getByRole("dialog").getByRole("button", { name: "maps/dem.asc" }).click();
      await mapDrawn(page);
      assert.equal(await page.getByRole("alert").count(), 0);

      await add(page, "Mesh", "yard.obj");
      assertNear(await sourceNumber(page, "x"), 128 - 3937 / 2, 0.01);
      // The second edit comes while the server still works on the first, as with a large mesh.
      await page.route("**/api/extent", (route) => pause(200).then(() => route.continue()));
      await sources.getByLabel("Units").selectOption("inch");
      // Its z was the ground's height, which `follow` would add to the ground's once more.
      await sources.getByLabel("Combine").selectOption("follow");
      await eventually(async () => assertNear(await sourceNumber(page, "z"), 0, 0));
      assertNear(await sourceNumber(page, "x"), 128 - 50, 0.01);
      await page.unroute("**/api/extent");
      const underItsMiddle = 50 + ((await sourceNumber(page, "y")) + 25) / 10;
      await statusAt(page, 128, 128, new RegExp(`^z ${underItsMiddle.toFixed(3)} m, asphalt$`));
      await press(sources, "Remove");

      await add(page, "Mesh", "kerb.obj");
      for (const [label, text] of Object.entries({ x: "100", y: "100", z: "70" })) {
        await type(sourceField(page, label), text);
      }
      await page.getByLabel("Hillshade").uncheck();
      await page.getByLabel("Contours").uncheck();
      await eventually(async () => {
        const [left, top] = await pixelOf(page, 110, 110);
        const greens = [];
        for (const by of [-8, -2, -1, 0, 1, 2, 8]) {
          greens.push((await colourAt(page, [left + by, top]))[1]);
        }
        assert.ok(Math.min(...greens) < Math.min(greens[0], greens[6]) - 40, `${greens}`);
      });
    },
  ));

test("a mesh is set on the sources that the layout has now, whatever the map still shows", () =>
  withTool(
    {
      files: {
        "site.toml":
          '[[source]]\npath = "dem.asc"\n\n[[source]]\npath = "roof.obj"\nplace = { z = 90 }\n',
        "dem.asc": HILLSIDE,
        "roof.obj": "v 0 0 0\nv 256 0 0\nv 256 256 0\nv 0 256 0\nf 1 2 3 4\n",
        "kerb.obj": KERB,
      },
      args: ["site.toml"],
    },
    async ({ page }) => {
      const sources = sectionOf(page, "Sources");
      await mapDrawn(page);
      // The server is never asked to open the changed layout, so the map keeps the roof.
      await page.route("**/api/sources", () => undefined);
      await page.getByRole("button", { name: "roof.obj" }).click();
      await press(sources, "Remove");
      await choose(page, "Mesh", "kerb.obj");
      const underItsMiddle = 50 + ((await sourceNumber(page, "y")) + 10) / 10;
      assertNear(await sourceNumber(page, "z"), underItsMiddle, 0.001);

      // Nor does the map know of the new mesh, whose middle is 10 m north of its origin.
      await type(sourceField(page, "y"), "30");
      await press(sources, "Set on the ground");
      await eventually(async () => assertNear(await sourceNumber(page, "z"), 54, 0.001));
    },
  ));

test("in a small window no panel lies over another, in any mode", () =>
  withTool(VALLEY, async ({ page }) => {
    await page.setViewportSize({ width: 900, height: 600 });
    await mapDrawn(page);
    const check = async (): Promise<void> => {
      await laidOut(page);
      const parts =
        ".toolbar, .stage .card, .ol-zoom, .ol-scale-line, .dock, aside, nav, header .end";
      const boxes = await page.locator(parts).evaluateAll((all) =>
        all
          .filter((part) => (part as HTMLElement).offsetWidth > 0)
          // The 3D view covers the map and its controls.
          .filter((part) => !part.matches("body:has(.viewport) :is(.map *, .layers)"))
          .map((part) => ({ name: part.className, ...part.getBoundingClientRect().toJSON() })),
      );
      for (const [k, a] of boxes.entries()) {
        assert.ok(a.right <= 900 && a.bottom <= 600, `${a.name} is cut off`);
        for (const b of boxes.slice(0, k)) {
          const apart =
            a.left >= b.right || b.left >= a.right || a.top >= b.bottom || b.top >= a.bottom;
          assert.ok(apart, `${a.name} lies over ${b.name}`);
        }
      }
    };
    for (const name of ["Edit", "Inspect", "Run"]) {
      await page.getByRole("tab", { name }).click();
      await eventually(check);
    }
    await press(page, "3D");
    await eventually(check);

    await page.getByRole("tab", { name: "Edit" }).click();
    const north = page.locator(".sheet").getByLabel("North");
    await type(north, "5400000.25");
    assert.ok(await north.evaluate((input) => input.scrollWidth <= input.clientWidth));
  }));
