/** Counts the deliveries and jobs that have not ended, so that `close` can wait for them. */
export class UnderWay {
  #count = 0;
  #closed: Promise<void> | undefined;
  #onIdle: (() => void) | undefined;

  get isClosing(): boolean {
    return this.#closed !== undefined;
  }

  begin(): void {
    this.#count++;
  }

  end(): void {
    if (--this.#count === 0) this.#onIdle?.();
  }

  close(): Promise<void> {
    return (this.#closed ??= new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.#count === 0) resolve();
    }));
  }
}
