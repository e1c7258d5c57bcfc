// Runs the real program, and its page in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";

import { type Browser, type Page, chromium } from "playwright-core";

export const PROGRAM = resolve(process.env.UNDERFOOT_PROGRAM ?? "build/bin/underfoot");
export const PATIENCE_MILLISECONDS = 25_000;

/** Starts the browser that run.sh has found. */
export function launchBrowser(): Promise<Browser> {
  const webgl = ["--use-angle=swiftshader-webgl", "--enable-unsafe-swiftshader"];
  const quiet = ["--disable-quic", "--disable-sync", "--disable-background-networking"];
  const args = [...webgl, ...quiet, "--disable-gpu-compositing", "--disable-accelerated-2d-canvas"];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

export interface Server {
  url: string;
  pid?: number;
  /** Gives its exit status. */
  stop(): Promise<number | null>;
}

/** Starts `underfoot layout` in `folder`. */
export async function startServer(folder: string, args: string[]): Promise<Server> {
  const child = spawn(PROGRAM, ["layout", "--no-browser", ...args], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(child, "exit");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
  assert.equal(typeof url, "string", "underfoot layout ended without an address");
  const stop = async (): Promise<number | null> => {
    child.kill("SIGTERM");
    return (await exit)[0];
  };
  return { url, pid: child.pid, stop };
}

/** `faults` gathers console errors, exceptions, and requests to anywhere but the server. */
export async function openPage(browser: Browser, url: string, faults: string[]): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  page.on("console", (message) => void (message.type() === "error" && faults.push(message.text())));
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("request", (request) => {
    const own = [url, "blob:", "data:"].some((start) => request.url().startsWith(start));
    if (!own) faults.push(`asked for ${request.url()}`);
  });
  const longestDelay = Number(process.env.UNDERFOOT_REQUEST_DELAY_MS);
  if (longestDelay > 0) {
    await page.route("**", async (route) => {
      // Most delays are short and a few are long, so that requests overtake each other.
      await pause(longestDelay * Math.random() ** 4);
      await route.continue().catch(() => undefined);
    });
  }
  await page.goto(url);
  return page;
}

export interface Setup {
  /** By their paths in a new folder. */
  files?: Record<string, string | Uint8Array>;
  /** Runs before the tool starts. */
  prepare?(tool: Pick<Tool, "folder" | "underfoot">): void;
  /** Of `underfoot layout`. */
  args?: string[];
}

export interface Tool {
  page: Page;
  folder: string;
  /** Of `underfoot layout`. */
  pid?: number;
  /** Runs the program in the folder, and gives its output. Throws unless it exits with 0. */
  underfoot(...args: string[]): string;
}

let shared: Promise<Browser> | undefined;
let idle: NodeJS.Timeout | undefined;

/** Fails if the page logs an error, or the tool does not stop cleanly. */
export async function withTool(setup: Setup, test: (tool: Tool) => Promise<void>): Promise<void> {
  clearTimeout(idle);
  const browser = await (shared ??= launchBrowser());
  const folder = mkdtempSync(join(tmpdir(), "underfoot-page-"));
  const underfoot = (...args: string[]): string =>
    execFileSync(PROGRAM, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  const faults: string[] = [];
  let server: Server | undefined;
  try {
    for (const [name, content] of Object.entries(setup.files ?? {})) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    setup.prepare?.({ folder, underfoot });
    server = await startServer(folder, setup.args ?? []);
    const page = await openPage(browser, server.url, faults);
    await test({ page, folder, underfoot, pid: server.pid }).catch(async (error) => {
      const picture = process.env.UNDERFOOT_FAILURE_PICTURE;
      if (picture) await page.screenshot({ path: picture });
      console.error(...faults);
      throw error;
    });
    assert.deepEqual(faults, []);
    await page.close();
    assert.equal(await server.stop(), 0);
  } finally {
    await Promise.all(browser.contexts().map((context) => context.close()));
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
    // The next test of the file, if there is one, takes the browser over.
    idle = setTimeout(() => {
      shared = undefined;
      void browser.close();
    }, 200);
  }
}
