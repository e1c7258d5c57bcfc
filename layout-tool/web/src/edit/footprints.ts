// Where the sources lie, and the grip that turns one.

import type { Bounds } from "../app";
import type { Pen } from "../canvas_layer";
import { type Input, type Place, nameOfInput, placeOf } from "./document";
import type { Editor } from "./editor";
import { type Point, centreOf, contains, cornersOf, placed, unplaced, widened } from "./geometry";
import type { Sources } from "./sources";

const GRIP_PIXELS = 26;

export class Footprint {
  constructor(
    readonly source: Input,
    /** In the source's own coordinates. */
    readonly own: Bounds,
    readonly movable: boolean,
    /** A network with a georeference can be moved a little, but not turned. */
    readonly turnable: boolean,
    readonly place: Place = placeOf(source),
  ) {}

  get corners(): Point[] {
    return cornersOf(this.own).map((corner) => placed(corner, this.place));
  }

  get centre(): Point {
    return placed(centreOf(this.own), this.place);
  }

  /** `margin` makes a narrow road easy to hit. */
  holds(point: Point, margin: number): boolean {
    return contains(widened(this.own, margin), unplaced(point, this.place));
  }

  /** Beyond the middle of its own northern edge, by that many pixels. */
  grip(resolution: number, pixels = GRIP_PIXELS): Point {
    return placed([centreOf(this.own)[0], this.own[3] + pixels * resolution], this.place);
  }

  at(place: Place): Footprint {
    return new Footprint(this.source, this.own, this.movable, this.turnable, place);
  }

  draw(pen: Pen, selected: boolean): void {
    const { context } = pen;
    context.strokeStyle = selected ? "#1f6f6b" : "#1e2629b3";
    context.lineWidth = selected ? 2 : 1;
    // Dashes along a line that runs far off the canvas take long to draw.
    const side = Math.max(this.own[2] - this.own[0], this.own[3] - this.own[1]);
    context.setLineDash(selected || side > 8000 * pen.resolution ? [] : [6, 3]);
    pen.trace(this.corners, true);
    context.stroke();
    const [x, y] = this.corners.reduce((low, corner) => (corner[1] < low[1] ? corner : low));
    pen.label(nameOfInput(this.source), pen.x(x), pen.y(y) + 4, selected ? "#1f6f6b" : undefined);
    if (!selected || !this.turnable) return;
    const grip = this.grip(pen.resolution);
    pen.trace([this.grip(pen.resolution, 0), grip]);
    context.stroke();
    context.beginPath();
    context.arc(pen.x(grip[0]), pen.y(grip[1]), 5, 0, 2 * Math.PI);
    context.fillStyle = "#fff";
    context.fill();
    context.stroke();
  }
}

export function isMovable(kind: string | undefined): boolean {
  return kind === "mesh" || kind === "road" || kind === "network" || kind === "course";
}

/** Of the sources that have been read in full. */
export function footprintsOf(editor: Editor, sources: Sources): Footprint[] {
  return editor.layout.value.source.flatMap((source) => {
    const open = sources.lattice && sources.scene.value?.byId.get(source.id);
    if (!open) return [];
    const movable = isMovable(editor.kinds.get(source.id));
    return [new Footprint(source, open.own_bounds, movable, movable && !open.georeferenced)];
  });
}

export function selectedFootprint(editor: Editor, sources: Sources): Footprint | undefined {
  const { input } = editor.selection.value;
  if (input?.list !== "source") return undefined;
  return footprintsOf(editor, sources).find(({ source }) => source.id === input.id);
}
