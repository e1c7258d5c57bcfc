// The pictures of Inspect, Run and Generate. The places suit the demo's terrain.

import type { Page } from "playwright-core";

import { clickMap, openTab, press } from "../tests/acting";
import { solidDrawn } from "../tests/looking";

type Shoot = (page: Page, name: string) => Promise<void>;

async function type(page: Page, name: string, value: string): Promise<void> {
  await page.getByLabel(name).and(page.locator("input")).first().fill(value);
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
}

export async function inspect(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Inspect");
  await page.getByRole("button", { name: /^Compile (now|again)/ }).click();
  await page.getByLabel("Database").waitFor();
  await press(page, "Profile");
  await clickMap(page, 450, 700);
  await clickMap(page, 575, 700);
  await press(page, "Probe");
  await page.getByText("largest difference").waitFor();
  await clickMap(page, 512, 700);
  await shoot(page, "inspect");
  await page.keyboard.press("Escape");
}

export async function run(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Run");
  await type(page, "Name", `demo-${process.pid}`);
  await type(page, "Memory", "6M");
  await press(page, "Start a server");
  await press(page, "Route");
  await clickMap(page, 80, 330);
  await clickMap(page, 860, 330);
  await type(page, "River stage", "3");
  await press(page, "Fire");
  await type(page, "Radius", "140");
  await clickMap(page, 340, 150);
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
  await page.getByLabel("Zone outlines").uncheck();
  await page.mouse.move(430, 470);
  for (let step = 0; step < 4; step++) await page.mouse.wheel(0, -120);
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
