// A place that can be typed or pasted, and that shows the last click.

import { el, field } from "../dom";
import { onTyped, parseNumber } from "../typing";
import type { Place } from "./sketch";

/** Takes "x, y" and "x y", also in brackets. Throws Error for anything else. */
export function parsePlace(text: string): Place {
  const bare = text.replace(/^\s*[([](.*)[)\]]\s*$/, "$1");
  const words = bare.trim().split(/\s*[,;]\s*|\s+/);
  if (words.length !== 2) throw new Error("Write x and y in the map's metres, such as 120.5, -40.");
  return words.map((word) => parseNumber(word));
}

export class PlaceField {
  readonly element: HTMLElement;
  place: Place | undefined;
  private readonly input = el("input", { placeholder: "x, y", spellcheck: false });

  /** `onChange` is called when a place is typed, or the field is emptied. */
  constructor(label: string, onChange: () => void) {
    this.element = field(label, this.input);
    const take = (): void => {
      this.show(this.input.value.trim() === "" ? undefined : parsePlace(this.input.value));
      onChange();
    };
    onTyped(this.input, take, () => this.show(this.place));
  }

  show(place: Place | undefined): void {
    this.place = place;
    this.input.value = place?.join(", ") ?? "";
    this.input.setCustomValidity("");
  }
}

/** The two ends of a line. */
export class LineFields {
  readonly element: HTMLElement;
  private readonly ends: PlaceField[];

  /** `onChange` gets no line until both ends have been typed. */
  constructor(onChange: (line: [Place, Place] | undefined) => void) {
    const changed = (): void => {
      const [from, to] = this.ends.map(({ place }) => place);
      onChange(from && to && [from, to]);
    };
    this.ends = ["From", "To"].map((label) => new PlaceField(label, changed));
    this.element = el("div", { className: "ends" }, ...this.ends.map(({ element }) => element));
  }

  show(line: readonly Place[] | undefined): void {
    this.ends.forEach((end, k) => end.show(line?.[k]));
  }
}
