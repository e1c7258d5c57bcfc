// The frame of the page: its modes, and what they share.

import OlMap from "ol/Map";
import View from "ol/View";
import { ScaleLine, Zoom } from "ol/control";
import { defaults as defaultInteractions } from "ol/interaction/defaults";
import Projection from "ol/proj/Projection";

import { button, el, fill } from "./dom";
import { Signal } from "./signal";
import { Toasts } from "./toasts";
import { holdWhileRefused } from "./typing";

/** xmin, ymin, xmax, ymax. */
export type Bounds = [number, number, number, number];

export interface Mode {
  readonly id: string;
  readonly title: string;
  /** The side panel. */
  readonly panel: HTMLElement;
  /** Floats at the top left of the map. */
  readonly tools?: HTMLElement;
  enter(): void;
  leave(): void;
  /** A key pressed outside any field. Returns whether it was used. */
  key?(event: KeyboardEvent): boolean;
}

export interface SessionState {
  /** The layout, relative to the folder; null if none is open. */
  file: string | null;
  /** `stale`: the layout has changed since, or it is not known what it was compiled from. */
  compiled: { file: string; content_hash: string; stale: boolean } | null;
  /** Why the file that stands in the database's place cannot be opened. */
  database_fault?: string | null | undefined;
}

export interface TerrainState {
  bounds: Bounds;
  crs: string;
  /** By id. */
  materials: { name: string; colour: string }[];
}

/** The database's own coordinates, in metres. */
export const projection = new Projection({ code: "database", units: "m" });

export class App {
  readonly session = new Signal<SessionState>({ file: null, compiled: null });
  /** Null from when a layout is opened until its sources are. */
  readonly terrain = new Signal<TerrainState | null>(null);
  /** Holds the map, and whatever floats over it. */
  readonly stage = el("div", { className: "stage" });
  /** Under the map. It is emptied when the mode changes. */
  readonly dock = el("div", { className: "dock" });
  /** The right ends of the header and of the status bar. */
  readonly headerEnd = el("div", { className: "row end" });
  readonly statusEnd = el("div", { className: "row end" });
  readonly map: OlMap;
  readonly toasts = new Toasts();

  // The modes that can do these set them.
  /** Gives whether a database was made. */
  compile: () => Promise<boolean> = async () => false;
  /** Asks about unsaved work first. `path` is relative to the folder. */
  openLayout: (path: string) => Promise<void> = async () => undefined;
  generate: (() => void) | undefined;

  private readonly tabs = el("nav", { role: "tablist" });
  private readonly side = el("aside");
  private readonly tools = el("div", { className: "tools" });
  private readonly hintText = el("div", { className: "hint" });
  private modes: Mode[] = [];
  private mode: Mode | undefined;

  constructor() {
    const target = el("div", { className: "map" });
    fill(this.stage, target, this.tools, this.toasts.element);
    const brand = el("h1", {}, el("img", { src: "icon.svg", alt: "" }), "Underfoot");
    fill(
      document.body,
      el("header", {}, brand, this.tabs, this.headerEnd),
      el("main", {}, this.stage, this.dock),
      this.side,
      el("footer", {}, this.hintText, this.statusEnd),
    );
    this.map = new OlMap({
      target,
      controls: [new Zoom(), new ScaleLine({ minWidth: 80 })],
      interactions: defaultInteractions({
        altShiftDragRotate: false,
        pinchRotate: false,
        doubleClickZoom: false,
        shiftDragZoom: false,
        keyboard: false,
      }),
      view: new View({
        projection,
        center: [0, 0],
        resolution: 1,
        minResolution: 2 ** -13,
        maxResolution: 2 ** 13,
        enableRotation: false,
      }),
    });
    const showAll = (): void => {
      if (this.terrain.value) this.zoomTo(this.terrain.value.bounds, 250);
    };
    const title = "Show the whole terrain";
    target.querySelector(".ol-zoom")?.append(button("All", showAll, { title, className: "all" }));
    document.addEventListener("keydown", (event) => this.onKey(event));
    holdWhileRefused();
    this.session.watch(() => this.toasts.clear());
  }

  start(modes: Mode[]): void {
    this.modes = modes;
    const tab = (mode: Mode): HTMLElement =>
      button(mode.title, () => this.show(mode.id), { role: "tab", name: mode.id });
    fill(this.tabs, ...modes.map(tab));
    if (modes.length > 0) this.show(modes[0].id);
  }

  get modeId(): string | undefined {
    return this.mode?.id;
  }

  show(id: string): void {
    const next = this.modes.find((mode) => mode.id === id);
    if (!next || next === this.mode) return;
    this.mode?.leave();
    this.mode = next;
    for (const tab of this.tabs.querySelectorAll("button")) {
      tab.ariaSelected = String(tab.name === id);
    }
    fill(this.side, next.panel);
    fill(this.tools, next.tools);
    fill(this.dock);
    this.hint("");
    this.toasts.clear();
    next.enter();
  }

  /** Says in the status bar what the pointer and the keys do now. */
  hint(text: string): void {
    this.hintText.textContent = text;
  }

  /** Shows a failure that has no better place. */
  report(error: unknown): void {
    this.toasts.show(error);
  }

  zoomTo(bounds: readonly number[], duration = 0): void {
    this.map.updateSize();
    // The list of layers would hide the east of whatever is wide.
    const layers = this.stage.querySelector<HTMLElement>(".layers[open]")?.offsetWidth ?? 0;
    const side = Math.max(40, layers + 20);
    this.map.getView().fit([...bounds], { padding: [80, side, 32, side], duration });
  }

  private onKey(event: KeyboardEvent): void {
    const typing = "input:not([type=checkbox], [type=range]), select, textarea";
    if (event.target instanceof Element && event.target.matches(typing)) return;
    if (document.querySelector("dialog")) return;
    if (this.mode?.key?.(event)) event.preventDefault();
  }
}
