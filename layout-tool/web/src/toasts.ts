// Failures that have no place in a panel. Each leaves when it is cured, clicked or old.

import { RequestError, answered, messageOf } from "./api";
import { el } from "./dom";

const TOAST_MILLISECONDS = 9000;

export class Toasts {
  readonly element = el("div", { className: "toasts" });
  /** By their text. */
  private readonly shown = new Map<string, { toast: HTMLElement; error: unknown; timer: number }>();

  constructor() {
    answered.watch((request) => {
      for (const [text, { error }] of this.shown) {
        if (error instanceof RequestError && ["", request].includes(error.request)) {
          this.remove(text);
        }
      }
    });
  }

  show(error: unknown): void {
    const text = messageOf(error);
    const remove = (): void => this.remove(text);
    const old = this.shown.get(text);
    clearTimeout(old?.timer);
    const toast =
      old?.toast ??
      this.element.appendChild(
        el("p", { className: "error", role: "alert", onclick: remove }, text),
      );
    this.shown.set(text, { toast, error, timer: window.setTimeout(remove, TOAST_MILLISECONDS) });
  }

  /** For when what they were about has changed. */
  clear(): void {
    for (const text of this.shown.keys()) this.remove(text);
  }

  private remove(text: string): void {
    const old = this.shown.get(text);
    clearTimeout(old?.timer);
    old?.toast.remove();
    this.shown.delete(text);
  }
}
