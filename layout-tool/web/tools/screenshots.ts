// screenshots.ts LAYOUT FOLDER [TAB...]: takes the docs' pictures. See scripts/screenshots.

import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";

import type { Page } from "playwright-core";

import { press } from "../tests/acting";
import { launchBrowser, openPage, startServer } from "../tests/harness";
import { estimated, mapDrawn } from "../tests/looking";
import { generate, inspect, run } from "./compiled_views";

const [layout, folder, ...named] = process.argv.slice(2);
const QUIET_MILLISECONDS = 1500;

let lastTile = 0;

/** Waits until no more tiles come. */
async function shoot(page: Page, name: string): Promise<void> {
  do await page.waitForTimeout(QUIET_MILLISECONDS);
  while (Date.now() - lastTile < QUIET_MILLISECONDS);
  await page.screenshot({ path: join(folder, `layout-${name}.jpg`), type: "jpeg", quality: 78 });
}

async function edit(page: Page): Promise<void> {
  await page.keyboard.press("d");
  await page.mouse.move(400, 250);
  await page.mouse.down();
  await page.mouse.move(510, 330, { steps: 3 });
  await page.mouse.up();
  await page.keyboard.press("n");
  await page.keyboard.type("test ground\n");
  await estimated(page);
  await shoot(page, "edit");
  for (const key of ["Control+z", "Control+z", "Escape"]) await page.keyboard.press(key);
}

async function grade(page: Page): Promise<void> {
  await page.getByRole("button", { name: "OpenDRIVE" }).click();
  await press(page, "Show");
  await page.waitForTimeout(QUIET_MILLISECONDS);
  await page.keyboard.press("-");
  await shoot(page, "grade");
  await page.keyboard.press("Escape");
  await press(page, "All");
}

async function scan(page: Page): Promise<void> {
  // The tolerance is loosened until there is a subdivision to show.
  const tolerance = page.getByLabel("Tolerance to scan for");
  for (let tries = 0; tries < 6; tries++) {
    await press(page, "Scan");
    const summary = await page.getByText(/^[\d,]+ zones? hold/).innerText();
    if (parseInt(summary.replace(",", "")) >= 30 || tries === 5) break;
    await press(page, "Reject all");
    await tolerance.fill(String(2 * Number(await tolerance.inputValue())));
  }
  await shoot(page, "scan");
  await press(page, "Reject all");
}

const VIEWS = new Map([
  ["edit", [edit, grade, scan]],
  ["inspect", [inspect]],
  ["run", [run]],
  ["generate", [generate]],
]);
const views = (named.length > 0 ? named : [...VIEWS.keys()]).flatMap(
  (tab) => VIEWS.get(tab) ?? assert.fail(`${tab}: name one of ${[...VIEWS.keys()].join(", ")}`),
);

const browser = await launchBrowser();
const server = await startServer(dirname(layout), [basename(layout)]);
try {
  const faults: string[] = [];
  const page = await openPage(browser, server.url, faults);
  page.setDefaultTimeout(600_000);
  page.on("requestfinished", (request) => {
    if (request.url().includes("spacing=")) lastTile = Date.now();
  });
  await mapDrawn(page);
  for (const view of views) await view(page, shoot);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
  await server.stop();
}
