// Reads what is typed into fields, and keeps the page from going on with a value that was refused.

/** For each unit of a field, the others that may be typed, and their sizes in it. */
const UNITS: Record<string, Record<string, number> | undefined> = {
  m: { mm: 0.001, cm: 0.01, dm: 0.1, km: 1000, in: 0.0254, inch: 0.0254, ft: 0.3048 },
  "°": { deg: 1, degrees: 1 },
  "m/s": { "km/h": 1 / 3.6, mph: 0.44704 },
};

/** A number in `unit`, unless the text names another. There is no guess at what a comma means. */
export function parseNumber(text: string, unit = ""): number {
  const form = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(.*)$/;
  const [, digits, named] = form.exec(text.trim().replace("−", "-").toLowerCase()) ?? [];
  const size = named === "" || named === unit.toLowerCase() ? 1 : UNITS[unit]?.[named];
  const value = Number(digits) * Number(size);
  // A product has noise in its last digits, which would show in the field and in the file.
  if (Number.isFinite(value)) return size === 1 ? value : Number(value.toPrecision(12));
  throw new Error(`Write a number such as 0.5${unit === "m" ? " or 50 cm" : ""}.`);
}

export function parsePositive(text: string, unit = ""): number {
  const value = parseNumber(text, unit);
  if (value <= 0) throw new Error("Write a number greater than 0.");
  return value;
}

/** Takes in what has been typed in a field, which the browser would do only later. */
export function commitTyping(): void {
  (document.activeElement as HTMLElement | null)?.blur();
}

/** `take` throws Error to refuse the field's text. Escape calls `restore`. */
export function onTyped(input: HTMLInputElement, take: () => void, restore: () => void): void {
  input.onchange = () => {
    input.setCustomValidity("");
    try {
      take();
    } catch (error) {
      input.setCustomValidity(`${(error as Error).message} Escape puts the last value back.`);
      input.reportValidity();
    }
  };
  input.onkeydown = ({ key }) => {
    if (key === "Escape") {
      input.setCustomValidity("");
      restore();
    }
    if (key === "Escape" || key === "Enter") input.blur();
  };
}

/**
 * While a field shows a text that it has refused, a click or a key elsewhere leads back to it.
 * Whatever that would have started would use the earlier value, which is no longer in sight.
 */
export function holdWhileRefused(): void {
  const hold = (event: Event): void => {
    const { activeElement } = document;
    if (event.target instanceof HTMLInputElement && event.type === "keydown") return;
    // The map acts on a press before the browser has taken the typing in.
    const typing = activeElement instanceof HTMLInputElement && activeElement !== event.target;
    if (event.type === "pointerdown" && typing) commitTyping();
    const refused = [...document.querySelectorAll("input")].find(
      (input) => input.validity.customError && input.offsetParent !== null,
    );
    if (!refused || refused === event.target) return;
    refused.reportValidity();
    // Escape then reaches the field.
    if (event instanceof KeyboardEvent && event.key === "Escape") refused.onkeydown?.(event);
    event.stopPropagation();
    if (event.type !== "keydown") event.preventDefault();
  };
  for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, hold, true);
}
