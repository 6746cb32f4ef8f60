// Calls back while the page gets no animation frames. A browser slows a hidden page's own timers to one a
// second or less, but not a worker's.

const INTERVAL_MS = 16;
const FRAME_OVERDUE_MS = 100;

export class Timer {
  #worker;
  #frame;

  constructor(callback) {
    // The worker waits to be asked, so that its messages never pile up.
    const source = `onmessage = () => setTimeout(() => postMessage(0), ${INTERVAL_MS})`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    this.#worker = new Worker(url);
    URL.revokeObjectURL(url);
    this.#worker.onerror = () => console.error("a hidden tab will time out: allow `worker-src blob:`");

    let lastFrame = performance.now();
    const onFrame = () => {
      lastFrame = performance.now();
      this.#frame = requestAnimationFrame(onFrame);
    };
    onFrame();
    this.#worker.onmessage = () => {
      this.#worker.postMessage(0);
      // Not `document.hidden`: a frame that is scrolled out of sight is not drawn either.
      if (performance.now() - lastFrame > FRAME_OVERDUE_MS) callback();
    };
    this.#worker.postMessage(0);
  }

  stop() {
    cancelAnimationFrame(this.#frame);
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
