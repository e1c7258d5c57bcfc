// A line on the terrain, and its height profile in the dock.

import { boundingExtent } from "ol/extent";

import { get } from "../api";
import type { App } from "../app";
import { button, el, section, swatch } from "../dom";
import { count, difference, metres } from "../format";
import { Notice } from "./notice";
import { LineFields } from "./place_field";
import { COLOURS, drawProfile, misfitsOf, type ProfileData } from "./profile_chart";
import type { Scenery } from "./scenery";
import type { SketchPen, Place } from "./sketch";
import type { Mark } from "./solid_view";

const SAMPLES = 1601;
const SHORTEST_SPAN = 0.02;
/** The pointer finds an edge that is this near. */
const SNAP_PIXELS = 4;

function heightsText(heights: readonly number[]): string {
  return heights.map((z) => `${z.toFixed(3)} m`).join(", ") || "no terrain";
}

/** The place in `values` of the one that is nearest to `value`; -1 if there are none. */
function nearest(values: readonly number[], value: number): number {
  const gaps = values.map((each) => Math.abs(each - value));
  return gaps.indexOf(Math.min(...gaps));
}

export class Profile {
  private readonly fields = new LineFields((line) => {
    if (line) this.scenery.reveal(boundingExtent(line.map((end) => [...end])));
    this.keepLine(line);
  });
  private readonly notice = new Notice();
  readonly panel = section("Profile's ends", this.fields.element, this.notice.element);
  private readonly canvas = el("canvas", { title: "Scroll to zoom" });
  private readonly readout = el("p", { className: "readout", role: "status" });
  private readonly whole = button("Whole line", () => this.showSpan(0, this.length));
  private readonly element = el(
    "div",
    { className: "profile", ariaLabel: "Profile" },
    el(
      "div",
      { className: "row" },
      el("span", {}, swatch(COLOURS.compiled), "Compiled"),
      el("span", {}, swatch(COLOURS.source), "Source"),
      el("span", {}, swatch(COLOURS.difference), "Difference"),
      el("span", { className: "grow" }, swatch(COLOURS.edge), "Edge"),
      this.whole,
      button("Close", () => this.setLine(undefined), { className: "quiet" }),
    ),
    this.readout,
    this.canvas,
  );
  private line: [Place, Place] | undefined;
  private length = 0;
  /** In metres along the line. */
  private span: [number, number] = [0, 0];
  private shown: { data: ProfileData; span: [number, number] } | undefined;
  /** The sample under the pointer, and the edge there if it has found one. */
  private cursor: { sample: number; edge?: number } | undefined;
  /** In pixels: where the chart's samples begin and end. */
  private plot = [0, 1];

  readonly refresh = this.notice.latest(async () => {
    const { span, line } = this;
    let shown: typeof this.shown;
    try {
      if (!line || !this.scenery.compiled.terrain.value) return;
      const [from, to] = span.map((distance) => this.placeAt(distance));
      const data = await get<ProfileData>("api/inspect/profile", { from, to, samples: SAMPLES });
      shown = { data, span };
    } finally {
      const before = this.cursor && this.shown?.data.shares[this.cursor.sample];
      [this.shown, this.cursor] = [shown, undefined];
      if (before !== undefined) this.point(before);
      this.dock();
      this.draw();
    }
  });

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.canvas.onpointermove = (event) => {
      this.point(this.shareAt(event));
      this.draw();
    };
    this.canvas.onpointerleave = () => {
      this.cursor = undefined;
      this.draw();
    };
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      const [start, end] = this.span;
      const width = Math.max((end - start) * (event.deltaY > 0 ? 1.4 : 1 / 1.4), SHORTEST_SPAN);
      const first = start + this.shareAt(event) * (end - start - width);
      this.showSpan(Math.max(first, 0), Math.min(first + width, this.length));
    };
  }

  setLine(line: [Place, Place] | undefined): void {
    this.fields.show(line);
    this.keepLine(line);
  }

  /** Puts the chart under the map, if there is one. */
  dock(): void {
    if (!this.shown || this.app.modeId !== "inspect") this.element.remove();
    else if (!this.element.isConnected) this.app.dock.append(this.element);
  }

  paint(pen: SketchPen): void {
    if (!this.line) return;
    pen.line(this.line, { stroke: COLOURS.compiled, width: 1 });
    pen.line(
      this.span.map((each) => this.placeAt(each)),
      { stroke: COLOURS.compiled, width: 3 },
    );
    this.line.forEach((end, k) => pen.pin(end, COLOURS.compiled, "AB"[k]));
    if (this.cursor) pen.pin(this.placeAt(this.along(this.cursor.sample)), COLOURS.source);
  }

  marks(): Mark[] {
    const tops = (this.shown?.data.compiled ?? []).map((heights, k) =>
      heights.slice(-1).map((z) => [...this.placeAt(this.along(k)), z]),
    );
    return [
      {
        shape: "line",
        colour: COLOURS.compiled,
        places: tops.filter((_, k) => k % 8 === 0).flat(),
      },
      { shape: "dots", colour: COLOURS.source, places: tops[this.cursor?.sample ?? -1] ?? [] },
    ];
  }

  private keepLine(line: [Place, Place] | undefined): void {
    this.line = line;
    this.cursor = undefined;
    this.length = line ? Math.hypot(line[1][0] - line[0][0], line[1][1] - line[0][1]) : 0;
    this.showSpan(0, this.length);
    this.scenery.update();
  }

  private point(share: number): void {
    if (!this.shown) return;
    const { shares, edges } = this.shown.data;
    const edge = edges?.[nearest(edges, share)] ?? Infinity;
    const snaps = Math.abs(edge - share) * (this.plot[1] - this.plot[0]) <= SNAP_PIXELS;
    this.cursor = snaps
      ? { sample: shares.findIndex((each) => each > edge), edge }
      : { sample: nearest(shares, share) };
  }

  private placeAt(distance: number): Place {
    const [from, to] = this.line ?? [[], []];
    const share = distance === 0 ? 0 : distance / this.length;
    return from.map((start, axis) => start + (to[axis] - start) * share);
  }

  private along(sample: number): number {
    const [start, end] = this.shown?.span ?? this.span;
    return start + (end - start) * (this.shown?.data.shares[sample] ?? 0);
  }

  private shareAt({ offsetX }: MouseEvent): number {
    const share = (offsetX - this.plot[0]) / (this.plot[1] - this.plot[0]);
    return Math.min(Math.max(share, 0), 1);
  }

  private showSpan(start: number, end: number): void {
    this.span = [start, end];
    this.whole.hidden = start === 0 && end === this.length;
    this.refresh();
  }

  private draw(): void {
    if (!this.shown) return this.scenery.update();
    const { data, span } = this.shown;
    this.plot = drawProfile(this.canvas, data, span, this.cursor?.sample);
    this.readout.textContent = this.readout.title = this.describe(data, span);
    this.scenery.update();
  }

  private describe(data: ProfileData, [start, end]: [number, number]): string {
    const misfits = misfitsOf(data);
    if (this.cursor) {
      const { sample, edge } = this.cursor;
      const heights = heightsText(data.compiled[sample]);
      if (edge !== undefined) {
        const before = heightsText(data.compiled[data.shares.filter((s) => s < edge).length - 1]);
        const change = before === heights ? `materials at ${heights}` : `${before} → ${heights}`;
        return `Edge at ${(start + (end - start) * edge).toFixed(3)} m: ${change}`;
      }
      const { largest, lacking = [], extra = [] } = misfits[sample] ?? {};
      return [
        `At ${this.along(sample).toFixed(2)} m: ${heights}`,
        lacking.length > 0 && `the database lacks the source's ${heightsText(lacking)}`,
        extra.length > 0 && `the source has no level at ${heightsText(extra)}`,
        largest !== undefined && lacking.length + extra.length === 0 && difference(largest),
      ]
        .filter(Boolean)
        .join(" · ");
    }
    const levels = Math.max(...data.compiled.map((heights) => heights.length));
    const stretch = (kind: "lacking" | "extra"): number =>
      misfits.reduce((sum, misfit, k) => {
        const [last, next] = [Math.max(k - 1, 0), Math.min(k + 1, misfits.length - 1)];
        return sum + (misfit[kind].length > 0 ? (this.along(next) - this.along(last)) / 2 : 0);
      }, 0);
    const [lacking, extra] = [stretch("lacking"), stretch("extra")];
    if (levels === 0 && lacking === 0) return "There is no terrain along this line.";
    const sizes = misfits.flatMap(({ largest }) => largest ?? []);
    const [worst] = sizes.sort((a, b) => Math.abs(b) - Math.abs(a));
    const isWhole = lacking + extra === 0;
    const hasDifference = sizes.length > 0 && (isWhole || Math.abs(worst) > 0.001);
    const others = isWhole ? "largest difference" : "other levels are off by up to";
    return [
      lacking > 0 && `The database lacks a level for ${metres(lacking)}`,
      extra > 0 && `The source lacks a level for ${metres(extra)}`,
      metres(end - start),
      data.edges ? data.edges.length > 0 && count(data.edges.length, "edge") : "zoom in for edges",
      levels === 1 ? "1 level" : `up to ${levels} levels`,
      misfits.length === 0 && "the sources cannot be opened",
      hasDifference && `${others} ${difference(worst)}`,
    ]
      .filter(Boolean)
      .join(" · ");
  }
}
