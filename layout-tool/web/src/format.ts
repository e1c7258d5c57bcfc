// Numbers as people read them.

/** To `digits` significant digits, with no trailing zeros. */
export function rounded(value: number, digits = 3): string {
  return Number(value.toPrecision(digits)).toLocaleString("en-US", { maximumFractionDigits: 9 });
}

/** A length, in the unit that suits it. */
export function metres(value: number): string {
  const size = Math.abs(value);
  if (size >= 1000) return `${rounded(value / 1000)} km`;
  if (size >= 1 || size === 0) return `${rounded(value)} m`;
  return size >= 0.01 ? `${rounded(value * 100)} cm` : `${rounded(value * 1000)} mm`;
}

/** A difference of heights, to a tenth of a millimetre. */
export function difference(value: number): string {
  const coarse = Math.round(value * 1e4) / 1e4;
  return coarse === 0 ? "0 mm" : `${coarse > 0 ? "+" : ""}${metres(coarse)}`;
}

export function area(squareMetres: number): string {
  if (squareMetres >= 1e6) return `${rounded(squareMetres / 1e6)} km²`;
  return squareMetres >= 1e4 ? `${rounded(squareMetres / 1e4)} ha` : `${rounded(squareMetres)} m²`;
}

export function bytes(value: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(value, 1)) / 10));
  return `${rounded(value / 1024 ** power)} ${units[power]}`;
}

/** Such as "1,204" or "3.5 M"; with a noun, "1 zone" or "2 zones". */
export function count(value: number, noun?: string): string {
  let text = Math.round(value).toLocaleString("en-US");
  if (value >= 1e6) text = value >= 1e9 ? `${rounded(value / 1e9)} G` : `${rounded(value / 1e6)} M`;
  return noun ? `${text} ${noun}${value === 1 ? "" : "s"}` : text;
}
