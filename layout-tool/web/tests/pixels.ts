// Reads the colours of the page as they are on the screen.

import type { Page } from "playwright-core";

import { pixelOf } from "./acting";

/** Red, green and blue of each pixel within `reach` of a place on the map. */
export async function coloursAt(page: Page, x: number, y: number, reach = 3): Promise<number[][]> {
  const [left, top] = await pixelOf(page, x, y);
  const clip = { x: left - reach, y: top - reach, width: 2 * reach, height: 2 * reach };
  const picture = (await page.screenshot({ clip })).toString("base64");
  return page.evaluate(async (encoded) => {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const all = [...(context?.getImageData(0, 0, image.width, image.height).data ?? [])];
    return all.flatMap((_, k) => (k % 4 === 0 ? [all.slice(k, k + 3)] : []));
  }, picture);
}
