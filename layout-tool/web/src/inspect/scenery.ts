// The stage as Inspect and Run use it: the map or the 3D view, what is drawn on it, and its clicks.

import { containsExtent, getCenter, getHeight, getWidth } from "ol/extent";

import type { App } from "../app";
import { el } from "../dom";
import { latest } from "../latest";
import { ToolBar } from "../tool_bar";
import { Compiled } from "./compiled";
import { Mobility } from "./mobility";
import { type SketchPen, type Place, sketchLayer } from "./sketch";
import { type Mark, SolidView } from "./solid_view";
import { ORBIT_HINT } from "./viewport";

import "./inspect.css";

const INK = "#1e2629";
/** Not ink, which a vehicle has. */
const START_IN_3D = "#e0701a";

/** What a mode puts on the stage. */
export interface Actor {
  paint(pen: SketchPen): void;
  marks(): Mark[];
  /** What a click does now. */
  hint(): string;
  click(place: Place): void;
  /** What the status bar says of the place under the pointer. */
  readout?(place: Place): Promise<string[]>;
}

export class Scenery {
  readonly compiled: Compiled;
  readonly mobility: Mobility;
  readonly views = new ToolBar(
    [
      { id: "map", label: "Map", key: "2" },
      { id: "solid", label: "3D", key: "3" },
    ],
    () => this.showView(),
  );
  /** The first end of a line whose second is awaited. */
  lineStart: Place | undefined;

  private readonly solid: SolidView;
  private readonly layer = sketchLayer(21, (pen) => this.paint(pen));
  private actor: Actor | undefined;
  private pointer: Place | undefined;
  /** The last click with its height, if it was in 3D. */
  private clicked: Place = [];
  private readonly reading = el("b", { className: "reading" });

  private readonly read = latest(
    async () => {
      const { actor, pointer } = this;
      const shown = actor && pointer && this.showsMap;
      const own = shown && actor.readout ? await actor.readout(pointer) : [];
      const parts = shown ? [...own, this.mobility.readout(pointer)] : [];
      this.reading.textContent = parts.filter(Boolean).join(" · ");
    },
    () => (this.reading.textContent = ""),
  );

  constructor(private readonly app: App) {
    this.compiled = new Compiled(app);
    this.mobility = new Mobility(app, this.compiled, this.read);
    this.solid = new SolidView(app, this.compiled);
    app.statusEnd.prepend(this.reading);
    this.compiled.notice.element.classList.add("card", "over-stage");
    this.solid.onClick = (place) => {
      this.clicked = place;
      this.click(place.slice(0, 2));
    };
    // The map's own clicks do not say whether they are the second of a double click.
    let repeated = false;
    app.map.getViewport().addEventListener("mousedown", ({ detail }) => (repeated = detail > 1));
    app.map.on("click", ({ coordinate }) => {
      if (repeated) return void (repeated = false);
      this.clicked = [];
      this.click(coordinate);
    });
    app.map.on("pointermove", ({ coordinate }) => {
      this.pointer = coordinate;
      this.read();
      if (this.lineStart) this.layer.redraw();
    });
    this.compiled.terrain.watch((terrain) => {
      this.views.element.hidden = terrain === null;
      if (terrain) this.update();
      else this.views.choose("map");
    });
  }

  get showsMap(): boolean {
    return this.actor !== undefined && this.views.current === "map";
  }

  enter(actor: Actor): void {
    this.actor = actor;
    this.compiled.need();
    this.mobility.enter();
    this.app.map.addLayer(this.layer);
    this.app.stage.append(this.compiled.notice.element);
    this.app.stage.querySelector(".tools")?.prepend(this.views.element);
    this.showView();
  }

  leave(): void {
    this.actor = this.lineStart = undefined;
    this.app.map.removeLayer(this.layer);
    this.compiled.notice.element.remove();
    this.mobility.leave();
    this.solid.close();
    this.read();
  }

  /** Moves the view if these bounds are not all in it, and zooms out if they need that. */
  reveal(bounds: number[]): void {
    const view = this.app.map.getView();
    const shown = view.calculateExtent(this.app.map.getSize());
    if (this.showsMap && containsExtent(shown, bounds)) return;
    const fits = Math.max(getWidth(bounds) / getWidth(shown), getHeight(bounds) / getHeight(shown));
    if (fits < 0.8) view.setCenter(getCenter(bounds));
    else this.app.zoomTo(bounds);
    this.showView();
  }

  /** Call it when the actor would paint, mark or hint something else. */
  update(): void {
    if (!this.actor) return;
    this.read();
    if (this.showsMap) this.layer.redraw();
    else this.solid.setMarks([...this.actor.marks(), this.startMark()]);
    this.app.hint(`${this.actor.hint()} ${this.showsMap ? "" : ORBIT_HINT}`);
  }

  /** Takes a click as one end of a line, and gives the line at the second. */
  lineTo(place: Place): [Place, Place] | undefined {
    const start = this.lineStart;
    if (start && start[0] === place[0] && start[1] === place[1]) return undefined;
    this.lineStart = start ? undefined : place;
    this.pointer = place;
    this.update();
    return start && [start, place];
  }

  dropLine(): void {
    this.lineStart = undefined;
    this.update();
  }

  /** Returns whether the key was used. */
  key(event: KeyboardEvent): boolean {
    if (event.key !== "Escape" || !this.lineStart) {
      return !this.views.element.hidden && this.views.key(event);
    }
    this.dropLine();
    return true;
  }

  /** To the millimetre, so that events and messages have numbers that can be read. */
  private click(place: Place): void {
    this.actor?.click(place.map((value) => Number(value.toFixed(3))));
  }

  private startMark(): Mark {
    const places = this.lineStart && this.clicked.length > 0 ? [this.clicked] : [];
    return { shape: "dots", colour: START_IN_3D, places };
  }

  private paint(pen: SketchPen): void {
    this.actor?.paint(pen);
    if (!this.lineStart || !this.pointer) return;
    pen.line([this.lineStart, this.pointer], { stroke: INK, width: 1.5, dashes: [5, 4] });
    pen.pin(this.lineStart, INK);
  }

  private showView(): void {
    try {
      if (this.actor && this.views.current === "solid") this.solid.open();
      else this.solid.close();
    } catch (error) {
      this.app.report(error);
      this.views.choose("map");
    }
    this.update();
  }
}
