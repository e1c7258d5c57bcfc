// A place that can be typed or pasted, and that shows the last click.

import { el, field } from "../dom";
import { Notice } from "./notice";
import type { Place } from "./sketch";

/** Takes "x, y" and "x y", also in brackets. Undefined for anything else. */
export function parsePlace(text: string): Place | undefined {
  const bare = text.replace(/^\s*[([](.*)[)\]]\s*$/, "$1").replaceAll("−", "-");
  const words = bare.trim().split(/\s*[,;]\s*|\s+/);
  const isNumber = (word: string): boolean =>
    /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(word) && Math.abs(Number(word)) < 1e9;
  return words.length === 2 && words.every(isNumber) ? words.map(Number) : undefined;
}

export function placeText(place: Place): string {
  return place.join(", ");
}

export class PlaceField {
  readonly element: HTMLElement;
  place: Place | undefined;
  private readonly input = el("input", { placeholder: "x, y", spellcheck: false });
  private readonly notice = new Notice();

  /** `onChange` is called when one is typed, or the field is emptied or wrong. */
  constructor(label: string, onChange: () => void) {
    this.element = el("div", {}, field(label, this.input), this.notice.element);
    this.input.onchange = () => {
      this.place = parsePlace(this.input.value);
      this.mark(!this.place && this.input.value.trim() !== "");
      onChange();
    };
  }

  show(place: Place | undefined): void {
    this.place = place;
    this.input.value = place ? placeText(place) : "";
    this.mark(false);
  }

  private mark(wrong: boolean): void {
    this.input.ariaInvalid = wrong ? "true" : null;
    this.notice.show(wrong ? "Give x and y in the map's metres, such as 120.5, -40" : "");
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
