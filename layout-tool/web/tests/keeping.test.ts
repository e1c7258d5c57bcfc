// Edit loses no work, leaks no token, and shows what is on disk now.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import type { Page } from "playwright-core";

import { buttonOf, clickMap, press, type } from "./acting";
import { rowsOf, save, sectionOf } from "./editing";
import { PROGRAM, withTool } from "./harness";
import { eventually, mapDrawn } from "./looking";
import { asciiGrid } from "./terrains";

function demWith(knoll: number): string {
  return asciiGrid(66, 4, (x, y) => {
    return 50 + 0.05 * x + knoll * Math.exp(-((x - 190) ** 2 + (y - 70) ** 2) / 400);
  });
}

const LAYOUT = `[[source]]
path = "dem.asc"

[[zone]]
name = "ford"
bounds = [40, 40, 100, 80]
spacing = 4
`;
const SITE = { files: { "dem.asc": demWith(6), "site.toml": LAYOUT }, args: ["site.toml"] };

/** Presses `label`, and keeps the page from hearing of that job until the result is called. */
async function startUnheard(page: Page, label: string, path: string): Promise<() => void> {
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  const id = page.waitForResponse((reply) => reply.url().endsWith(path)).then((r) => r.json());
  await page.route("**/api/job?*", async (route) => {
    if (route.request().url().endsWith(`id=${(await id).job}`)) await released;
    // A request from before a reload is gone.
    await route.continue().catch(() => undefined);
  });
  await press(page, label);
  await id;
  return release;
}

async function reload(page: Page): Promise<void> {
  page.once("dialog", (dialog) => void dialog.accept());
  await page.reload();
}

test("the old database stays unless the page says that it was replaced", () =>
  withTool(SITE, async ({ page, folder, pid }) => {
    const database = join(folder, "site.ufdb");
    const panel = sectionOf(page, "Database");
    const spacing = sectionOf(page, "Zone").getByLabel("Spacing", { exact: true });
    await mapDrawn(page);
    await press(page, "Compile");
    await panel.getByText(/^Compiled /).waitFor();
    const old = readFileSync(database);
    const kept = async (why: string | RegExp): Promise<void> => {
      await panel.getByText(why).waitFor();
      await panel.getByText("site.ufdb is as it was.").waitFor();
      assert.ok(readFileSync(database).equals(old));
    };

    // To the program, a limit on the size of its files is a full disk.
    const limit = (bytes: string): unknown =>
      execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
    await clickMap(page, 70, 60);
    await type(spacing, "1");
    limit("50");
    await press(page, "Compile");
    await kept(/^Failed: site.ufdb: cannot be written/);
    await press(page, "Save");
    await page.getByText(/site.toml: cannot be written/).waitFor();
    assert.equal(readFileSync(join(folder, "site.toml"), "utf8"), LAYOUT);
    limit("unlimited");
    await save(page);
    assert.equal(await page.locator(".toasts p").count(), 0);

    // Nothing is read-only to root.
    if (process.getuid?.() !== 0) {
      chmodSync(folder, 0o500);
      await press(page, "Compile");
      await kept(/Permission denied/).finally(() => chmodSync(folder, 0o700));
    }

    // This has so many posts that it outlasts the test.
    await type(spacing, "0.002");
    await press(page, "Compile");
    await panel.getByText("Building pages").waitFor();
    await reload(page);
    await panel.getByText("Building pages").waitFor();
    assert.ok(await buttonOf(page, "Compile").isDisabled());
    await press(panel, "Cancel");
    await kept("Cancelled.");

    await mapDrawn(page);
    await clickMap(page, 70, 60);
    await type(spacing, "1");
    const release = await startUnheard(page, "Compile", "api/compile");
    await eventually(() => assert.ok(!readFileSync(database).equals(old)));
    await press(panel, "Cancel");
    release();
    await panel.getByText("It was too late to cancel, so site.ufdb has been replaced.").waitFor();
  }));

/** It is narrow, because the time that verifying takes goes with the area of its map. */
function stripWith(height: number): string {
  const header = "ncols 65\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 4\n";
  return header + `${"50.5 ".repeat(64)}${height}\n`.repeat(2);
}

const PLAIN = '[[source]]\npath = "dem.asc"\n';
const STRIP = { ...SITE, files: { "dem.asc": stripWith(51), "site.toml": PLAIN } };

test("Verify judges what is on disk now, as the command line does", () =>
  withTool(STRIP, async ({ page, folder, underfoot }) => {
    const panel = sectionOf(page, "Database");
    const verdict = panel.getByText(/^(Not v|V)erified: /);
    const agrees = async (passes: boolean): Promise<void> => {
      await press(page, "Verify");
      assert.equal((await verdict.innerText()).startsWith("Verified"), passes);
      const command = (): string => underfoot("verify", "site.ufdb", "--against", "site.toml");
      (passes ? assert.doesNotThrow : assert.throws)(command);
    };
    const change = async (name: string, text: string): Promise<void> => {
      writeFileSync(join(folder, name), text);
      // Files out of one archive have one time, and two DEMs may have one size.
      utimesSync(join(folder, name), 1e9, 1e9);
      await verdict.waitFor({ state: "detached" });
    };
    await mapDrawn(page);
    await press(page, "Compile");
    await panel.getByText(/^Compiled /).waitFor();
    await agrees(true);

    await change("dem.asc", stripWith(54));
    await panel.getByText("site.ufdb, from before").waitFor();
    await agrees(false);
    await change("dem.asc", stripWith(51));
    writeFileSync(join(folder, "site.toml"), `# Checked.\n${PLAIN}`);
    await agrees(true);
    await change("site.toml", `${PLAIN}z_offset = 2\n`);
    await agrees(false);
    await change("site.toml", PLAIN);
    await page.getByRole("button", { name: "dem.asc" }).click();
    await type(page.getByLabel("Raise by"), "200 cm");
    await save(page);
    await agrees(false);
    await verdict.getByText(/errors reach 2 m/).waitFor();

    // An error goes when another program cures it.
    rmSync(join(folder, "dem.asc"));
    rmSync(join(folder, "site.ufdb"));
    await sectionOf(page, "Sources").getByRole("alert").waitFor();
    assert.ok(await buttonOf(page, "Verify").isDisabled());
    await press(page, "Compile");
    await panel.getByText(/^Failed/).waitFor();
    writeFileSync(join(folder, "dem.asc"), stripWith(51));
    await eventually(async () => assert.equal(await page.getByRole("alert").count(), 0));
  }));

test("a scan takes the tolerance that is shown, outlasts a reload, and replaces the last", () =>
  withTool(SITE, async ({ page, folder, underfoot }) => {
    const tolerance = page.getByLabel("Tolerance to scan for");
    const panel = sectionOf(page, "Scan");
    await mapDrawn(page);
    let scans = 0;
    page.on("request", (request) => void (request.url().endsWith("api/scan") && scans++));
    await tolerance.fill("2 furlongs");
    await press(page, "Scan");
    await page.locator("input:invalid:focus").waitFor();
    await tolerance.fill("2 cm");
    const release = await startUnheard(page, "Scan", "api/scan");
    await reload(page);
    await buttonOf(panel, "Cancel").waitFor();
    release();
    await panel.getByText(/ hold 2 cm with /).waitFor();
    assert.equal(scans, 1);
    await press(page, "Accept all");

    // The coarsest zone brings along all the finer ones in it.
    await type(tolerance, "50 cm");
    await press(page, "Scan");
    await press(page, "One by one");
    while (await buttonOf(panel, "Accept").isVisible()) await press(panel, "Accept");
    await save(page);
    writeFileSync(join(folder, "first.toml"), LAYOUT);
    underfoot("scan", "first.toml", "--tolerance", "0.5", "-o", "scanned.toml");
    const hashOf = (layout: string): string =>
      JSON.parse(underfoot("compile", layout, "-o", "a.ufdb", "--json")).content_hash;
    assert.equal(hashOf("site.toml"), hashOf("scanned.toml"));

    await type(tolerance, "0.05");
    await press(page, "Scan");
    await press(page, "One by one");
    await press(page, "Previous");
    await press(panel, "Reject");
    await press(page, "Accept the rest");
    await press(page, "Compile");
    await page.getByText(/^Compiled /).waitFor();
    await press(page, "Verify");
    await page.getByText(/erified: .* against 5 cm/).waitFor();
  }));

const BY_HAND = `zone = [  # by hand
  # The ford floods.
  { name = 'ford', bounds = [4e1, 40, 1_00, 80], spacing = 1 },  # enough for lorries
  { name = "yard 1", spacing = 2, bounds = [
      120.0,  # the gate
      120,    # the wall
      160, 160,
  ] },
  { name = "yard 2", bounds = [0, 0, 8, 8], spacing = 2 },  # soon gone
]

[[source]]
path = "dem.asc"

[[source]]
path = "slab.obj"
up = "z"

[source.materials]  # from the artist
# Roads first.
"Road*" = 'asphalt'  # new in May
"*"     = "grass"    # all else
`;
const SLAB = "o Road1\nv 0 0 60\nv 40 0 60\nv 40 20 60\nv 0 20 60\nf 1 2 3 4\n";

test("a restart opens the saved layout, and edits touch only what they are about", () =>
  withTool(
    { files: { "dem.asc": demWith(6), "slab.obj": SLAB, "dem.toml": BY_HAND }, args: ["dem.asc"] },
    async ({ page, folder }) => {
      await page.getByText("This is dem.toml, which was saved earlier for dem.asc.").waitFor();
      await mapDrawn(page);
      await page.getByRole("button", { name: "slab.obj" }).click();
      await type(sectionOf(page, "Sources").getByLabel("Materials"), "Road* = gravel, * = grass");
      await clickMap(page, 140, 140);
      await type(sectionOf(page, "Zone").getByLabel("South"), "124");

      // Neither a zone that was selected before the filter nor Ctrl+A reaches what it hides.
      const filter = page.getByPlaceholder("Filter by name");
      await filter.fill("yard 2");
      await filter.blur();
      for (const key of ["Delete", "Control+a", "Delete"]) await page.keyboard.press(key);
      await clickMap(page, 70, 60);
      assert.deepEqual(await rowsOf(page), ["ford 1 40 40 100 80", "yard 1 2 120 124 160 160"]);
      await type(sectionOf(page, "Zone").getByLabel("North"), "84");
      await save(page);
      const expected = BY_HAND.replace("'asphalt'", "'gravel'")
        .replace("120, ", "124, ")
        .replace("80]", "84]")
        .replace(/.*soon gone\n/, "");
      assert.equal(readFileSync(join(folder, "dem.toml"), "utf8"), expected);
    },
  ));

test("the browser is given a private file, and never the token", () =>
  withTool(SITE, async ({ page, folder }) => {
    const browser = page.context().browser();
    await page.close();
    const [opener, record] = [join(folder, "xdg-open"), join(folder, "arguments")];
    writeFileSync(opener, `#!/bin/sh\necho "$@" > ${record}\n`, { mode: 0o700 });
    // The tool opens a browser only from a terminal, which `script` gives it.
    const env = { ...process.env, PATH: `${folder}:${process.env.PATH}`, DISPLAY: "none" };
    const tool = spawn("script", ["-qec", `exec '${PROGRAM}' layout site.toml`, "/dev/null"], {
      cwd: folder,
      env,
    });
    const ended = once(tool, "exit");
    const given = (): string => readFileSync(record, "utf8");
    try {
      await eventually(() => assert.match(given(), /open\.html\n$/));
      const file = given().trim();
      assert.doesNotMatch(file, /http|[0-9a-f]{32}/);
      assert.equal(statSync(dirname(file)).mode & 0o077, 0);
      const other = await browser?.newPage();
      await other?.goto(pathToFileURL(file).href, { waitUntil: "commit" });
      await mapDrawn(other as Page);
      await other?.close();
    } finally {
      tool.stdin.write("\x03");
      await ended;
    }
    assert.ok(!existsSync(dirname(given())));
  }));
