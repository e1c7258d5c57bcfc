// What the tests of Edit share.

import type { Locator, Page } from "playwright-core";

import { press } from "./acting";
import { estimated } from "./looking";

export function sectionOf(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** A field of the source that is selected. */
export function sourceField(page: Page, label: string): Locator {
  return sectionOf(page, "Sources").getByLabel(label, { exact: true });
}

export async function sourceNumber(page: Page, label: string): Promise<number> {
  return Number(await sourceField(page, label).inputValue());
}

/** The rows of the table, from the top: name, spacing, west, south, east, north. */
export function rowsOf(page: Page): Promise<string[]> {
  return page
    .locator(".sheet [role=row]")
    .evaluateAll((rows) =>
      rows
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((row) => [...row.querySelectorAll("input")].map(({ value }) => value).join(" ")),
    );
}

export async function save(page: Page): Promise<void> {
  await page.keyboard.press("Control+s");
  await page.locator(".saving").getByText("saved", { exact: true }).waitFor();
}

/** Adds a file of the folder, and waits until the layout has it. The map may not show it yet. */
export async function choose(page: Page, kind: string, name: string): Promise<void> {
  await press(page, `Add ${kind}`);
  await page.getByRole("dialog").getByRole("button", { name }).click();
  await page.locator(".entry[aria-expanded=true]", { hasText: name.split("/").at(-1) }).waitFor();
}

/** Adds a file of the folder, and waits until the sources have been opened with it. */
export async function add(page: Page, kind: string, name: string): Promise<void> {
  await choose(page, kind, name);
  await estimated(page);
}
