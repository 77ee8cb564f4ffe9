/** Counts steps while a replay plays, by the time that has passed and not by frames. */
export class Clock {
  /** Steps a second. */
  speed = 10;
  #frame = 0;

  /** @param {(steps: number) => void} advance */
  constructor(advance) {
    this.advance = advance;
  }

  get isRunning() {
    return this.#frame !== 0;
  }

  start() {
    let last = performance.now();
    let due = 0;
    const tick = (/** @type {number} */ now) => {
      // A hidden tab gets no frames, and must not leap ahead when it is shown again.
      due += (Math.max(0, Math.min(now - last, 250)) / 1000) * this.speed;
      last = now;
      this.#frame = requestAnimationFrame(tick);
      const steps = Math.floor(due);
      due -= steps;
      if (steps > 0) this.advance(steps);
    };
    this.stop();
    this.#frame = requestAnimationFrame(tick);
  }

  stop() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
  }
}
