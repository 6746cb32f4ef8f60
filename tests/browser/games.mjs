// The games in a real browser, beside a native player. `.ci/browser` runs it.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openTab, start, startBrowser, startSite, until } from "./rig.mjs";

const site = await startSite();
const browser = await startBrowser();
test.after(() => Promise.all([browser.close(), site.stop()]));

const withoutWebTransport = () => delete globalThis.WebTransport;
const TRANSPORTS = { WebTransport: undefined, WebSocket: withoutWebTransport };
const distance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);
const refusals = async (cause) => (await site.match()).refusals[cause] ?? 0;

/** Waits until the tab plays, and gives its player. The page and the server must name the same transport. */
async function playsOver(tab, transport) {
  await tab.reaches("playing");
  const { player } = await tab.game();
  assert.equal(await tab.text("transport"), transport);
  assert.equal((await site.match()).transports[player], transport);
  return player;
}

/** Rolls one way and back, as a crate may be in the way, until the server has the ball elsewhere. */
async function rolls(tab, player) {
  const place = async () => (await site.match()).positions[player];
  const from = await until("the ball is there", place);
  const keys = ["KeyW", "KeyD", "KeyS", "KeyA"];
  await until("the server moves the ball", async () => {
    await tab.page.keyboard.down(keys[0]);
    await sleep(700);
    await tab.page.keyboard.up(keys[0]);
    keys.push(keys.shift());
    return distance(from, await place()) > 1;
  });
}

for (const [transport, prepare] of Object.entries(TRANSPORTS)) {
  test(`over ${transport}, a player rolls, sees a native player, and is back after a reload`, async (t) => {
    const tab = await openTab(t, browser, site, { prepare });
    const player = await playsOver(tab, transport);
    const place = async () => (await site.match()).positions[player];
    const atRest = await until("the ball is there", place);
    await sleep(1500);
    assert(distance(atRest, await place()) < 0.1, "it moves with no key down");
    await rolls(tab, player);

    const native = start("arena", "--headless", "--seconds", "600", "--join", site.udp);
    t.after(native.stop);
    const other = await until("the native player joins", async () => {
      const { transports } = await site.match();
      return Object.keys(transports).find((it) => transports[it] === "Udp");
    });
    const seen = async () => (await tab.game()).positions[other];
    const first = await until("the page shows the native player", seen);
    await until("the page shows it moving", async () => distance(first, await seen()) > 2);
    await tab.screenshot(transport);
    await native.stop();

    await tab.page.reload();
    assert.equal(await playsOver(tab, transport), player);
    await rolls(tab, player);
    const size = () => [glcanvas.clientWidth - innerWidth, glcanvas.clientHeight - innerHeight];
    assert.deepEqual(await tab.page.evaluate(size), [0, 0]);
  });

  test(`over ${transport}, a used token is refused, and trying again works`, async (t) => {
    const invitation = await site.invite(1);
    const tab = await openTab(t, browser, site, { prepare, invite: () => invitation });
    const player = await playsOver(tab, transport);
    await tab.page.keyboard.press("Escape");
    await tab.reaches("ended");
    assert.equal(await tab.text("message"), "You left the match.");
    await until("the server hears of it", async () => !(await site.match()).transports[player], 5);

    const before = await refusals("UsedToken");
    await tab.page.click("#again");
    await until("it is refused", async () => /refused the connection/.test(await tab.text("message")));
    assert.equal(await refusals("UsedToken"), before + 1);
    await tab.screenshot("refused");

    tab.invite = undefined;
    await tab.page.click("#again");
    await rolls(tab, await playsOver(tab, transport));
  });

  test(`over ${transport}, a hidden tab stays in the match`, async (t) => {
    const tab = await openTab(t, browser, site, { prepare });
    const player = await playsOver(tab, transport);
    const front = await browser.newPage();
    await front.bringToFront();
    await until("the tab is hidden", () => tab.page.evaluate(() => document.hidden));
    await tab.page.evaluate(() => requestAnimationFrame(() => (globalThis.wasDrawn = true)));
    // The game's timeout is 10 seconds.
    await sleep(13_000);
    assert.equal(await tab.page.evaluate(() => globalThis.wasDrawn), undefined);
    assert.equal((await site.match()).transports[player], transport);
    await front.close();
    await tab.page.bringToFront();
    await rolls(tab, player);
  });
}

test("a token of another server is refused, and that server's end is shown", async (t) => {
  const other = await startSite();
  t.after(other.stop);
  const invite = async () => ({ ...(await site.invite(2)), token: (await other.invite(2)).token });
  const tab = await openTab(t, browser, site, { invite });
  await tab.reaches("ended");
  assert.match(await tab.text("message"), /refused the connection/);
  assert.equal(await refusals("InvalidToken"), 1);

  // That server takes only its own page.
  tab.invite = () => other.invite(2);
  await tab.page.click("#again");
  await until("the origin is refused", async () => (await other.match()).refusals.Origin);

  const second = await openTab(t, browser, other);
  await second.reaches("playing");
  await other.stop();
  await second.reaches("ended");
  assert.equal(await second.text("message"), "The server shut down.");
});

test("where WebTransport is blocked, the same token joins over the WebSocket", async (t) => {
  const silent = createSocket("udp4").bind(0, "127.0.0.1");
  await once(silent, "listening");
  const webtransport = `https://127.0.0.1:${silent.address().port}`;
  const tab = await openTab(t, browser, site, { invite: async () => ({ ...(await site.invite(3)), webtransport }) });
  t.after(() => silent.close());
  await rolls(tab, await playsOver(tab, "WebSocket"));
});

test("a wrong certificate is named by the server, and by the page if the fallback fails too", async (t) => {
  const hash = Array(32).fill(1);
  const tab = await openTab(t, browser, site, { invite: async () => ({ ...(await site.invite(4)), hash }) });
  await playsOver(tab, "WebSocket");
  assert.equal(await refusals("Certificate"), 1);
  assert.match(site.log, /rejected the server's certificate: the page must pin/);

  const websocket = site.url.replace("http", "ws");
  tab.invite = async () => ({ ...(await site.invite(4)), hash, websocket });
  await tab.page.reload();
  await tab.reaches("ended");
  assert.match(await tab.text("message"), /did not answer.*certificate/);
  assert.match(await tab.text("details"), /WebTransport: .*\n.*WebSocket: /);
  await tab.screenshot("unreachable");
});

test("a stalled WebSocket queues little either way, and plays on", async (t) => {
  const invitation = await site.invite(5);
  let stalled;
  const proxy = createServer((near) => {
    const far = connect(new URL(invitation.websocket).port, "127.0.0.1");
    for (const [way, from, to] of [["up", near, far], ["down", far, near]]) {
      from.setNoDelay().on("error", () => {}).on("close", () => to.destroy());
      from.on("data", (bytes) => (stalled ? stalled.push({ way, to, bytes, time: Date.now() }) : to.write(bytes)));
    }
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const websocket = `ws://127.0.0.1:${proxy.address().port}`;
  const tab = await openTab(t, browser, site, { prepare: withoutWebTransport, invite: () => ({ ...invitation, websocket }) });
  t.after(() => proxy.close());
  const player = await playsOver(tab, "WebSocket");

  const start = Date.now();
  stalled = [];
  await sleep(5000);
  // A count alone is 8 bytes at most.
  const late = stalled.filter((it) => it.time > start + 2000 && it.bytes.length > 8);
  assert.deepEqual(late.map((it) => it.way), []);
  assert.equal(new Set(stalled.map((it) => it.way)).size, 2);
  stalled.forEach((it) => it.to.write(it.bytes));
  stalled = undefined;
  await rolls(tab, player);
});

for (const game of ["squad", "rally"]) {
  test(`${game} starts at Enter, and moves by keys beside a bot`, async (t) => {
    const site = await startSite(game, 1);
    t.after(site.stop);
    const tab = await openTab(t, browser, site);
    await tab.reaches("playing");
    const { player } = await tab.game();
    const places = async () => (await site.match()).positions;
    const bot = Object.keys(await places()).find((it) => it !== String(player));
    const start = await places();
    await tab.page.keyboard.press("Enter");
    await until("the bot sets off", async () => distance(start[bot], (await places())[bot]) > 25, 60);
    const from = (await places())[player];
    await tab.page.keyboard.down("KeyW");
    await until("the server moves the player", async () => distance(from, (await places())[player]) > 2);
    await tab.screenshot(game);
  });
}
