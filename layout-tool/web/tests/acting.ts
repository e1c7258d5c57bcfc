// What a user does in the page.

import type { Locator, Page } from "playwright-core";

import { laidOut, mapDrawn } from "./looking";

export function buttonOf(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export function press(within: Page | Locator, name: string): Promise<void> {
  return buttonOf(within, name).click();
}

export async function type(field: Locator, text: string): Promise<void> {
  await field.fill(text);
  await field.press("Enter");
}

export async function openTab(page: Page, name: string): Promise<void> {
  await mapDrawn(page);
  await page.getByRole("tab", { name }).click();
}

/** Where on the page a place of the map is, found from the status bar as a user would. */
export async function pixelOf(page: Page, x: number, y: number): Promise<[number, number]> {
  const read = async (left: number, top: number): Promise<number[]> => {
    await page.mouse.move(left, top);
    return (await page.locator(".position").innerText()).match(/-?[\d.]+/g)?.map(Number) ?? [];
  };
  await laidOut(page);
  const [[west, north], [east]] = [await read(100, 300), await read(700, 300)];
  const scale = 600 / (east - west);
  return [100 + (x - west) * scale, 300 + (north - y) * scale];
}

export async function clickMap(page: Page, x: number, y: number): Promise<void> {
  await page.mouse.click(...(await pixelOf(page, x, y)));
}

export async function dragMap(page: Page, from: number[], to: number[]): Promise<void> {
  const [start, end] = [await pixelOf(page, from[0], from[1]), await pixelOf(page, to[0], to[1])];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 3 });
  await page.mouse.up();
}
