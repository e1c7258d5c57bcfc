// A terrain whose heights are known, for the tests of Inspect and Run.

import assert from "node:assert/strict";

import type { Locator, Page } from "playwright-core";

import { asciiGrid, mapDrawn, type Setup } from "./harness";

/** A wooded valley of 512 x 512 m, whose river runs west along y = 256. */
export function ground(x: number, y: number): number {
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
    "valley.asc": asciiGrid(129, 4, ground),
    "bridge.obj": `${CORNERS.map((corner) => `v ${corner} ${DECK}\n`).join("")}f 1 2 3 4\n`,
  },
  prepare: ({ underfoot }) => void underfoot("compile", "site.toml", "-o", "site.ufdb"),
  args: ["site.toml"],
};

export async function openTab(page: Page, name: string): Promise<void> {
  await mapDrawn(page);
  await page.getByRole("tab", { name }).click();
}

export function press(page: Page, name: string): Promise<void> {
  return page.getByRole("button", { name, exact: true }).click();
}

export async function solidDrawn(page: Page): Promise<void> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.locator('.viewport[aria-busy="false"]').waitFor();
}

/** Repeats `check` until it no longer throws. */
export async function eventually(check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 60_000; ; ) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  }
}

export function assertNear(actual: number, expected: number, tolerance: number): void {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

/** The shares of the pixels of an element, as it is on the screen, that look like each thing. */
export async function colourShares(
  element: Locator,
): Promise<Record<"forest" | "asphalt" | "water" | "ash", number>> {
  const picture = (await element.screenshot()).toString("base64");
  return element.page().evaluate(async (encoded) => {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const pixels = context?.getImageData(0, 0, image.width, image.height).data ?? [];
    const shares = { forest: 0, asphalt: 0, water: 0, ash: 0 };
    for (let k = 0; k < pixels.length; k += 4) {
      const [r, g, b] = [pixels[k], pixels[k + 1], pixels[k + 2]];
      const share = 4 / pixels.length;
      if (g > r + 25 && g > b + 25) shares.forest += share;
      if (r > 95 && r < 125 && b - r >= 5 && b - r <= 11 && g >= r) shares.asphalt += share;
      if (b > r + 80 && g > r + 30) shares.water += share;
      if (r < 90 && r > g && r > b + 12) shares.ash += share;
    }
    return shares;
  }, picture);
}
