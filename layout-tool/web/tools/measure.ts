// measure.ts FOLDER: the browser's half of bench/layout_tool.cpp, whose inputs lie in FOLDER.

import assert from "node:assert/strict";

import type { Page } from "playwright-core";

import { openTab } from "../tests/acting";
import { launchBrowser, openPage, startServer } from "../tests/harness";
import { estimated, eventually, mapDrawn, solidDrawn } from "../tests/looking";

const FRAMES = 240;
const folder = process.argv[2];
const browser = await launchBrowser();

/** Gives `work` the page, and the time at which the program was started. */
async function visit(input: string, work: (page: Page, start: number) => Promise<void>) {
  const faults: string[] = [];
  const start = performance.now();
  const server = await startServer(folder, [input]);
  try {
    const page = await openPage(browser, server.url, faults);
    await work(page, start);
    await page.close();
    assert.deepEqual(faults, []);
  } finally {
    await server.stop();
  }
}

/** Runs in the page: whether every tile has come, and the middle of the map has a colour. */
function hasMap(): boolean {
  const canvas = document.querySelector<HTMLCanvasElement>(".tiles-0 canvas");
  if (!canvas || !document.querySelector('[data-map="sketch"], [data-map="complete"]'))
    return false;
  const middle = canvas.getContext("2d")?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
  return middle?.data[3] === 255;
}

/** Runs in the page: drags the map round a circle, and gives the milliseconds between frames. */
async function pan(frames: number): Promise<number[]> {
  const map = document.querySelector(".ol-viewport") as HTMLElement;
  const send = (type: string, angle: number): void => {
    const [clientX, clientY] = [300 + 200 * Math.cos(angle), 320 + 200 * Math.sin(angle)];
    const event = { clientX, clientY, bubbles: true, isPrimary: true, pointerType: "mouse" };
    map.dispatchEvent(new PointerEvent(type, { ...event, buttons: type === "pointerup" ? 0 : 1 }));
  };
  const times: number[] = [];
  send("pointerdown", 0);
  for (let k = 1; k <= frames; k++) {
    send("pointermove", k / 20);
    times.push(await new Promise(requestAnimationFrame));
  }
  send("pointerup", frames / 20);
  return times.slice(1).map((time, k) => time - times[k]);
}

/** Runs in the page, with the button down: turns the 3D view, and gives its frames a second. */
async function orbit(frames: number): Promise<number> {
  const canvas = document.querySelector(".viewport canvas") as HTMLElement;
  const start = performance.now();
  for (let k = 1; k <= frames; k++) {
    const event = { pointerId: 1, pointerType: "mouse", clientX: 400 + 3 * k, clientY: 400 };
    canvas.dispatchEvent(new PointerEvent("pointermove", event));
    await new Promise(requestAnimationFrame);
  }
  return (1000 * frames) / (performance.now() - start);
}

/** Runs in the page: the milliseconds from a key to the second frame after it. */
async function press(key: string): Promise<number> {
  const start = performance.now();
  document.dispatchEvent(new KeyboardEvent("keydown", { key }));
  for (let k = 0; k < 2; k++) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

const since = (start: number): string => `${((performance.now() - start) / 1000).toFixed(2)} s`;

// The user's browser is already running.
await visit("0.toml", mapDrawn);

for (const input of ["fractal16384.bil", "tiled.tif"]) {
  await visit(input, async (page, start) => {
    await eventually(async () => assert.ok(await page.evaluate(hasMap)));
    const first = since(start);
    await mapDrawn(page);
    console.log(`${input.padEnd(18)} first map ${first}, every pixel read ${since(start)}`);
  });
}

for (const zones of [0, 20000]) {
  await visit(`${zones}.toml`, async (page, start) => {
    await mapDrawn(page);
    const opened = since(start);
    await estimated(page);
    const gaps = (await page.evaluate(pan, FRAMES)).sort((a, b) => a - b);
    const rate = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap);
    const [p95, worst] = [0.95, 1].map((share) => gaps[Math.floor(share * (gaps.length - 1))]);
    console.log(
      `${String(zones).padStart(6)} zones: map ${opened}; panning ${rate.toFixed(1)} frames/s, ` +
        `95 % within ${p95.toFixed(0)} ms, worst ${worst.toFixed(0)} ms`,
    );
    if (zones === 0) return;
    await page.getByRole("row").nth(1).click();
    const edited = performance.now();
    const shown = await page.evaluate(press, "]");
    await estimated(page);
    console.log(`  an edit is drawn in ${shown.toFixed(0)} ms, and estimated in ${since(edited)}`);
  });
}

await visit("0.toml", async (page) => {
  await openTab(page, "Inspect");
  await page.getByRole("button", { name: /^Compile (now|again)/ }).click();
  await page.getByRole("button", { name: "3D" }).click();
  const opened = performance.now();
  await solidDrawn(page);
  const whole = since(opened);
  await page.mouse.move(400, 400);
  await page.mouse.down();
  const rate = await page.evaluate(orbit, FRAMES / 2);
  console.log(`3D: every tile in ${whole}; orbiting ${rate.toFixed(1)} frames/s`);
});
await browser.close();
