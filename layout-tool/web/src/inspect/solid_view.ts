// The compiled terrain in 3D, in place of the map.

import {
  BufferGeometry,
  CanvasTexture,
  Group,
  type Mesh,
  Points,
  PointsMaterial,
  Vector3,
} from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";

import type { App } from "../app";
import { checkbox, el, field, fill, select } from "../dom";
import { spacingLegend } from "./colours";
import type { Compiled, CompiledTerrain } from "./compiled";
import { Notice } from "./notice";
import { SketchPen, type Place } from "./sketch";
import type { Look } from "./solid_tile";
import { TileTree } from "./tile_tree";
import { Viewport } from "./viewport";

const TRIANGLES = { card: 1_500_000, software: 400_000, softwareMoving: 25_000 };

/** Dots or a line over the terrain. Its places have heights. */
export interface Mark {
  shape: "dots" | "line";
  colour: string;
  places: readonly Place[];
}

function dot(colour: string): CanvasTexture {
  const canvas = el("canvas", { width: 32, height: 32 });
  const context = canvas.getContext("2d");
  if (context)
    new SketchPen(context, [0, 0, 32, 32], 1).disc([16, 16], 13, {
      fill: colour,
      stroke: "#fff",
      width: 5,
    });
  return new CanvasTexture(canvas);
}

export class SolidView {
  onClick: (place: Place) => void = () => undefined;
  private viewport: Viewport | undefined;
  private tree: TileTree | undefined;
  private look: Look = { colour: "material", exaggeration: 1, outlines: true };
  private readonly options = el("div", { className: "card solid-options" });
  private readonly marks = new Group();
  private readonly materials = new Map<string, PointsMaterial | LineMaterial>();
  private marked = "";
  /** The middle and the width of the map when the camera was last put there. */
  private framed = "";
  /** The camera will move once more, when the height of its target is known. */
  private aiming = false;

  private readonly notice = new Notice();
  private readonly load = this.notice.latest(async () => {
    await this.tree?.load();
    this.viewport?.draw();
  });

  constructor(
    private readonly app: App,
    private readonly compiled: Compiled,
  ) {
    compiled.terrain.watch((terrain) => this.setTerrain(terrain));
    compiled.events.watch(() => this.viewport?.draw());
  }

  /** Looks at what the map shows, unless that is as it was the last time. Throws without WebGL. */
  open(): void {
    const viewport = (this.viewport ??= this.makeViewport());
    this.app.stage.append(viewport.element);
    this.frameMap();
    viewport.draw();
  }

  close(): void {
    this.viewport?.element.remove();
  }

  setMarks(marks: readonly Mark[]): void {
    if (!this.tree || !this.viewport?.element.isConnected) return;
    const marked = JSON.stringify(marks);
    if (marked === this.marked) return;
    this.marked = marked;
    for (const old of this.marks.children) (old as Mesh).geometry.dispose();
    this.marks.clear();
    for (const mark of marks) if (mark.places.length > 0) this.addMark(mark, this.tree.terrain);
    this.viewport.drawSoon();
  }

  private addMark({ shape, colour, places }: Mark, { lowest }: CompiledTerrain): void {
    const onTop = { depthTest: false, transparent: true };
    const material =
      this.materials.get(shape + colour) ??
      (shape === "line"
        ? new LineMaterial({ ...onTop, color: colour, linewidth: 3 })
        : new PointsMaterial({ ...onTop, map: dot(colour), size: 14, sizeAttenuation: false }));
    this.materials.set(shape + colour, material);
    // Floats could not hold map coordinates.
    const [x0, y0] = places[0];
    const points = places.map(([x, y, z]) => new Vector3(x - x0, y - y0, z - lowest));
    const object =
      material instanceof LineMaterial
        ? new Line2(new LineGeometry().setPositions(points.flatMap((p) => p.toArray())), material)
        : new Points(new BufferGeometry().setFromPoints(points), material);
    object.position.set(x0, y0, 0);
    object.renderOrder = 1 + this.marks.children.length;
    this.marks.add(object);
  }

  private makeViewport(): Viewport {
    const viewport = new Viewport();
    viewport.element.ariaLabel = "3D view";
    viewport.element.append(this.options);
    viewport.scene.add(this.marks);
    viewport.ground = () => this.tree?.shown.map((tile) => tile.ground) ?? [];
    viewport.onClick = ({ x, y, z }) =>
      this.onClick([x, y, z / this.look.exaggeration + (this.tree?.terrain.lowest ?? 0)]);
    viewport.beforeDraw = () => {
      const { tree } = this;
      if (!tree) return;
      if (!tree.parent) viewport.scene.add(tree);
      const slow = viewport.moving ? TRIANGLES.softwareMoving : TRIANGLES.software;
      const triangles = viewport.software ? slow : TRIANGLES.card;
      tree.version = this.compiled.events.value;
      tree.earthworks = this.compiled.earthworks;
      tree.choose(viewport.camera, viewport.element.clientHeight, triangles, this.look);
      this.marks.scale.z = this.look.exaggeration;
      viewport.provisional = !tree.complete;
      viewport.element.ariaBusy = String(!tree.complete || viewport.moving || this.aiming);
      if (!tree.complete) this.load();
    };
    return viewport;
  }

  private setTerrain(terrain: CompiledTerrain | null): void {
    const before = this.tree?.terrain.bounds;
    this.tree?.dispose();
    this.tree = terrain ? new TileTree(terrain) : undefined;
    this.marked = "";
    if (terrain && String(terrain.bounds) !== String(before)) {
      const [xmin, ymin, xmax, ymax] = terrain.bounds;
      const span = Math.max(xmax - xmin, ymax - ymin);
      const flat = span > 2000 && terrain.highest - terrain.lowest < span / 80;
      this.look = { ...this.look, exaggeration: flat ? 5 : 1 };
      this.framed = "";
      if (this.viewport?.element.isConnected) this.frameMap();
    }
    this.showOptions();
    this.viewport?.draw();
  }

  private frameMap(): void {
    const view = this.app.map.getView();
    const framed = String([view.getCenter(), view.getResolution()]);
    if (!this.tree || !this.viewport || framed === this.framed) return;
    this.framed = framed;
    const { bounds, lowest, highest } = this.tree.terrain;
    const { viewport } = this;
    viewport.span = Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1], highest - lowest);
    const [x, y] = (view.getCenter() ?? [0, 0]).map((value, axis) =>
      Math.min(Math.max(value, bounds[axis]), bounds[axis + 2]),
    );
    const width = (view.getResolution() ?? 1) * viewport.element.clientHeight;
    const look = (z: number): void =>
      viewport.look(
        new Vector3(x, y, (z - lowest) * this.look.exaggeration),
        Math.min(width, viewport.span),
      );
    const aim = (z: number | void): void => {
      // The answer for an earlier place may come last.
      if (framed !== this.framed) return;
      this.aiming = false;
      look(z ?? highest);
    };
    this.aiming = true;
    look(highest);
    void this.compiled
      .heightAt([x, y])
      .catch((error) => this.notice.show(error))
      .then(aim);
  }

  private showOptions(): void {
    const change = (part: Partial<Look>): void => {
      this.viewport?.stretch(
        (part.exaggeration ?? this.look.exaggeration) / this.look.exaggeration,
      );
      this.look = { ...this.look, ...part };
      showLegend();
      this.viewport?.draw();
    };
    const legend = el("div");
    const showLegend = (): void => {
      const colours = this.look.colour === "spacing" && this.tree?.terrain.colours;
      fill(legend, colours && spacingLegend(colours));
    };
    const colours = [
      ["material", "Material"],
      ["height", "Height"],
      ["spacing", "Zone spacing"],
    ] as const;
    const factors = [1, 2, 5, 10].map((factor) => [String(factor), `× ${factor}`] as const);
    const { colour, exaggeration, outlines } = this.look;
    fill(
      this.options,
      field(
        "Colour",
        select(colours, colour, (key) => change({ colour: key as Look["colour"] })),
      ),
      legend,
      field(
        "Heights",
        select(factors, `${exaggeration}`, (key) => change({ exaggeration: +key })),
      ),
      checkbox("Zone outlines", outlines, (checked) => change({ outlines: checked })),
      this.notice.element,
    );
    showLegend();
  }
}
