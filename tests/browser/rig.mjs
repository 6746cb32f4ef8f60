// Starts a game's site, native players and Chromium. Everything stays on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const children = new Set();
process.on("exit", () => children.forEach((child) => child.kill()));

export function start(program, ...flags) {
  const child = spawn(`${process.env.PROGRAMS}/${program}`, flags, { stdio: ["ignore", "pipe", "pipe"] });
  children.add(child);
  const running = { log: "", lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
  child.stderr.on("data", (text) => (running.log += text));
  const exit = once(child, "exit");
  running.stop = () => (child.kill(), exit);
  return running;
}

export async function startSite(game = "arena", bots = 0) {
  const site = start("web", game, "--port", "0", "--bots", String(bots));
  const lastWord = async () => ((await site.lines.next()).value ?? assert.fail(site.log)).split(" ").at(-1);
  site.url = await lastWord();
  site.udp = await lastWord();
  site.match = async () => (await fetch(`${site.url}match`)).json();
  site.invite = async (account) => (await fetch(`${site.url}join?account=${account}`, { method: "POST" })).json();
  return site;
}

export function startBrowser() {
  return puppeteer.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--enable-unsafe-swiftshader",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
    // A hidden tab must be slowed as a player's is.
    ignoreDefaultArgs: [
      "--disable-background-timer-throttling",
      "--disable-backgrounding-occluded-windows",
      "--disable-renderer-backgrounding",
    ],
    // Without a graphics card, a larger one would draw only a few frames a second.
    defaultViewport: { width: 480, height: 270 },
  });
}

/** Waits for something truthy, and gives it. */
export async function until(what, get, seconds = 30) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(50)) {
    const value = await get();
    if (value) return value;
  }
  assert.fail(`it never happened: ${what}`);
}

/** A game in a tab. Its `invite` can be set, to stand in for the site's matchmaker. */
export async function openTab(test, browser, site, { invite, prepare } = {}) {
  const page = await browser.newPage();
  const tab = { page, invite, console: [], errors: [] };
  test.after(async () => {
    await page.close();
    assert.deepEqual(tab.errors, []);
  });
  page.on("console", (message) => tab.console.push(message.text()));
  page.on("pageerror", (error) => tab.errors.push(String(error)));
  await page.exposeFunction("otherInvitation", () => tab.invite?.());
  await page.evaluateOnNewDocument(() => {
    globalThis.onGameUpdate = (game) => (globalThis.game = game);
    const realFetch = fetch;
    globalThis.fetch = async (url, options) => {
      const other = url.startsWith("join") && (await otherInvitation());
      return other ? Response.json(other) : realFetch(url, options);
    };
  });
  if (prepare) await page.evaluateOnNewDocument(prepare);

  tab.text = (id) => page.$eval(`#${id}`, (it) => it.textContent);
  tab.game = () => page.evaluate(() => globalThis.game);
  tab.state = () => page.evaluate(() => document.body.dataset.state);
  tab.reaches = async (wanted) => {
    const state = await until(`the page is ${wanted}`, async () => {
      const state = await tab.state();
      return [wanted, "broken", ...(wanted === "playing" ? ["ended"] : [])].includes(state) && state;
    });
    assert.equal(state, wanted, `${await tab.text("message")}\n${tab.console.join("\n")}`);
  };
  tab.screenshot = async (name) => {
    mkdirSync(process.env.SCREENSHOTS, { recursive: true });
    const small = page.viewport();
    await page.setViewport({ width: 1280, height: 720 });
    await sleep(1000);
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
    await page.setViewport(small);
  };
  await page.goto(site.url);
  return tab;
}
