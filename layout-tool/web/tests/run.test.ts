import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { clickMap, press } from "./acting";
import { PROGRAM, withTool } from "./harness";
import { assertNear, colourShares, eventually, SMALL_WINDOW, solidDrawn } from "./looking";
import { answerAt, listed, NAME, openRun } from "./running";
import { VALLEY } from "./terrains";

test("the panel's events reach a vehicle, the map, the 3D view and the route", async () => {
  await withTool(VALLEY, async (tool) => {
    const { page, underfoot } = tool;
    await openRun(page);
    await press(page, "Start a server");
    await press(page, "Route");
    await clickMap(page, 60, 120);
    await clickMap(page, 60, 400);
    const route = page.getByLabel("Route", { exact: true }).getByRole("status");
    await route.getByText(/The route is 2[78]\d m long/).waitFor();
    const map = page.locator(".map");
    const dry = await colourShares(map);

    await page.getByRole("slider", { name: "River stage" }).fill("2");
    await listed(page, "Flood “rivers”: stage 2 m");
    const wet = answerAt(tool, 100, 266);
    assert.equal(wet.overlay, "flooded");
    assertNear(Number(wet.water_depth), 1.5, 0.1);
    assert.equal(answerAt(tool, 256, 256).overlay, "none");
    await eventually(async () => assert.ok((await colourShares(map)).water > dry.water + 0.03));
    // Only the bridge leads across now.
    await route.getByText(/The route is [56]\d\d m long/).waitFor();

    await press(page, "Drive it");
    const vehicle = page.getByLabel("Vehicles").locator(".vehicle");
    await vehicle.getByText("20.0 m/s").waitFor();
    assert.equal(JSON.parse(underfoot("status", NAME, "--json")).cursors.length, 1);
    await press(page, "Stop driving");
    await vehicle.waitFor({ state: "detached" });

    await press(page, "Fire");
    await clickMap(page, 400, 100);
    await listed(page, "Fire: within 500 m");
    assert.equal(answerAt(tool, 300, 50).overlay, "burned");
    assert.equal(answerAt(tool, 400, 400).overlay, "none");

    await press(page, "Patch");
    await clickMap(page, 400, 400);
    await listed(page, "Patch: ice");
    assert.equal(answerAt(tool, 400, 400).overlay, "patched");
    await press(page, "Undo");
    await listed(page, "Undo");
    assert.equal(answerAt(tool, 400, 400).overlay, "none");

    await press(page, "Barrier");
    await clickMap(page, 230, 300);
    await clickMap(page, 280, 300);
    await listed(page, "Barrier: crest 17.50 m");

    const friction = Number(answerAt(tool, 400, 400).friction);
    await page.getByRole("slider", { name: "Wetness" }).fill("1");
    await listed(page, "Weather: wetness 1");
    assert.ok(Number(answerAt(tool, 400, 400).friction) < friction);

    await page.setViewportSize(SMALL_WINDOW);
    await press(page, "3D");
    await solidDrawn(page);
    const view = page.getByLabel("3D view");
    const shares = await colourShares(view);
    assert.ok(shares.water > 0.01 && shares.ash > 0.03, JSON.stringify(shares));
    underfoot("event", NAME, "reset");
    await listed(page, "Reset");
    await eventually(async () => assert.ok((await colourShares(view)).water < 0.001));
  });
  // The tool has ended, and its server with it.
  assert.deepEqual(
    readdirSync("/dev/shm").filter((file) => file.includes(NAME)),
    [],
  );
});

test("a server that is missing, dies, restarts or serves another database is said so", () =>
  withTool(VALLEY, async ({ page, folder, underfoot }) => {
    let server: ChildProcess | undefined;
    const serve = async (file: string): Promise<void> => {
      const child = spawn(PROGRAM, ["serve", file, "--name", NAME], { cwd: folder });
      server = child;
      await once(child.stdout, "data");
    };
    const end = async (signal: NodeJS.Signals): Promise<void> => {
      if (server?.kill(signal)) await once(server, "exit");
    };
    const said = (text: string | RegExp): Promise<void> =>
      page.getByRole("alert").getByText(text).waitFor();
    try {
      await openRun(page);
      await press(page, "Attach");
      await said(NAME);

      await serve("site.ufdb");
      underfoot("event", NAME, "flood", "--stage", "1");
      await press(page, "Attach");
      await listed(page, "stage 1 m");
      await end("SIGKILL");
      await said("The server has gone");
      await serve("site.ufdb");
      await said("The server has restarted 1 time.");
      await page.getByText("0 m² flooded").waitFor();

      await end("SIGTERM");
      underfoot("compile", "valley.asc", "-o", "other.ufdb");
      await serve("other.ufdb");
      await said("now serves another database");
      await press(page, "Attach again");
      await said("another database than this layout's");
      await press(page, "Detach");
      await page.getByRole("button", { name: "Start a server" }).waitFor();
      assert.match(underfoot("status", NAME), /running/);
    } finally {
      await end("SIGTERM");
    }
  }));
