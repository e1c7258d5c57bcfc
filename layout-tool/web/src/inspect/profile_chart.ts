// The chart of a height profile: every level, source against compiled, over their difference.

import { metres } from "../format";

/** For each sample, its heights from the lowest. */
export type Columns = number[][];

export interface ProfileData {
  /** How far along each sample lies, from 0 to 1. There is one close to each side of an edge. */
  shares: number[];
  /** Likewise. Null if there are too many. */
  edges: number[] | null;
  compiled: Columns;
  water: (number | null)[];
  /** These two are empty if the sources cannot be opened. */
  source: Columns;
  /** For each compiled height, its own in the source. */
  paired: (number | null)[][];
}

export interface Misfit {
  /** The largest difference of a level that both have. */
  largest: number | undefined;
  /** The levels that only the source has, and those that only the database has. */
  lacking: number[];
  extra: number[];
}

export const COLOURS = {
  compiled: "#1f6f6b",
  source: "#e0701a",
  difference: "#b3261e",
  edge: "#111111",
};
const RIGHT_MARGIN = 26;
const [TOP, STRIP, GAP, AXIS] = [8, 44, 12, 22];
/** Ground that is steeper between two samples is taken for the end of one level. */
const STEEPEST = 2;

/** A sample's number, and a height there. */
type Run = [number, number][];

/** Joins the columns into one run for each level. `along` has each sample's distance. */
export function levelsOf(columns: Columns, along: readonly number[]): Run[] {
  const runs: Run[] = [];
  let open: Run[] = [];
  columns.forEach((heights, sample) => {
    const step = along[sample] - along[sample - 1];
    const pairs = heights
      .flatMap((z, k) => open.map((run) => ({ k, run, gap: Math.abs(z - run[run.length - 1][1]) })))
      .filter(({ gap }) => heights.length === open.length || gap < STEEPEST * step + 0.1)
      .sort((a, b) => a.gap - b.gap);
    const next: Run[] = [];
    for (const { k, run } of pairs) if (!next[k] && !next.includes(run)) next[k] = run;
    heights.forEach((z, k) => {
      if (!next[k]) runs.push((next[k] = []));
      next[k].push([sample, z]);
    });
    open = next;
  });
  return runs;
}

/** One for each sample; none if the sources cannot be opened. */
export function misfitsOf({ compiled, source, paired }: ProfileData): Misfit[] {
  return paired.map((partners, k) => ({
    largest: partners
      .flatMap((truth, level) => (truth === null ? [] : compiled[k][level] - truth))
      .sort((a, b) => Math.abs(a) - Math.abs(b))
      .at(-1),
    lacking: source[k].filter((z) => !partners.includes(z)),
    extra: compiled[k].filter((_, level) => partners[level] === null),
  }));
}

/** Round values from `low` to `high`, about `wanted` of them. */
function ticks(low: number, high: number, wanted: number): [number, string][] {
  const power = 10 ** Math.floor(Math.log10((high - low) / wanted));
  const step = power * ([1, 2, 5].find((each) => (high - low) / (power * each) <= wanted) ?? 10);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const found: [number, string][] = [];
  for (let k = Math.ceil(low / step); k * step <= high; ++k) {
    found.push([k * step, `${(k * step + 0).toFixed(digits)} m`]);
  }
  return found;
}

/**
 * `span` is where the samples begin and end along the line. `cursor` is a sample to mark. Gives the
 * pixels at which the samples begin and end.
 */
export function drawProfile(
  canvas: HTMLCanvasElement,
  data: ProfileData,
  span: readonly [number, number],
  cursor: number | undefined,
): number[] {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  const all = [data.compiled, data.source, data.water].flat(2).filter((z) => z !== null);
  if (!context || all.length === 0) return [0, width];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";

  const [bottom, stripMiddle] = [height - AXIS - STRIP - GAP, height - AXIS - STRIP / 2];
  const least = all.reduce((a, b) => Math.min(a, b));
  const most = all.reduce((a, b) => Math.max(a, b));
  const pad = Math.max(0.08 * (most - least), 0.005);
  const misfits = misfitsOf(data);
  const reach = misfits.reduce((a, { largest = 0 }) => Math.max(a, Math.abs(largest)), 0.001);
  const scale = `±${metres(Number(reach.toPrecision(2)))}`;
  const heights = ticks(least - pad, most + pad, height < 200 ? 3 : 5);
  const widthOf = (text: string): number => context.measureText(text).width;
  const widest = Math.max(widthOf(scale), ...heights.map(([, text]) => widthOf(text)));
  const left = Math.ceil(14 + widest);
  const right = width - RIGHT_MARGIN;
  const across = (share: number): number => left + (right - left) * share;
  const x = (sample: number): number => across(data.shares[sample]);
  /** From halfway to the sample before, to halfway to the next. */
  const column = (k: number): [number, number] => {
    const [before, next] = [Math.max(k - 1, 0), Math.min(k + 1, data.shares.length - 1)];
    return [(x(before) + x(k)) / 2, (x(next) - x(before)) / 2];
  };
  const y = (z: number): number =>
    bottom - ((bottom - TOP) * (z - least + pad)) / (most - least + 2 * pad);
  const rule = (x0: number, y0: number, x1: number, y1: number, colour = "#e4e8e9"): void => {
    context.fillStyle = colour;
    context.fillRect(Math.round(x0), Math.round(y0), x1 - x0 + 1, y1 - y0 + 1);
  };
  const label = (text: string, at: [number, number], textAlign: CanvasTextAlign): void => {
    Object.assign(context, { fillStyle: "#626e73", textAlign });
    context.fillText(text, ...at);
  };

  for (const [z, text] of heights) {
    rule(left, y(z), right, y(z));
    label(text, [left - 6, y(z)], "right");
  }
  for (const [distance, text] of ticks(...span, (right - left) / 90)) {
    const at = across((distance - span[0]) / (span[1] - span[0]));
    rule(at, TOP, at, height - AXIS);
    label(text, [Math.min(at, width - 2 - widthOf(text) / 2), height - AXIS / 2], "center");
  }

  const shade = (colour: string, tops: (number | null)[], foot: (k: number) => number): void => {
    context.fillStyle = colour;
    context.beginPath();
    tops.forEach((z, k) => {
      if (z !== null) context.rect(column(k)[0], y(z), column(k)[1], foot(k) - y(z));
    });
    context.fill();
  };
  const lowest = data.compiled.map(([z]) => z ?? null);
  const along = data.shares.map((share) => share * (span[1] - span[0]));
  shade("rgb(176 164 148 / 0.28)", lowest, () => bottom);
  shade("rgb(42 127 220 / 0.35)", data.water, (k) => y(data.compiled[k][0]));
  for (const [kind, lineWidth] of [
    ["source", 5.5],
    ["compiled", 1.5],
  ] as const) {
    Object.assign(context, { strokeStyle: COLOURS[kind], lineWidth, lineJoin: "round" });
    Object.assign(context, { lineCap: "round", globalAlpha: kind === "source" ? 0.4 : 1 });
    context.beginPath();
    for (const run of levelsOf(data[kind], along)) {
      context.moveTo(x(run[0][0]), y(run[0][1]));
      for (const [sample, z] of run) context.lineTo(x(sample), y(z));
    }
    context.stroke();
  }

  for (const edge of data.edges ?? []) {
    rule(across(edge), bottom, across(edge), bottom + 6, COLOURS.edge);
  }
  rule(left, stripMiddle, right, stripMiddle, "#c5cccf");
  label(scale, [left - 6, stripMiddle], "right");
  context.fillStyle = COLOURS.difference;
  misfits.forEach(({ largest = 0, lacking, extra }, k) => {
    const [start, wide] = column(k);
    // A level that one of the two lacks is off any scale.
    if (lacking.length + extra.length === 0) {
      context.fillRect(start, stripMiddle, wide, (-largest / reach) * (STRIP / 2));
    } else context.fillRect(start, stripMiddle - STRIP / 2, Math.max(wide, 1), STRIP);
  });
  if (cursor !== undefined) rule(x(cursor), TOP, x(cursor), height - AXIS, "#1e2629");
  return [left, right];
}
