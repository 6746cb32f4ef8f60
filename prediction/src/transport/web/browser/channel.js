// A WebTransport session or a WebSocket, as a queue that Rust polls.

const MAX_RECEIVED = 8192;
// What may wait in the browser: one update's burst, for a quarter of a second.
const MAX_UNSENT = 64;
const MAX_AGE_MS = 250;
// Lets a goodbye leave before the session closes.
const LINGER_MS = 200;

export class Channel {
  #received = [];
  #next = 0;
  #failure;
  #send;
  #close;

  static webtransport(url, hash) {
    return new Channel().#open((channel) => channel.#runWebTransport(url, hash?.slice()));
  }

  static websocket(url) {
    return new Channel().#open((channel) => channel.#runWebSocket(url));
  }

  #open(run) {
    run(this).then(
      () => (this.#failure ??= "it was closed"),
      (error) => (this.#failure ??= String(error?.message ?? error)),
    );
    return this;
  }

  async #runWebTransport(url, hash) {
    if (!globalThis.isSecureContext) throw "it needs a page on https:// or on localhost";
    if (!globalThis.WebTransport) throw "this browser does not have it";
    const pinned = hash ? { serverCertificateHashes: [{ algorithm: "sha-256", value: hash }] } : {};
    const session = new WebTransport(url, { congestionControl: "low-latency", ...pinned });
    session.closed.catch(() => {});
    this.#close = () => setTimeout(() => session.close(), this.#send ? LINGER_MS : 0);
    await session.ready;

    const datagrams = session.datagrams;
    // By default a browser keeps one each way. The limits have had two names.
    datagrams.incomingHighWaterMark = datagrams.incomingMaxBufferedDatagrams = MAX_RECEIVED;
    datagrams.outgoingHighWaterMark = datagrams.outgoingMaxBufferedDatagrams = MAX_UNSENT;
    datagrams.outgoingMaxAge = MAX_AGE_MS;
    const writer = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    this.maxBytes = () => datagrams.maxDatagramSize;
    // Chromium's `desiredSize` starts at 1, whatever the limit.
    let unsent = 0;
    const onSent = () => unsent--;
    this.#send = (bytes) => {
      if (unsent === MAX_UNSENT) return;
      unsent++;
      writer.write(bytes).then(onSent, onSent);
    };

    const reader = datagrams.readable.getReader();
    for (let read; !(read = await reader.read()).done; ) {
      // For a page that has stopped polling, the newest are of most use.
      if (this.#received.length >= MAX_RECEIVED) {
        this.#received.splice(0, Math.max(this.#next, MAX_RECEIVED / 2));
        this.#next = 0;
      }
      this.#received.push(read.value);
    }
  }

  #runWebSocket(url) {
    return new Promise((_, fail) => {
      const socket = new WebSocket(url);
      socket.binaryType = "arraybuffer";
      this.#close = () => socket.close();
      socket.onopen = () => (this.#send = (bytes) => socket.readyState === WebSocket.OPEN && socket.send(bytes));
      socket.onmessage = ({ data }) => {
        // A server stops well before this.
        if (this.#received.length >= MAX_RECEIVED) return socket.close();
        this.#received.push(new Uint8Array(data));
      };
      socket.onclose = ({ code }) => fail(`it was closed with code ${code}`);
    });
  }

  maxBytes() {
    return 65535;
  }

  send(bytes) {
    // They are a view of wasm's memory.
    this.#send?.(bytes.slice());
  }

  receive() {
    if (this.#next < this.#received.length) return this.#received[this.#next++];
    this.#received.length = this.#next = 0;
  }

  failure() {
    return this.#failure;
  }

  close() {
    this.#close?.();
  }
}
