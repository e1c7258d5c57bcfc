// The pictures of Inspect, Run and Generate. The places suit the demo's terrain.

import type { Page } from "playwright-core";

import { clickMap, openTab, pixelOf, press } from "../tests/acting";
import { solidDrawn } from "../tests/looking";

type Shoot = (page: Page, name: string) => Promise<void>;

async function type(page: Page, name: string, value: string): Promise<void> {
  await page.getByRole("textbox", { name: new RegExp(`^${name}`) }).fill(value);
  await page.evaluate(() => (document.activeElement as HTMLElement).blur());
}

async function foldLayers(page: Page): Promise<void> {
  await page.locator(".layers").evaluate((layers) => layers.removeAttribute("open"));
}

async function zoom(page: Page, at: [number, number], notches: number): Promise<void> {
  await page.mouse.move(...at);
  for (let step = 0; step < notches; step++) {
    await page.mouse.wheel(0, -120);
    await page.waitForTimeout(400);
  }
}

export async function inspect(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Inspect");
  await page.getByRole("button", { name: /^Compile (now|again)/ }).click();
  await page.getByLabel("Database").waitFor();
  await foldLayers(page);
  await type(page, "From", "484, 688");
  await type(page, "To", "536, 712");
  await page.getByText("largest difference").waitFor();
  await type(page, "At", "512, 698");
  await press(page, "All");
  await page.waitForTimeout(1000);
  await zoom(page, await pixelOf(page, 512, 700), 11);
  await shoot(page, "inspect");
  await page.keyboard.press("Escape");
  await press(page, "All");
}

export async function run(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Run");
  await foldLayers(page);
  await type(page, "Name", `demo-${process.pid}`);
  await type(page, "Memory", "6M");
  await page.getByLabel("Soft soil").check();
  await press(page, "Start a server");
  await type(page, "From", "80, 330");
  await type(page, "To", "860, 330");
  await type(page, "River stage", "3");
  await press(page, "Fire");
  await type(page, "Radius", "140");
  await clickMap(page, 340, 150);
  await press(page, "Berm");
  await clickMap(page, 130, 500);
  await clickMap(page, 260, 400);
  await press(page, "Watch");
  await type(page, "Vehicles", "3");
  await type(page, "Speed", "8");
  await press(page, "Drive it");
  await zoom(page, [470, 410], 1);
  // Long enough for the ruts to show at this scale.
  await page.waitForTimeout(20_000);
  await shoot(page, "run");
  await press(page, "3D");
  await solidDrawn(page);
  await page.getByLabel("Zone outlines").uncheck();
  await zoom(page, [430, 470], 4);
  await shoot(page, "3d");
  await press(page, "Map");
  await press(page, "Stop driving");

  await openTab(page, "Inspect");
  await page.getByRole("combobox", { name: "Vehicle" }).selectOption("truck");
  await page.getByText("No-go").waitFor();
  await page.mouse.move(400, 400);
  await shoot(page, "mobility");
  await openTab(page, "Run");
  await press(page, "Stop");
  await press(page, "Stop the server");
}

export async function generate(page: Page, shoot: Shoot): Promise<void> {
  await openTab(page, "Generate");
  await type(page, "Size", "2048");
  await type(page, "Relief", "160");
  await page.getByText(/^1\d\d,\d+ of 263,169 drops/).waitFor();
  await press(page, "Pause");
  await shoot(page, "generate");
}
