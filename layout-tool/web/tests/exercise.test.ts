// An exercise outlasts a reload, a second window and its server's death, and its vehicles arrive.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Locator, Page } from "playwright-core";

import { clickMap, openTab, pixelOf, press, type } from "./acting";
import { withTool } from "./harness";
import { assertNear, eventually } from "./looking";
import { coloursAt } from "./pixels";
import { answerAt, listed, NAME, openRun } from "./running";
import { VALLEY, valley } from "./terrains";

interface Listed {
  kind: string;
  id?: string;
  stage?: number;
}

function fieldOf(page: Page, name: string): Locator {
  return page.getByRole("textbox", { name: new RegExp(`^${name}`) });
}

test("an exercise", (t) =>
  withTool(VALLEY, async (tool) => {
    const { page, underfoot } = tool;
    const events = (): Listed[] => JSON.parse(underfoot("event", NAME, "list", "--json")).events;
    const status = (): { loader_pid: number; cursors: { pid: number }[] } =>
      JSON.parse(underfoot("status", NAME, "--json"));
    const [alert, drive] = [page.getByRole("alert"), page.getByLabel("Drive", { exact: true })];
    const reload = async (): Promise<void> => {
      await page.reload();
      await openTab(page, "Run");
    };
    const isWet = async (x: number, y: number): Promise<boolean> =>
      (await coloursAt(page, x, y)).every(([r, , b]) => b > r + 60);
    const stage = fieldOf(page, "River stage");
    const reset = async (): Promise<void> => {
      underfoot("event", NAME, "reset");
      await listed(page, "Reset");
    };

    await t.test("its settings outlast a reload, and every window sees it start", async () => {
      await openRun(page);
      await fieldOf(page, "Memory").fill("1K");
      await press(page, "Start a server");
      await alert.getByText("did not start").waitFor();
      await fieldOf(page, "Memory").fill("48M");
      await alert.waitFor({ state: "hidden" });
      await page.getByLabel("Soft soil").check();
      await reload();
      const second = await page.context().browser()?.newPage();
      assert.ok(second);
      await second.goto(page.url());
      await second.getByRole("tab", { name: "Run" }).click();
      await press(page, "Start a server");
      for (const window of [page, second]) await window.getByText("of 48M").waitFor();
      await second.close();
    });

    await t.test("a window that does not know of the server cannot replace it", async () => {
      const pid = status().loader_pid;
      const body = { name: `${NAME}-2`, memory: "8M", soil: false };
      for (const action of ["serve", "attach"]) {
        const reply = await page.request.post(`${page.url()}api/run/${action}`, { data: body });
        assert.match(await reply.text(), /another window has the server/);
      }
      assert.equal(status().loader_pid, pid);
    });

    await t.test("the stage is that of any flood from the rivers, and can be lowered", async () => {
      underfoot("event", NAME, "flood", "--stage", "3", "--id", "storm");
      underfoot("event", NAME, "flood", "--stage", "2");
      await eventually(async () => assert.equal(await stage.inputValue(), "3"));
      await type(stage, "150 cm");
      await listed(page, "Flood: stage 1.5 m");
      assertNear(Number(answerAt(tool, 100, 266).water_depth), 1, 0.1);
      await page.mouse.move(...(await pixelOf(page, 100, 266)));
      await page.locator(".reading").getByText(/^water (9\d(\.\d)? cm|1(\.0\d)? m) deep/).waitFor();
    });

    await t.test("arrow keys send stages in order, however slow the answers", async () => {
      const before = events().length;
      let release = (): void => undefined;
      await page.route("**/run/stage", async (route) => {
        await new Promise<void>((resolve) => (release = resolve));
        await route.continue();
      });
      const slider = page.getByRole("slider", { name: "River stage" });
      for (let k = 0; k < 3; k++) await slider.press("ArrowRight");
      await eventually(() => (release(), assert.ok(events().length > before)));
      await listed(page, /stage 1\.(55|65) m/);
      for (let k = 0; k < 2; k++) await slider.press("ArrowRight");
      await eventually(() => (release(), assert.equal(events().at(-1)?.stage, 1.75)));
      await page.unroute("**/run/stage");
      const sent = events().map((event) => event.stage ?? 0);
      assert.deepEqual(sent.slice(before), sent.slice(before).sort());
      await type(stage, "0");
      await listed(page, "Retreat");
      assert.equal(await page.getByRole("button", { name: "Drain floods" }).isEnabled(), false);
      await reset();
    });

    await t.test("a dry flood is refused, and a double click places one event", async () => {
      const before = events().length;
      await press(page, "Flood");
      await type(fieldOf(page, "Depth there"), "-1");
      await clickMap(page, 400, 400);
      await alert.getByText(/^flood: .* not under the water; give it more depth$/).waitFor();
      await press(page, "Fire");
      await alert.waitFor({ state: "hidden" });
      await page.mouse.dblclick(...(await pixelOf(page, 400, 100)));
      await press(page, "Crater");
      await page.mouse.dblclick(...(await pixelOf(page, 400, 400)));
      await listed(page, /^at (39\d|40\d)(\.\d)?, (39\d|40\d)/);
      await press(page, "Berm");
      await page.mouse.dblclick(...(await pixelOf(page, 300, 450)));
      await page.mouse.dblclick(...(await pixelOf(page, 400, 450)));
      await listed(page, "Berm: 2 m high, 8 m wide");
      const kinds = events().map(({ kind }) => kind);
      assert.deepEqual(kinds.slice(before), ["fire", "crater", "berm"]);
      for (const y of [400, 450]) assert.match(answerAt(tool, 399, y).overlay, /deformed/);
      await page.mouse.move(...(await pixelOf(page, 400, 400)));
      const moved = page.locator(".reading").getByText(/^ground moved to [\d.]+ m/);
      // Until the server answers, the reading is that of the berm.
      await eventually(async () => {
        assertNear(Number(/[\d.]+/.exec(await moved.innerText())), valley(400, 400) - 2, 0.2);
      });
      await press(page, "Watch");
      await reset();
    });

    await t.test("a message names a field by its label, and goes once it is cured", async () => {
      await press(page, "Fire");
      await type(fieldOf(page, "Min. density"), "2");
      await clickMap(page, 400, 100);
      await alert.getByText("“Min. density”").waitFor();
      await type(fieldOf(page, "Min. density"), "0.1");
      await alert.waitFor({ state: "hidden" });
      await press(page, "Watch");

      const route = page.getByLabel("Route", { exact: true }).getByRole("status");
      await type(fieldOf(page, "From"), "230, 190");
      await type(fieldOf(page, "To"), "230, 330");
      await type(fieldOf(page, "Steepest"), "-5");
      await route.getByText(/^“Steepest”/).waitFor();
      await type(fieldOf(page, "Steepest"), "30");
      await route.getByText("The route is 140 m long.").waitFor();
    });

    await t.test("a vehicle that is cut off says so, and leaves ruts", async () => {
      // At this pace it cannot reach the river before the events do.
      await type(fieldOf(page, "Speed"), "0.02");
      await press(page, "Drive it");
      await drive.getByText("Driving.").waitFor();
      underfoot("event", NAME, "flood", "--stage", "2", "--id", "storm");
      await drive.getByText("Driving. Planned again 1 time.").waitFor();
      underfoot("event", NAME, "barrier", "--line", "0,350,512,310", "--crest", "30");
      await drive.getByText(/cut off until the next event: [^:]*barrier/).waitFor();
      await page.mouse.move(...(await pixelOf(page, 230.8, 190)));
      await page.locator(".reading").getByText(/^rut [\d.]+ [cm]m deep/).waitFor();
    });

    await t.test("a dead server's events are shown after a reload, and come back", async () => {
      const before = { events: events(), ...status() };
      process.kill(before.loader_pid, "SIGKILL");
      await alert.getByText("The server has gone").waitFor();
      await reload();
      await listed(page, "Barrier: crest 30.00 m");
      await eventually(async () => assert.ok(await isWet(100, 266)));
      assert.equal(await fieldOf(page, "To").inputValue(), "230, 330");
      await press(page, "Start again");
      await alert.getByText("The server has gone").waitFor({ state: "hidden" });
      await page.locator(".lamp.running").waitFor();
      await eventually(() => assert.deepEqual(events(), before.events));
      assert.equal(status().cursors[0].pid, before.cursors[0].pid);
      await press(page, "Undo");
      await drive.getByText("Driving. Planned again 3 times.").waitFor();
    });

    await t.test("it goes round the flood, and arrives", async () => {
      await type(fieldOf(page, "Speed"), "100");
      await press(page, "Drive it");
      await drive.getByText("The vehicle has arrived.").waitFor();
      // Straight through the water, it would have left ruts there.
      const ruts = (y: number): string[] =>
        [229.2, 230.8].map((x) => answerAt(tool, x, y).overlay);
      assert.deepEqual(ruts(256), ["flooded", "flooded"]);
      await press(page, "Stop");
      await page.getByRole("dialog").getByText("1 event will be lost").waitFor();
      await press(page, "Stop the server");
      await page.getByRole("button", { name: "Start a server" }).waitFor();
    });
  }));
