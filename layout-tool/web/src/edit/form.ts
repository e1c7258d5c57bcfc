// Fields that show values of the layout. They are updated in place, so typing is never disturbed.

import { el, field, select } from "../dom";

export interface Binding {
  read(): string;
  /** Throws Error to refuse the text. */
  write(text: string): void;
}

/** As people type numbers, with no guess at what a comma means. */
export function parseNumber(text: string): number {
  const value = text.trim() === "" ? NaN : Number(text.trim().replace("−", "-"));
  if (!Number.isFinite(value)) throw new Error("Write a number such as 0.5, with no unit.");
  return value;
}

export function parsePositive(text: string): number {
  const value = parseNumber(text);
  if (value <= 0) throw new Error("Write a number greater than 0.");
  return value;
}

/** Takes in what has been typed in a field, which the browser would do only later. */
export function commitTyping(): void {
  (document.activeElement as HTMLElement | null)?.blur();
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
    input.onchange = () => {
      try {
        binding.write(input.value);
        show();
      } catch (error) {
        input.setCustomValidity((error as Error).message);
        input.reportValidity();
      }
    };
    input.onkeydown = ({ key }) => {
      if (key === "Escape") show();
      if (key === "Escape" || key === "Enter") input.blur();
    };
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
