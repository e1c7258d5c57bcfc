// The pictures of Inspect, Run and Generate. The places suit the demo's terrain.

import type { Page } from "playwright-core";

import { clickMap } from "../tests/harness";
import { openTab, press, solidDrawn } from "../tests/valley";

type Shoot = (page: Page, name: string) => Promise<void>;

/** Clicks at shares of the terrain's width and height, from the south-west. */
async function click(page: Page, across: number, up: number): Promise<void> {
  const { bounds } = await page.evaluate(async () => (await fetch("api/inspect/terrain")).json());
  const [xmin, ymin, xmax, ymax] = bounds;
  await clickMap(page, xmin + across * (xmax - xmin), ymin + up * (ymax - ymin));
}

async function type(page: Page, name: string, value: string): Promise<void> {
  await page.getByLabel(name).and(page.locator("input")).first().fill(value);
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
}

export async function inspect(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Inspect");
  await page.getByRole("button", { name: /^Compile (now|again)/ }).click();
  await page.getByLabel("Database").waitFor();
  await press(page, "Profile");
  await click(page, 0.05, 0.3);
  await click(page, 0.95, 0.72);
  await press(page, "Probe");
  await page.getByText("largest difference").waitFor();
  await click(page, 0.5, 0.463);
  await shoot(page, "inspect");
  await page.keyboard.press("Escape");
}

export async function run(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Run");
  await type(page, "Name", `demo-${process.pid}`);
  await type(page, "Memory", "8M");
  await press(page, "Start a server");
  await press(page, "Route");
  await click(page, 0.6, 0.065);
  await click(page, 0.2, 0.73);
  await type(page, "River stage", "1.5");
  await press(page, "Fire");
  await type(page, "Min. density", "0.3");
  await click(page, 0.39, 0.16);
  await press(page, "Watch");
  await type(page, "Vehicles", "3");
  // On another terrain there may be no route.
  await page.waitForTimeout(3000);
  if (await page.getByRole("button", { name: "Drive it" }).isEnabled()) {
    await press(page, "Drive it");
    await page.getByText("20.0 m/s").first().waitFor();
  }
  await page.mouse.move(470, 410);
  await page.mouse.wheel(0, -150);
  await shoot(page, "run");
  await press(page, "3D");
  await solidDrawn(page);
  await shoot(page, "3d");
  await press(page, "Stop");
}

export async function generate(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Generate");
  await type(page, "Size", "2048");
  await type(page, "Relief", "160");
  await page.getByText(/^1\d\d,\d+ of 263,169 drops/).waitFor();
  await press(page, "Pause");
  await shoot(page, "generate");
}
