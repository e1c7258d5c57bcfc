// What Edit draws over the map: zones, advice, footprints, and whatever is in hand.

import type { Bounds } from "../app";
import { CanvasLayer, type Pen } from "../canvas_layer";
import { metres } from "../format";
import type { Signal } from "../signal";
import type { Zone } from "./document";
import type { Editor } from "./editor";
import { footprintsOf, selectedFootprint } from "./footprints";
import { type Point, overlap, widened } from "./geometry";
import type { Preview } from "./gestures";
import type { Sources } from "./sources";
import { drawAdvice, drawZones } from "./zone_drawing";

/** A place that the scan or the verification points out. */
export interface Mark {
  at: Point;
  colour: string;
  label?: string;
}

/** The scanner's. */
export interface Advice {
  pending: Signal<readonly Zone[]>;
  colours: Map<number, string>;
  /** A heat map lies under it. */
  heated: boolean;
}

const ACCENT = "#1f6f6b";
const PROBLEM_COLOURS = { error: "#b3261e", warning: "#e09400", note: "#626e73" };
const MOST_WITH_HALO = 500;

function outline(pen: Pen, boxes: readonly Bounds[], colour: string): void {
  const seen = boxes.filter((box) => overlap(box, pen.extent));
  const many = seen.length > MOST_WITH_HALO;
  const strokes = many ? [[colour, 1] as const] : [["#fff", 5] as const, [colour, 2.5] as const];
  for (const [strokeStyle, lineWidth] of strokes) {
    Object.assign(pen.context, { strokeStyle, lineWidth });
    for (const box of seen) pen.context.strokeRect(...pen.rect(box));
  }
}

function drawGrips(pen: Pen, box: Bounds): void {
  const [left, top, width, height] = pen.rect(box);
  Object.assign(pen.context, { fillStyle: "#fff", strokeStyle: ACCENT, lineWidth: 1.5 });
  for (let k = 0; k < 9 && Math.min(width, height) > 14; k++) {
    const [x, y] = [left + ((k % 3) * width) / 2, top + (Math.floor(k / 3) * height) / 2];
    if (k === 4) continue;
    pen.context.fillRect(x - 3.5, y - 3.5, 7, 7);
    pen.context.strokeRect(x - 3.5, y - 3.5, 7, 7);
  }
}

/** A label that would lie over an earlier one is left out. */
function drawMarks(pen: Pen, marks: readonly Mark[]): void {
  const { context } = pen;
  const labelled: Point[] = [];
  for (const { at, colour, label } of marks) {
    const [x, y] = [pen.x(at[0]), pen.y(at[1])];
    Object.assign(context, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 1.5 });
    context.beginPath();
    context.arc(x, y, label ? 5 : 3.5, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
    const near = ([left, top]: Point): boolean => Math.abs(left - x) < 64 && Math.abs(top - y) < 16;
    if (!label || labelled.some(near)) continue;
    labelled.push([x, y]);
    pen.label(label, x + 8, y - 5, colour);
  }
}

export class Overlays {
  readonly shown = { zones: true, footprints: true };
  /** Everything that may be many. */
  readonly still = new CanvasLayer(6, (pen) => this.drawStill(pen));
  /** What changes as the pointer moves. */
  readonly lively = new CanvasLayer(7, (pen) => this.drawLively(pen));

  constructor(
    private readonly editor: Editor,
    private readonly sources: Sources,
    private readonly preview: Signal<Preview>,
    private readonly advice: Advice,
    private readonly marks: readonly Signal<readonly Mark[]>[],
  ) {
    const { layout, selection, problems } = editor;
    for (const signal of [layout, sources.scene, advice.pending, ...marks]) {
      signal.watch(() => this.still.redraw());
    }
    for (const signal of [layout, sources.scene, advice.pending, selection, problems, preview]) {
      signal.watch(() => this.lively.redraw());
    }
  }

  private drawStill(pen: Pen): boolean {
    const { lattice, scene } = this.sources;
    // Advice is in whole cells, so coarse advice reaches past the terrain.
    pen.context.save();
    pen.context.rect(...pen.rect(widened(scene.value?.bounds ?? pen.extent, pen.resolution)));
    pen.context.clip();
    drawAdvice(pen, this.advice.pending.value, this.advice.colours, !this.advice.heated);
    pen.context.restore();
    if (this.shown.zones) drawZones(pen, this.editor.layout.value.zone, lattice);
    for (const footprint of this.shown.footprints ? footprintsOf(this.editor, this.sources) : []) {
      footprint.draw(pen, false);
    }
    pen.context.setLineDash([]);
    const marks = this.marks.flatMap(({ value }) => value);
    drawMarks(pen, marks);
    return true;
  }

  private drawLively(pen: Pen): boolean {
    const { zones = this.editor.selectedZones, footprint, box, cut } = this.preview.value;
    const problems = this.editor.problems.value.filter(({ list }) => list === "zone");
    for (const { id, kind } of problems) {
      const zone = this.editor.layout.value.zone.find((each) => each.id === id);
      if (zone) outline(pen, [zone.bounds], PROBLEM_COLOURS[kind]);
    }
    const chosen = this.editor.selection.value.advice;
    const advice = this.advice.pending.value.filter(({ id }) => id === chosen);
    const boxes = [...[...zones, ...advice].map(({ bounds }) => bounds), ...(box ? [box] : [])];
    const grown = zones.length === 1 && this.sources.lattice?.grown(zones[0]);
    if (grown) {
      pen.context.setLineDash([3, 3]);
      Object.assign(pen.context, { strokeStyle: ACCENT, lineWidth: 1 });
      pen.context.strokeRect(...pen.rect(grown));
      pen.context.setLineDash([]);
    }
    outline(pen, boxes, ACCENT);
    if (zones.length === 1) drawGrips(pen, zones[0].bounds);
    if (this.preview.value.zones?.length === 1) {
      const [west, south, east, north] = zones[0].bounds;
      const size = `${metres(east - west)} × ${metres(north - south)}`;
      pen.label(size, pen.x(west), pen.y(south) + 8, ACCENT);
    }
    if (cut) {
      const line = cut.zone.bounds.map((edge, k) => (k % 2 === cut.axis ? cut.at : edge)) as Bounds;
      pen.trace([
        [line[0], line[1]],
        [line[2], line[3]],
      ]);
      Object.assign(pen.context, { strokeStyle: ACCENT, lineWidth: 2.5 });
      pen.context.stroke();
    }
    const held = footprint ?? selectedFootprint(this.editor, this.sources);
    held?.draw(pen, true);
    return problems.length + boxes.length > 0 || Boolean(cut ?? held);
  }
}
