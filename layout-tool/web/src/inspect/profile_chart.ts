// The chart of a height profile: every level, source against compiled, over their difference.

import { metres } from "../format";

/** For each of the evenly spaced samples, its heights from the lowest. */
export type Columns = number[][];

export interface ProfileData {
  compiled: Columns;
  source: Columns;
  water: Columns;
}

export const COLOURS = { compiled: "#1f6f6b", source: "#e0701a", water: "#2a7fdc" };
export const MARGIN = { left: 64, right: 26 };
const [TOP, STRIP, GAP, AXIS] = [8, 44, 12, 22];
/** Ground that is steeper between two samples is taken for the end of one level. */
const STEEPEST = 2;

/** A sample's number, and a height there. */
type Run = [number, number][];

/** Joins the columns into one run for each level. `step` is the distance between samples. */
export function levelsOf(columns: Columns, step: number): Run[] {
  const runs: Run[] = [];
  let open: Run[] = [];
  columns.forEach((heights, sample) => {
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

/** At each sample, the largest step from a compiled height to the nearest of the source. */
export function differencesOf({ compiled, source }: ProfileData): Columns {
  const bySize = (a: number, b: number): number => Math.abs(a) - Math.abs(b);
  return compiled.map((heights, k) =>
    source[k].length === 0
      ? []
      : heights
          .map((z) => source[k].map((truth) => z - truth).sort(bySize)[0])
          .sort(bySize)
          .slice(-1),
  );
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

/** `span` is where the samples begin and end along the line. `cursor` is a sample to mark. */
export function drawProfile(
  canvas: HTMLCanvasElement,
  data: ProfileData,
  span: readonly [number, number],
  cursor: number | undefined,
): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  const all = [data.compiled, data.source, data.water].flat(2);
  if (!context || all.length === 0) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";

  const last = data.compiled.length - 1;
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const [bottom, stripMiddle] = [height - AXIS - STRIP - GAP, height - AXIS - STRIP / 2];
  const least = all.reduce((a, b) => Math.min(a, b));
  const most = all.reduce((a, b) => Math.max(a, b));
  const pad = Math.max(0.08 * (most - least), 0.005);
  const x = (sample: number): number => left + ((right - left) * sample) / last;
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

  for (const [z, text] of ticks(least - pad, most + pad, 5)) {
    rule(left, y(z), right, y(z));
    label(text, [left - 6, y(z)], "right");
  }
  for (const [distance, text] of ticks(...span, 9)) {
    const at = x((last * (distance - span[0])) / (span[1] - span[0]));
    rule(at, TOP, at, height - AXIS);
    label(text, [at, height - AXIS / 2], "center");
  }

  const shade = (colour: string, tops: Columns, foot: (sample: number) => number): void => {
    context.fillStyle = colour;
    context.beginPath();
    tops.forEach(([z], k) => {
      if (z !== undefined) context.rect(x(k - 0.5), y(z), x(1) - left, foot(k) - y(z));
    });
    context.fill();
  };
  shade("rgb(176 164 148 / 0.28)", data.compiled, () => bottom);
  shade("rgb(42 127 220 / 0.35)", data.water, (k) => y(data.compiled[k][0]));
  for (const [kind, lineWidth] of [
    ["source", 5.5],
    ["compiled", 1.5],
  ] as const) {
    Object.assign(context, { strokeStyle: COLOURS[kind], lineWidth, lineJoin: "round" });
    Object.assign(context, { lineCap: "round", globalAlpha: kind === "source" ? 0.4 : 1 });
    context.beginPath();
    for (const run of levelsOf(data[kind], (span[1] - span[0]) / last)) {
      context.moveTo(x(run[0][0]), y(run[0][1]));
      for (const [sample, z] of run) context.lineTo(x(sample), y(z));
    }
    context.stroke();
  }

  const differences = differencesOf(data);
  const reach = differences.flat().reduce((a, b) => Math.max(a, Math.abs(b)), 0.001);
  rule(left, stripMiddle, right, stripMiddle, "#c5cccf");
  label(`±${metres(Number(reach.toPrecision(2)))}`, [left - 6, stripMiddle], "right");
  context.fillStyle = "#b3261e";
  differences.forEach(([each = 0], k) => {
    context.fillRect(x(k - 0.5), stripMiddle, x(1) - left, (-each / reach) * (STRIP / 2));
  });
  if (cursor !== undefined) rule(x(cursor), TOP, x(cursor), height - AXIS, "#1e2629");
}
