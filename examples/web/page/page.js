// Loads the game, fetches its invitations, and says how its connection stands.
// The states are loading, connecting, playing, ended and broken.

const MAX_DETAILS = 4;
const MATCHMAKER_TIMEOUT_MS = 10_000;

const element = (id) => document.getElementById(id);
const state = () => document.body.dataset.state;
let wantsInvitation = true;
let invitation;
let details = [];

function show(newState, message) {
  document.body.dataset.state = newState;
  const isOver = newState === "ended" || newState === "broken";
  element("cover").hidden = newState === "playing";
  element("transport").hidden = newState !== "playing";
  element("message").textContent = message;
  element("progress").hidden = isOver;
  element("progress").removeAttribute("value");
  element("details").textContent = isOver ? details.join("\n") : "";
  element("again").hidden = !isOver;
  element(isOver ? "again" : "glcanvas").focus();
}

element("again").onclick = () => {
  if (state() === "broken") return location.reload();
  details = [];
  wantsInvitation = true;
  show("connecting", "Connecting…");
};

// A tab keeps its account through a reload, and so returns as the same player.
function account() {
  const fresh = crypto.getRandomValues(new BigUint64Array(1))[0];
  try {
    return (sessionStorage.account ??= fresh);
  } catch {
    return fresh;
  }
}

async function fetchInvitation() {
  show("connecting", "Connecting…");
  try {
    const signal = AbortSignal.timeout(MATCHMAKER_TIMEOUT_MS);
    const response = await fetch(`join?account=${account()}`, { method: "POST", signal });
    if (!response.ok) throw new Error(`${response.status}: ${(await response.text()).slice(0, 200)}`);
    const { webtransport, websocket, hash, token } = await response.json();
    invitation = { webtransport, websocket, hash: hash && Uint8Array.from(hash), token: Uint8Array.from(token) };
  } catch (error) {
    page.log(error.message);
    page.ended("The site gave no invitation to a match. Its server may be down.");
  }
}

// What the game calls.
globalThis.page = {
  // Only a tab that is drawn asks, so that no token runs out in the background.
  takeInvitation() {
    if (wantsInvitation) fetchInvitation();
    const taken = invitation;
    [wantsInvitation, invitation] = [false, undefined];
    return taken;
  },
  playing(transport) {
    details = [];
    element("transport").textContent = transport;
    show("playing", "");
  },
  ended(why) {
    if (state() !== "ended") show("ended", why);
  },
  crashed(why) {
    page.log(why);
    show("broken", "The game stopped because of a fault.");
  },
  log(line) {
    console.warn(line);
    details = [...details, line].slice(-MAX_DETAILS);
  },
  isWatched: () => "onGameUpdate" in globalThis,
  watch: (json) => globalThis.onGameUpdate(JSON.parse(json)),
};

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  // Unknown if the host compresses it.
  const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  let loaded = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      if (total) element("progress").value = (loaded += chunk.length) / total;
      output.enqueue(chunk);
    },
  });
  const headers = { "Content-Type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body.pipeThrough(counter), { headers }));
}

// One module serves both miniquad's gl.js, whose names are global, and wasm-bindgen's scripts.
async function start() {
  if (!document.createElement("canvas").getContext("webgl")) {
    return show("broken", "This game needs WebGL, which your browser lacks or has turned off.");
  }
  const [module, bindings] = await Promise.all([download("game_bg.wasm"), import("./game_bg.js")]);
  for (const { module: name } of WebAssembly.Module.imports(module)) importObject[name] ??= await import(name);
  const { exports } = await WebAssembly.instantiate(module, importObject);
  [wasm_exports, wasm_memory] = [exports, exports.memory];
  bindings.__wbg_set_wasm(exports);
  exports.__wbindgen_start();
}

start().catch((error) => {
  page.log(error.message);
  show("broken", "The game could not be loaded.");
});
