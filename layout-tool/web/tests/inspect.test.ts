import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { parsePlace } from "../src/inspect/place_field";
import { levelsOf } from "../src/inspect/profile_chart";
import { clickMap, openTab, pixelOf, press, type } from "./acting";
import { type Setup, withTool } from "./harness";
import {
  assertNear,
  colourShares,
  eventually,
  mapDrawn,
  SMALL_WINDOW,
  solidDrawn,
} from "./looking";
import { DECK, VALLEY, valley } from "./terrains";

function zoneTable(name: string, bounds: number[], spacing: number): string {
  return `[[zone]]\nname = "${name}"\nbounds = [${bounds}]\nspacing = ${spacing}\n`;
}

/** The zone "street" has 19 plots along its top, and a piece of itself at each end of them. */
const STREET: Setup = {
  ...VALLEY,
  files: {
    ...VALLEY.files,
    "site.toml": [
      VALLEY.files?.["site.toml"],
      zoneTable("street", [320, 400, 472, 416], 2),
      ...Array.from({ length: 19 }, (_, k) =>
        zoneTable(`plot ${k}`, [320 + 8 * k, 416, 328 + 8 * k, 424], 1),
      ),
    ].join("\n"),
  },
};

test("a profile joins each level, and never a deck to the ground", () => {
  const runs = levelsOf([[5], [5], [0, 5], [0.1, 5], [5], [], [7]], [0, 1, 2, 3, 4, 5, 6]);
  assert.deepEqual(
    runs.map((run) => run.join(" ")),
    ["0,5 1,5 2,5 3,5 4,5", "2,0 3,0.1", "6,7"],
  );
});

test("Inspect shows the surfaces, the adjacency lists, a profile and a solid", () =>
  withTool(STREET, async ({ page, underfoot }) => {
    await openTab(page, "Inspect");
    await page.getByLabel("Database").waitFor();

    await clickMap(page, 256, 240);
    const heights = page.locator("tr.surface td:first-child");
    await heights.nth(1).waitFor();
    const [x, y] = parsePlace(await page.getByLabel("Surfaces").getByLabel("At").inputValue());
    const [top, bottom] = (await heights.allInnerTexts()).map(parseFloat);
    assert.equal(top, DECK);
    assertNear(bottom, valley(x, y), 0.002);

    await clickMap(page, 96, 352);
    const zone = page.getByLabel("Zone", { exact: true });
    const title = await zone.getByText("<img src=x onerror=alert(1)>").innerText();
    const listed = JSON.parse(underfoot("info", "site.ufdb", "--json")).zones[parseInt(title)];
    for (const side of ["Top", "Bottom", "Left", "Right"]) {
      const shown = await zone.getByLabel(side).getByRole("button").allInnerTexts();
      assert.notEqual(shown.length, 0);
      assert.deepEqual(shown.map(Number), listed[side.toLowerCase()]);
    }
    await zone.getByText(`Left (${listed.left.length})`).waitFor();
    await zone.getByLabel("Left").getByRole("button").first().click();
    await zone.getByText(new RegExp(`^${listed.left[0]}: `)).waitFor();

    // A long list is all in sight, and the map follows a walk to a neighbour that is not.
    await type(page.getByLabel("Surfaces").getByLabel("At"), "324, 408");
    await zone.getByText("Top (21)").waitFor();
    const plots = zone.getByLabel("Top").getByRole("button");
    const covered = await plots.evaluateAll((all) =>
      all.map((plot) => {
        const { x, y, width, height } = plot.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) !== plot;
      }),
    );
    assert.deepEqual(covered, Array(21).fill(false));
    await plots.nth(3).click();
    await zone.getByText(/: plot 2$/).waitFor();
    await press(page, "Zoom to it");
    const isInView = async (east: number, north: number): Promise<boolean> => {
      const [left, top] = await pixelOf(page, east, north);
      return left > 0 && left < 940 && top > 44 && top < 774;
    };
    await eventually(async () => assert.ok(!(await isInView(396, 402))));
    await zone.getByLabel("Bottom").getByRole("button").click();
    await eventually(async () => assert.ok(await isInView(396, 402)));
    await press(page, "All");
    await eventually(async () => assert.ok((await isInView(1, 1)) && (await isInView(511, 511))));

    await press(page, "Profile");
    await clickMap(page, 208, 240);
    await clickMap(page, 300, 240);
    const readout = page.locator(".profile").getByRole("status");
    await readout.getByText(/up to 2 levels · largest difference [-+]?[01](\.\d)? mm/).waitFor();
    await page.locator(".profile canvas").hover();
    await readout.getByText(/^At [\d.]+ m: 11\.\d+ m, 14\.500 m/).waitFor();
    await page.keyboard.press("Escape");

    await page.setViewportSize(SMALL_WINDOW);
    await press(page, "3D");
    await solidDrawn(page);
    const view = page.getByLabel("3D view");
    const before = await colourShares(view);
    assert.ok(
      before.forest > 0.1 && before.asphalt > 0.002 && before.water === 0,
      JSON.stringify(before),
    );
    await view.hover();
    await page.mouse.wheel(0, -1500);
    await eventually(async () => {
      await solidDrawn(page);
      assert.ok((await colourShares(view)).asphalt > 3 * before.asphalt);
    });
    await press(page, "Probe");
    await view.click();
    await heights.getByText("14.500 m").waitFor();
  }));

test("from nothing, a landscape erodes, and is saved as the command would write it", () =>
  withTool({}, async ({ page, folder, underfoot }) => {
    // The landscape of the default options is too large for a test.
    await page.route("**/generator/begin", (route) =>
      route.request().postData()?.includes("size")
        ? route.continue()
        : route.continue({ postData: '{"size": 64}' }),
    );
    await page.setViewportSize(SMALL_WINDOW);
    await page.getByRole("tab", { name: "Generate" }).click();
    const set = (name: string, value: string): Promise<void> =>
      type(page.getByRole("textbox", { name }), value);
    await set("Size", "0.512 km");
    await set("Lakes", "2");
    await page.getByText("Lakes: 2 is out of range").waitFor();
    await set("Seed", "7");
    await set("Mountains", "2");
    await set("Relief", "30");
    await page.getByText("Mountains and Relief both set the height").waitFor();
    await page.reload();
    await page.getByRole("tab", { name: "Generate" }).click();
    await page.getByText("Mountains and Relief both set the height").waitFor();
    await set("Relief", "");
    await set("Mountains", "");
    await page.getByText("Lakes: 2 is out of range").waitFor();
    // However slow the test is, the erosion must not end before it is paused.
    let release = (): void => undefined;
    const paused = new Promise<void>((resolve) => (release = resolve));
    let steps = 0;
    await page.route("**/generator/step", async (route) => {
      if (++steps > 1) await paused;
      // Drawing each of the 32 steps in software would take most of the test's time.
      for (let k = 0; steps > 2 && k < 10; k++) await route.fetch();
      await route.continue();
    });
    await set("Lakes", "0.1");

    const status = page.getByRole("status");
    await status.getByText(/^[1-9].* of 16,641 drops have fallen/).waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
    await press(page, "Pause");
    release();
    const view = page.getByLabel("Landscape").locator("canvas");
    await eventually(async () => {
      const bare = await colourShares(view);
      assert.ok(bare.water > 0.005 && bare.forest < 0.01, JSON.stringify(bare));
    });
    await press(page, "Resume");
    await status.getByText("Finished").waitFor();
    await eventually(async () => assert.ok((await colourShares(view)).forest > 0.05));

    await press(page, "Save and open");
    await page.getByRole("tab", { name: "Edit", selected: true }).waitFor();
    await mapDrawn(page);
    underfoot("generate", "-o", "typed", "--size", "512", "--water", "0.1", "--seed", "7");
    const layout = readFileSync(join(folder, "landscape/layout.toml"), "utf8");
    assert.match(layout, /--seed 7 --size 512/);
    for (const name of ["elevation.tif", "landcover.tif", "rivers.tif", "layout.toml"]) {
      const read = (from: string): Buffer => readFileSync(join(folder, from, name));
      assert.ok(read("landscape").equals(read("typed")), name);
    }
  }));
