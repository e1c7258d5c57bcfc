// What the tests of Run share.

import type { Page } from "playwright-core";

import { openTab } from "./acting";
import type { Tool } from "./harness";

export const NAME = `page-test-${process.pid}`;

/** What another process, attached to the server, finds at a point. */
export function answerAt({ underfoot }: Tool, ...place: number[]): Record<string, string> {
  const [keys, values] = underfoot("query", "--attach", NAME, ...place.map(String))
    .split("\n")
    .map((line) => line.split(","));
  return Object.fromEntries(keys.map((key, k) => [key, values[k]]));
}

export function listed(page: Page, text: string | RegExp): Promise<void> {
  return page.getByLabel("Events").getByRole("row").first().getByText(text).waitFor();
}

export async function openRun(page: Page): Promise<void> {
  await openTab(page, "Run");
  await page.getByRole("textbox", { name: "Name" }).fill(NAME);
}
