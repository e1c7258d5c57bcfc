// A line of a panel that says what is wrong, for as long as it is.

import { messageOf } from "../api";
import { el } from "../dom";
import { latest } from "../latest";

export class Notice {
  readonly element = el("p", { className: "error", role: "alert", hidden: true });

  /** `words` gives the page's own words for those of the command line. */
  constructor(private readonly words: Record<string, string> = {}) {}

  show(error: unknown): void {
    const text = Object.entries(this.words).reduce(
      (message, [theirs, own]) => message.replaceAll(theirs, own),
      messageOf(error),
    );
    if (text !== this.element.textContent) this.element.textContent = text;
    this.element.hidden = text === "";
  }

  clear(): void {
    this.show("");
  }

  /** Shows how `work` fails, or nothing once it has succeeded. */
  async attempt(work: Promise<unknown>): Promise<void> {
    await work.then(
      () => this.clear(),
      (error) => this.show(error),
    );
  }

  /** As `latest`, with the outcome of the last run shown here. */
  latest(work: () => Promise<void>): () => void {
    return latest(
      () => work().then(() => this.clear()),
      (error) => this.show(error),
    );
  }
}
