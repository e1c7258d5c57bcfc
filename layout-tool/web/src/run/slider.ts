// A slider and a number with one value, which is the server's.

import { el, field, numberInput } from "../dom";
import { latest } from "../latest";

/** Letting go makes one event, so one undo reverts it. */
export class Slider {
  readonly element: HTMLElement;
  private readonly range = el("input", { type: "range", min: "0", step: "0.05", value: "0" });
  private readonly number: HTMLInputElement;
  private served = 0;
  /** The server's value must not move it under the hand, or while the user's is on its way. */
  private editing = false;
  private sending: number | undefined;

  /** `send` ends once `show` has been given the outcome, and does not throw. */
  constructor(
    label: string,
    unit: string,
    private readonly most: number,
    send: (value: number) => Promise<void>,
  ) {
    let asked = 0;
    const deliver = latest(
      async () => {
        const turn = asked;
        await send(this.sending ?? this.served);
        if (turn !== asked) return;
        this.sending = undefined;
        this.update();
      },
      () => undefined,
    );
    const change = (value: number): void => {
      ++asked;
      this.sending = value;
      deliver();
    };
    this.number = numberInput(0, change, { ariaLabel: `${label}, typed` });
    this.number.dataset.unit = unit;
    this.range.ariaLabel = label;
    this.range.oninput = () => (this.number.value = this.range.value);
    this.range.onchange = () => change(this.range.valueAsNumber);
    this.element = field(label, this.range, this.number, el("span", {}, unit));
    this.element.classList.add("slider");
    this.element.oninput = () => (this.editing = true);
    for (const done of ["change", "pointerup", "focusout"]) {
      this.element.addEventListener(done, () => (this.editing = false));
    }
  }

  show(value: number, enabled = true): void {
    this.served = value;
    this.range.disabled = this.number.disabled = !enabled;
    this.update();
  }

  private update(): void {
    if (this.editing || this.sending !== undefined || !this.number.validity.valid) return;
    this.range.max = String(Math.max(this.most, this.served));
    this.range.value = this.number.value = String(Number(this.served.toFixed(3)));
  }
}
