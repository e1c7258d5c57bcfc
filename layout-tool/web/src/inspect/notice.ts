// A line of a panel that says what is wrong, for as long as it is.

import { messageOf } from "../api";
import { el } from "../dom";
import { latest } from "../latest";
import { withLabels } from "../wording";

export class Notice {
  readonly element = el("p", { className: "error", role: "alert", hidden: true });

  /** `labels` has the label of the field for each key or flag that a message may name. */
  constructor(private readonly labels: Record<string, string> = {}) {}

  show(error: unknown): void {
    const asKey = (flag: string, key: string): string => (key in this.labels ? `\`${key}\`` : flag);
    // The panel shows one server, so its name adds nothing to a refusal of an event.
    const message = messageOf(error).replace(/^server "[^"]*": (?=\w+: )/, "");
    const text = withLabels(message.replaceAll(/--(\w+)/g, asKey), this.labels);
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
