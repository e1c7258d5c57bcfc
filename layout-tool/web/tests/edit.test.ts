// Edit, as a user would go through it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { buttonOf, clickMap, dragMap, pixelOf, press, type } from "./acting";
import { add, rowsOf, save, sectionOf, sourceField, sourceNumber } from "./editing";
import { withTool } from "./harness";
import { estimated, eventually, mapDrawn } from "./looking";
import { asciiGrid } from "./terrains";

/** A plane, with a knoll at (190, 70). */
function ground(x: number, y: number): number {
  return 50 + 0.05 * x + 0.02 * y + 6 * Math.exp(-((x - 190) ** 2 + (y - 70) ** 2) / 200);
}

/** Verify takes up to 1024 steps of a power of two, so 258 m take half as many as 256 m do. */
const DEM = asciiGrid(130, 2, ground);
const LAYOUT = `# Surveyed in May.
[[source]]
path = "dem.asc"  # from the county

# The ford floods.
[[zone]]
name = "ford"
bounds = [40, 40, 100, 80]
spacing = 1  # enough for lorries
`;
const SITE = { files: { "dem.asc": DEM, "site.toml": LAYOUT }, args: ["site.toml"] };

test("a DEM is zoned, scanned, saved, compiled and probed, as the command line would", () =>
  withTool(
    { files: { "dem.asc": DEM }, args: ["dem.asc"] },
    async ({ page, folder, underfoot }) => {
      const name = "<img src=x onerror=alert(1)>";
      page.on("dialog", () => assert.fail("a name was run as script"));
      await mapDrawn(page);
      await page.mouse.move(...(await pixelOf(page, 60, 200)));
      await page.getByText(/^z 5(6\.9|7\.0)\d+ m, dirt$/).waitFor();

      await press(page, "Draw zone");
      await dragMap(page, [40, 120], [100, 180]);
      await type(sectionOf(page, "Zone").getByLabel("Name"), name);
      assert.deepEqual(await rowsOf(page), [`${name} 1 40 120 100 180`]);
      assert.equal(await page.locator('img[src="x"]').count(), 0);

      await type(page.getByLabel("Tolerance to scan for"), "0.05");
      await Promise.all([page.waitForResponse(/api\/heat/), press(page, "Scan")]);
      await press(page, "Accept all");
      await save(page);
      await press(page, "Compile");
      await page.getByText(/^Compiled /).waitFor();
      await press(page, "Verify");
      await page.getByText(/^Verified: .* against 5 cm/).waitFor();

      const hashOf = (...args: string[]): string =>
        JSON.parse(underfoot(...args, "--json")).content_hash;
      const hash = hashOf("info", "dem.ufdb");
      assert.equal(hashOf("compile", "dem.toml", "-o", "saved.ufdb"), hash);
      const drawn = `[[zone]]\nname = "${name}"\nbounds = [40, 120, 100, 180]\nspacing = 1\n`;
      writeFileSync(join(folder, "own.toml"), `[[source]]\npath = "dem.asc"\n${drawn}`);
      underfoot("scan", "own.toml", "--tolerance", "0.05", "-o", "scanned.toml");
      assert.equal(hashOf("compile", "scanned.toml", "-o", "scanned.ufdb"), hash);

      await page.getByRole("tab", { name: "Inspect" }).click();
      await sectionOf(page, "Surfaces").waitFor();
      await clickMap(page, 70, 150);
      await sectionOf(page, "Zone").getByText(name).waitFor();
      const probed = parseFloat(await page.locator(".surface b").innerText());
      assert.ok(Math.abs(probed - ground(70, 150)) < 0.06, `the probe gave ${probed}`);
      assert.equal(await page.locator('img[src="x"]').count(), 0);
    },
  ));

test("zones are moved, resized, split and deleted with snapping, and all of it is undone", () =>
  withTool(SITE, async ({ page, folder }) => {
    const has = async (...rows: string[]): Promise<void> =>
      assert.deepEqual(await rowsOf(page), rows);
    await mapDrawn(page);
    await clickMap(page, 70, 60);
    await page.keyboard.press("]");
    await dragMap(page, [70, 60], [90.2, 99.8]);
    await has("ford 2 60 80 120 120");
    await dragMap(page, [120, 120], [140.2, 159.8]);
    await page.keyboard.press("ArrowLeft");
    await has("ford 2 58 80 138 160");
    await page.keyboard.press("s");
    await clickMap(page, 100.2, 150);
    await has("ford 2 58 80 100 160", "ford 2 2 100 80 138 160");

    // An edge attracts more than the lattice does.
    const east = page.locator(".sheet [role=row]").last().getByLabel("East");
    await type(east, "137.25");
    await type(east, "12");
    assert.match(await east.evaluate((input: HTMLInputElement) => input.validationMessage), /less/);
    await east.press("Escape");
    await page.keyboard.press("d");
    await dragMap(page, [139, 20], [200, 40]);
    await has("ford 2 58 80 100 160", "ford 2 2 100 80 137.25 160", "zone 1 2 137.25 20 200 40");
    await page.keyboard.press("Delete");
    await save(page);
    const saved = (): string => readFileSync(join(folder, "site.toml"), "utf8");
    const ford = LAYOUT.replace("[40, 40, 100, 80]", "[58, 80, 100, 160]");
    const bounds = "[100.0, 80.0, 137.25, 160.0]";
    const half = `[[zone]]\nname = "ford 2"\nbounds = ${bounds}\nspacing = 2.0\n`;
    assert.equal(saved(), `${ford.replace("spacing = 1 ", "spacing = 2 ")}\n${half}`);

    for (let k = 0; k < 8; k++) await page.keyboard.press("Control+z");
    assert.ok(await buttonOf(page, "Undo").isDisabled());
    await save(page);
    assert.equal(saved(), LAYOUT);
    await press(page, "Redo");
    await has("ford 2 40 40 100 80");

    // A name that is still being typed outlasts a drag.
    await clickMap(page, 70, 60);
    await sectionOf(page, "Zone").getByLabel("Name").fill("weir");
    await dragMap(page, [70, 60], [90.2, 60]);
    await has("weir 2 60 40 120 80");

    // The same value again is no change, so there is still something to redo.
    await page.keyboard.press("Control+z");
    await type(sectionOf(page, "Zone").getByLabel("West"), "40.0");
    assert.ok(await buttonOf(page, "Redo").isEnabled());

    // A change that is undone before it is sent leaves the estimate standing.
    await estimated(page);
    await page.evaluate(() => {
      document.dispatchEvent(new KeyboardEvent("keydown", { key: "]" }));
      document.dispatchEvent(new KeyboardEvent("keydown", { key: "z", ctrlKey: true }));
    });
    await estimated(page);
  }));

test("advice is taken zone by zone, and errors appear at what caused them", () =>
  withTool(SITE, async ({ page }) => {
    await mapDrawn(page);
    await type(page.getByLabel("Tolerance to scan for"), "0.05");
    await press(page, "Scan");
    await press(page, "One by one");
    await page.keyboard.press("r");
    await clickMap(page, 190, 70);
    await sectionOf(page, "Scan")
      .getByText(/^\d+ of \d+: 2 m$/)
      .waitFor();
    await press(page, "Accept");
    await press(page, "Reject the rest");
    const [taken, ...others] = await rowsOf(page);
    assert.match(taken, /^scanned 2 1\d\d \d\d 2\d\d \d\d+$/);
    assert.deepEqual(others, ["ford 1 40 40 100 80"]);

    await clickMap(page, 190, 70);
    const zone = sectionOf(page, "Zone");
    await type(zone.getByLabel("Spacing", { exact: true }), "16");
    await page.getByText("Layout settings").click();
    await type(sectionOf(page, "Sources").getByLabel("Tolerance (m)"), "0.05");
    await page.keyboard.press("Control+Enter");
    await page.getByText(/^Compiled /).waitFor();
    await press(page, "Verify");
    await zone.getByText(/It is off by/).waitFor();
    await type(zone.getByLabel("Spacing", { exact: true }), "0.0001");
    await zone.getByRole("alert").getByText(/pages/).waitFor();
    assert.equal(
      await page.locator('[data-problem="error"] input').first().inputValue(),
      "scanned",
    );

    await type(zone.getByLabel("Spacing", { exact: true }), "0.002");
    await press(page, "Compile");
    await page.getByText("Building pages").waitFor();
    assert.ok(await buttonOf(page, "Verify").isDisabled());
    await page.keyboard.press("Control+Enter");
    await press(page, "Cancel");
    await page.getByText("Cancelled.").waitFor();
  }));

const SLAB = "v 0 0 0\nv 40 0 0\nv 40 20 0\nv 0 20 0\nf 1 2 3\nf 1 3 4\n";
const CREEK = JSON.stringify({
  type: "LineString",
  coordinates: [
    [0, 0],
    [200, 200],
  ],
});
const files = { "dem.asc": DEM, "parts/slab.obj": SLAB, "cover.asc": asciiGrid(9, 32, () => 42) };

test("from nothing, a DEM is opened and a mesh and land cover are added and placed", () =>
  withTool({ files: { ...files, "creek.geojson": CREEK } }, async ({ page, folder }) => {
    await page.getByRole("button", { name: "dem.asc" }).waitFor();
    assert.equal(await page.locator('.estimate[aria-busy="true"]').count(), 0);
    await page.getByRole("button", { name: "dem.asc" }).click();
    await mapDrawn(page);
    const sources = sectionOf(page, "Sources");
    const valueIs = (label: string, value: string): Promise<void> =>
      eventually(async () => assert.equal(await sourceField(page, label).inputValue(), value));

    await add(page, "Mesh", "slab.obj");
    await valueIs("x", "109");
    const south = await sourceNumber(page, "y");
    await dragMap(page, [129, south + 10], [88, 188]);
    const perMetre = ((await pixelOf(page, 100, 0))[0] - (await pixelOf(page, 0, 0))[0]) / 100;
    await dragMap(page, [88, 198 + 26 / perMetre], [10, 188]);
    await valueIs("Yaw (°)", "90");
    await type(sourceField(page, "z"), "80");

    await add(page, "Land cover", "cover.asc");
    const cover = sources.locator(".input", { hasText: "cover.asc" });
    await cover
      .getByRole("alert")
      .getByText(/has no legend/)
      .waitFor();
    await type(cover.getByLabel("Legend"), '{ 42 = "snow" }');
    await cover.getByRole("alert").waitFor({ state: "detached" });
    await page.mouse.move(...(await pixelOf(page, 88, 204)));
    await page.getByText("z 80.000 m, snow, top of 2").waitFor();

    const traced = page.waitForResponse(async (reply) => {
      const text = reply.url().includes("api/job") ? await reply.text() : "";
      return text.includes('"lines":[[0.0,0.0,200.0,200.0]]');
    });
    await add(page, "River", "creek.geojson");
    await traced;
    await press(sources, "Remove");
    await save(page);
    const saved = readFileSync(join(folder, "dem.toml"), "utf8");
    const [x, y] = saved.match(/x = (.*), y = (.*), z = 80.0, yaw_deg = 90.0/)?.slice(1) ?? [];
    assert.ok(Math.hypot(Number(x) - 98, Number(y) - 168) < 1.5, saved);
    assert.match(saved, /path = "parts\/slab.obj"[^]*legend = { 42 = "snow" }\n$/);
  }));

test("neither unsaved work nor a change on disk is lost in silence", () =>
  withTool(SITE, async ({ page, folder }) => {
    const read = (name: string): string => readFileSync(join(folder, name), "utf8");
    await mapDrawn(page);
    await clickMap(page, 70, 60);
    await page.keyboard.press("[");
    await estimated(page);
    const warned = page.waitForEvent("dialog").then(async (dialog) => {
      await dialog.accept();
      return dialog.type();
    });
    await page.reload();
    assert.equal(await warned, "beforeunload");
    await mapDrawn(page);
    assert.deepEqual(await rowsOf(page), ["ford 0.5 40 40 100 80"]);

    await press(page, "Open…");
    await page.getByRole("dialog").getByRole("button", { name: "dem.asc" }).click();
    await press(page.getByRole("dialog", { name: "Unsaved changes" }), "Cancel");

    writeFileSync(join(folder, "site.toml"), "# A colleague's.\n");
    await press(page, "Save");
    await press(page, "Save mine as a copy");
    await page.getByText("site-2.toml").waitFor();
    assert.equal(read("site.toml"), "# A colleague's.\n");
    assert.equal(read("site-2.toml"), LAYOUT.replace("spacing = 1 ", "spacing = 0.5 "));
  }));
