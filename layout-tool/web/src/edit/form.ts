// Fields that show values of the layout. They are updated in place, so typing is never disturbed.

import { el, field, select } from "../dom";
import { onTyped } from "../typing";

export interface Binding {
  read(): string;
  /** Throws Error to refuse the text. */
  write(text: string): void;
}

export class Form {
  private readonly updates: (() => void)[] = [];

  input(label: string, binding: Binding, placeholder = ""): HTMLInputElement {
    const input = el("input", { ariaLabel: label, placeholder, spellcheck: false });
    let shown = "";
    const show = (): void => {
      input.value = shown = binding.read();
      input.setCustomValidity("");
    };
    const take = (): void => {
      binding.write(input.value);
      show();
    };
    onTyped(input, take, show);
    show();
    this.updates.push(() => {
      if (binding.read() !== shown) show();
    });
    return input;
  }

  text(label: string, binding: Binding, placeholder = ""): HTMLElement {
    return field(label, this.input(label, binding, placeholder));
  }

  /** `usual` stands for the empty text. A value that is not among the options is added to them. */
  choice(label: string, binding: Binding, options: readonly string[], usual: string): HTMLElement {
    const all = [...new Set([...options, binding.read()])].filter((option) => option !== "");
    const box = select([["", usual], ...all], binding.read(), (value) => binding.write(value));
    box.ariaLabel = label;
    this.updates.push(() => (box.value = binding.read()));
    return field(label, box);
  }

  /** Text that only shows. */
  output(read: () => string): HTMLElement {
    const span = el("span", {}, read());
    this.updates.push(() => (span.textContent = read()));
    return span;
  }

  update(): void {
    for (const update of this.updates) update();
  }
}
