// A line on the terrain, and its height profile in the dock.

import { get } from "../api";
import type { App } from "../app";
import { button, el, swatch } from "../dom";
import { difference, metres } from "../format";
import { latest } from "../latest";
import { COLOURS, differencesOf, drawProfile, MARGIN, type ProfileData } from "./profile_chart";
import type { Scenery } from "./scenery";
import type { SketchPen, Place } from "./sketch";
import type { Mark } from "./solid_view";

const SAMPLES = 1601;
const SHORTEST_SPAN = 0.02;

export class Profile {
  private readonly canvas = el("canvas", { title: "Scroll to zoom" });
  private readonly readout = el("span", { className: "grow readout", role: "status" });
  private readonly whole = button("Whole line", () => this.showSpan(0, this.length));
  private readonly element = el(
    "div",
    { className: "profile", ariaLabel: "Profile" },
    el(
      "div",
      { className: "row" },
      el("span", {}, swatch(COLOURS.compiled), "Compiled"),
      el("span", {}, swatch(COLOURS.source), "Source"),
      el("span", {}, swatch("#b3261e"), "Difference"),
      this.readout,
      this.whole,
      button("Close", () => this.setLine(undefined), { className: "quiet" }),
    ),
    this.canvas,
  );
  private line: [Place, Place] | undefined;
  private length = 0;
  /** In metres along the line. */
  private span: [number, number] = [0, 0];
  private shown: { data: ProfileData; span: [number, number] } | undefined;
  private cursor: number | undefined;

  readonly refresh = latest(
    async () => {
      const { span, line } = this;
      if (!line || !this.scenery.compiled.terrain.value) return;
      const [from, to] = span.map((distance) => this.placeAt(distance));
      const data = await get<ProfileData>("api/inspect/profile", { from, to, samples: SAMPLES });
      if (line === this.line) this.shown = { data, span };
      this.draw();
    },
    (error) => this.app.report(error),
  );

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.canvas.onpointermove = (event) => {
      this.cursor = Math.round(this.shareAt(event) * (SAMPLES - 1));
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
    this.line = line;
    this.shown = this.cursor = undefined;
    this.length = line ? Math.hypot(line[1][0] - line[0][0], line[1][1] - line[0][1]) : 0;
    this.dock();
    this.showSpan(0, this.length);
    this.scenery.update();
  }

  /** Puts the chart under the map, if there is a line. */
  dock(): void {
    if (this.line && this.app.modeId === "inspect") this.app.dock.append(this.element);
    else this.element.remove();
  }

  paint(pen: SketchPen): void {
    if (!this.line) return;
    pen.line(this.line, { stroke: COLOURS.compiled, width: 1 });
    pen.line(
      this.span.map((each) => this.placeAt(each)),
      { stroke: COLOURS.compiled, width: 3 },
    );
    this.line.forEach((end, k) => pen.pin(end, COLOURS.compiled, "AB"[k]));
    if (this.cursor !== undefined) pen.pin(this.placeAt(this.along(this.cursor)), COLOURS.source);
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
      { shape: "dots", colour: COLOURS.source, places: tops[this.cursor ?? -1] ?? [] },
    ];
  }

  private placeAt(distance: number): Place {
    const [from, to] = this.line ?? [[], []];
    return from.map((start, axis) => start + ((to[axis] - start) * distance) / this.length);
  }

  private along(sample: number): number {
    const [start, end] = this.shown?.span ?? this.span;
    return start + ((end - start) * sample) / (SAMPLES - 1);
  }

  private shareAt({ offsetX }: MouseEvent): number {
    const share = (offsetX - MARGIN.left) / (this.canvas.clientWidth - MARGIN.left - MARGIN.right);
    return Math.min(Math.max(share, 0), 1);
  }

  private showSpan(start: number, end: number): void {
    this.span = [start, end];
    this.whole.hidden = start === 0 && end === this.length;
    this.refresh();
  }

  private draw(): void {
    if (!this.shown) return;
    drawProfile(this.canvas, this.shown.data, this.shown.span, this.cursor);
    this.readout.textContent = this.describe(this.shown.data);
    this.scenery.update();
  }

  private describe(data: ProfileData): string {
    const differences = differencesOf(data);
    if (this.cursor !== undefined) {
      const heights = data.compiled[this.cursor].map((z) => `${z.toFixed(3)} m`).join(", ");
      const off = differences[this.cursor].map((each) => ` · ${difference(each)}`);
      return `At ${this.along(this.cursor).toFixed(2)} m: ${heights || "no terrain"}${off}`;
    }
    const levels = Math.max(...data.compiled.map((heights) => heights.length));
    if (levels === 0) return "There is no terrain along this line.";
    const [worst] = differences.flat().sort((a, b) => Math.abs(b) - Math.abs(a));
    return [
      metres(this.along(SAMPLES - 1) - this.along(0)),
      levels === 1 ? "1 level" : `up to ${levels} levels`,
      worst === undefined ? "no source here" : `largest difference ${difference(worst)}`,
    ].join(" · ");
  }
}
