// Builds elements. A string always becomes text, never markup.

import { onTyped, parseNumber } from "./typing";

export type Child = Node | string | number | false | null | undefined;
type Tags = HTMLElementTagNameMap;
export type Props<Tag extends keyof Tags> = Partial<
  Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">
>;

/** Replaces the children of `parent`. */
export function fill(parent: Element, ...children: Child[]): void {
  const shown = children.filter(
    (child) => child !== false && child !== null && child !== undefined,
  );
  parent.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

export function el<Tag extends keyof Tags>(
  tag: Tag,
  props: Props<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), props);
  if (children.length > 0) fill(element, ...children);
  return element;
}

export function button(
  label: Child,
  onClick: () => unknown,
  props: Props<"button"> = {},
): HTMLButtonElement {
  return el("button", { type: "button", onclick: () => void onClick(), ...props }, label);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return el("section", { ariaLabel: title }, el("h2", {}, title), ...children);
}

/** A control with its label at the left. */
export function field(label: string, ...controls: Child[]): HTMLElement {
  return el("label", { className: "field" }, el("span", {}, label), ...controls);
}

/** A numberInput() then also takes other units of that kind, such as "2 cm" for metres. */
export function withUnit(label: string, input: HTMLElement, unit: string): HTMLElement {
  input.dataset.unit = unit;
  return field(label, input, el("span", { className: "muted unit", ariaHidden: "true" }, unit));
}

/** A legend's square. */
export function swatch(colour = ""): HTMLElement {
  const element = el("i", { className: "swatch" });
  element.style.background = colour;
  return element;
}

export function row(...children: Child[]): HTMLElement {
  return el("div", { className: "row" }, ...children);
}

export function facts(pairs: readonly (readonly [string, Child])[]): HTMLElement {
  const entries = pairs.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]);
  return el("dl", { className: "facts" }, ...entries);
}

/** An option is a value, or a value and its label. */
export function select(
  options: readonly (string | readonly [string, string])[],
  value: string,
  onChange: (value: string) => unknown,
): HTMLSelectElement {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  const box = el("select", {}, ...pairs.map(([key, label]) => el("option", { value: key }, label)));
  box.value = value;
  box.onchange = () => void onChange(box.value);
  return box;
}

/**
 * Calls `onChange` with finite numbers only, and refuses anything else. It is a field of text,
 * because one of the type "number" drops the letters of "2 cm" as they are typed.
 */
export function numberInput(
  value: number,
  onChange: (value: number) => unknown,
  props: Props<"input"> = {},
): HTMLInputElement {
  const input = el("input", { className: "number", value: String(value), ...props });
  let shown = input.value;
  input.addEventListener("focus", () => {
    if (input.validity.valid) shown = input.value;
  });
  const take = (): void => {
    const typed = parseNumber(input.value, input.dataset.unit);
    input.value = shown = String(typed);
    onChange(typed);
  };
  onTyped(input, take, () => (input.value = shown));
  return input;
}

export function checkbox(
  label: Child,
  checked: boolean,
  onChange: (checked: boolean) => unknown,
): HTMLElement {
  const input = el("input", { type: "checkbox", checked });
  input.onchange = () => void onChange(input.checked);
  return el("label", { className: "check" }, input, label);
}

/** A question in front of the page. Gives the answer chosen, or undefined for Escape. */
export function ask<Answer extends string>(
  title: string,
  body: Child,
  answers: readonly Answer[],
): Promise<Answer | undefined> {
  const dialog = el("dialog", { ariaLabel: title });
  const buttons = answers.map((answer, k) =>
    button(answer, () => dialog.close(answer), { className: k === 0 ? "primary" : "" }),
  );
  fill(dialog, el("h2", {}, title), el("div", { className: "body" }, body), row(...buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(answers.find((answer) => answer === dialog.returnValue));
    };
  });
}
