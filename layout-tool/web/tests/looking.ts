// Waits for what the page shows, and reads it.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";

import type { Locator, Page } from "playwright-core";

import { PATIENCE_MILLISECONDS } from "./harness";

/** With no graphics card, the 3D view costs less than half as much in a window of this size. */
export const SMALL_WINDOW = { width: 900, height: 600 };

/** Repeats `check` until it no longer throws. Playwright's waitForFunction would need eval. */
export async function eventually(check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MILLISECONDS; ; await pause(20)) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** One frame tells a view of its new size, and the next draws it. */
export async function laidOut(page: Page): Promise<void> {
  await page.evaluate(async () => {
    for (let k = 0; k < 2; k++) await new Promise(requestAnimationFrame);
  });
}

/** Waits until the map shows the sources in full. */
export async function mapDrawn(page: Page): Promise<void> {
  await page.locator('.stage[data-map="complete"]').waitFor();
}

export async function solidDrawn(page: Page): Promise<void> {
  await laidOut(page);
  await page.locator('.viewport[aria-busy="false"]').waitFor();
}

export async function estimated(page: Page): Promise<void> {
  await page.locator('.estimate[aria-busy="false"]').waitFor();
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
