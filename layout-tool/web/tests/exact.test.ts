// Inspect shows the database's exact edges, and what it has and lacks as it lies on disk now.

import assert from "node:assert/strict";
import { rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { parsePlace } from "../src/inspect/place_field";
import { openTab, pixelOf, press, type } from "./acting";
import { type Setup, withTool } from "./harness";
import { assertNear, eventually, solidDrawn } from "./looking";
import { coloursAt } from "./pixels";

function slab(xmin: number, ymin: number, xmax: number, ymax: number, z: number): string {
  const corners = [`${xmin} ${ymin}`, `${xmax} ${ymin}`, `${xmax} ${ymax}`, `${xmin} ${ymax}`];
  return `${corners.map((corner) => `v ${corner} ${z}\n`).join("")}f -4 -3 -2 -1\n`;
}

/** A deck crosses a road. Beside the road it stands on abutments, at y = 20 and y = 30. */
const [ROAD, DECK] = [slab(0, 20, 60, 30, 2077.22), slab(22, 0, 34, 50, 2082.22)];
/** Far narrower than the gap between a profile's even samples. */
const RAIL = slab(45.003, 20, 45.009, 30, 2080);
const WOOD = `o forest\n${slab(0, 0, 15, 15, 2077.22)}`;
const layoutOf = (mesh: string): string => `[[source]]\npath = "${mesh}"\nup = "z"\n`;

const OVERPASS: Setup = {
  files: {
    "site.toml": layoutOf("site.obj"),
    "site.obj": ROAD + DECK + RAIL + WOOD,
    "road.toml": layoutOf("road.obj"),
    "road.obj": ROAD,
    "van.toml": "mass = 2400\nwheels = 4\npower = 110\nwidth = 2\n",
  },
  prepare: ({ underfoot }) => void underfoot("compile", "site.toml", "-o", "site.ufdb"),
  args: ["site.toml"],
};

function fieldOf(page: Page, name: string): Locator {
  return page.getByRole("textbox", { name, exact: true });
}

/** The texts that the profile's chart draws, each with how far its left end is from the border. */
async function chartLabels(page: Page): Promise<[string, number][]> {
  return page.locator(".profile canvas").evaluate((canvas: HTMLCanvasElement) => {
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    const labels: [string, number][] = [];
    context.fillText = (text, x) =>
      void labels.push([text, x - context.measureText(text).actualBoundingBoxLeft]);
    canvas.dispatchEvent(new PointerEvent("pointerleave"));
    return labels;
  });
}

test("a typed place is two numbers, and a decimal comma is not guessed at", () => {
  for (const text of ["1.5, -2", " (1.5 −2) ", "1.5;-2", "1.5\t-2e0"]) {
    assert.deepEqual(parsePlace(text), [1.5, -2]);
  }
  for (const text of ["1,5 2,5", "7", "1, 2, 3", "east, 2"]) assert.throws(() => parsePlace(text));
});

test("an overpass has exact edges and walls, and a level that is lacking is said so", (t) =>
  withTool(OVERPASS, async ({ page, folder, underfoot }) => {
    const surfaces = page.getByLabel("Surfaces");
    const readout = page.locator(".profile").getByRole("status");
    await openTab(page, "Inspect");

    await t.test("the map has the edges", async () => {
      const isLined = async (x: number, y: number): Promise<boolean> =>
        (await coloursAt(page, x, y)).some((colour) => Math.max(...colour) < 70);
      await eventually(async () => assert.ok(await isLined(28, 30)));
      assert.ok(await isLined(10, 30), "the road's rim runs between two cells, and cuts neither");
      assert.ok(!(await isLined(28, 25)), "the diagonal of the deck's two triangles is no edge");
    });

    await t.test("a typed profile finds a rail of 6 mm, and names each edge", async () => {
      await type(fieldOf(page, "From"), "1, 25");
      await type(fieldOf(page, "To"), "59 25");
      const summary = "58 m · 4 edges · up to 2 levels · largest difference 0 mm";
      await readout.getByText(summary).waitFor();
      await type(fieldOf(page, "From"), "12, 25");
      await type(fieldOf(page, "To"), "32, 25");
      await readout.getByText("20 m · 1 edge").waitFor();
      const chart = page.locator(".profile canvas");
      const { width = 0 } = (await chart.boundingBox()) ?? {};
      for (let x = width / 2; !(await readout.innerText()).startsWith("Edge"); x += 6) {
        assert.ok(x < width / 2 + 60);
        await chart.hover({ position: { x, y: 50 } });
      }
      assert.equal(
        await readout.innerText(),
        "Edge at 10.000 m: 2077.220 m → 2077.220 m, 2082.220 m",
      );
    });

    await t.test("its labels are whole", async () => {
      await type(fieldOf(page, "To"), "20, 25");
      await readout.getByText("8 m · 1 level").waitFor();
      const labels = await chartLabels(page);
      assert.ok(labels.some(([text]) => text === "2077.220 m"));
      for (const [text, left] of labels) assert.ok(left >= 0, text);
      await press(page, "Close");
    });

    await t.test("a mobility map is of the vehicle's file as it is now", async () => {
      const reading = page.locator(".reading");
      const vehicle = page.getByRole("combobox", { name: "Vehicle" });
      await vehicle.selectOption("truck");
      await page.mouse.move(...(await pixelOf(page, 10, 25)));
      await reading.getByText(/^[\d.]+ m\/s/).waitFor();
      assert.ok((await coloursAt(page, 10, 25)).every(([r, g, b]) => g > r + 20 && g > b));
      await page.mouse.move(...(await pixelOf(page, 8, 8)));
      await reading.getByText("no-go: vegetation").waitFor();

      await vehicle.selectOption("van.toml");
      await page.getByRole("alert").getByText("give watts and kilograms").waitFor();
      assert.equal(await reading.innerText(), "");
      const van = "mass = 2400\nwheels = 4\npower = 110000\nwidth = 2\nmax_speed = 7\n";
      writeFileSync(join(folder, "van.toml"), `${van}off_road_speed = 7\n`);
      await page.evaluate(() => dispatchEvent(new Event("focus")));
      await page.mouse.move(...(await pixelOf(page, 10, 25)));
      await reading.getByText(/^(7|6\.\d+) m\/s/).waitFor();
      await page.getByRole("alert").waitFor({ state: "hidden" });
      await vehicle.selectOption("");
    });

    await t.test("in 3D, a click under the deck meets the abutment", async () => {
      await press(page, "3D");
      await type(fieldOf(page, "At"), "34.3, 28");
      await surfaces.getByText("2077.220 m").waitFor();
      const { x = 0, y = 0, width = 0, height = 0 } =
        (await page.getByLabel("3D view").boundingBox()) ?? {};
      // The camera looks north at that point, from a little to the east.
      await eventually(async () => {
        await solidDrawn(page);
        await page.mouse.click(x + width / 2, y + height / 2 - 20);
        const [east, north] = parsePlace(await fieldOf(page, "At").inputValue());
        assertNear(north, 30, 0.002);
        assert.ok(east > 22 && east < 34, String(east));
      });
      await press(page, "Map");
    });

    await t.test("the database is the one on disk", async () => {
      await type(fieldOf(page, "At"), "28, 25");
      await type(fieldOf(page, "From"), "12, 25");
      await type(fieldOf(page, "To"), "40, 25");
      await surfaces.getByText("2082.220 m").waitFor();
      underfoot("compile", "road.toml", "-o", "site.ufdb");
      const lacking = "The database lacks a level that the source has at 2082.22";
      await surfaces.getByText(lacking).waitFor();
      await readout.getByText("The database lacks a level for 12 m").waitFor();
      assert.doesNotMatch((await surfaces.innerText()) + (await readout.innerText()), /0 mm/);

      underfoot("compile", "site.toml", "-o", "site.ufdb");
      writeFileSync(join(folder, "site.obj"), ROAD);
      await surfaces.getByText("the source has no such level").waitFor();
      await readout.getByText("The source lacks a level for 12 m").waitFor();
      assert.doesNotMatch((await surfaces.innerText()) + (await readout.innerText()), /0 mm/);

      truncateSync(join(folder, "site.ufdb"), 200);
      await page.getByLabel("Compile").getByText(/site\.ufdb: the file is truncated/).waitFor();
      rmSync(join(folder, "site.ufdb"));
      await page.getByText("This layout has no database.").waitFor();
      const parts = [surfaces, readout, page.getByLabel("Database"), page.getByRole("alert")];
      for (const gone of parts) await gone.waitFor({ state: "hidden" });
    });
  }));
