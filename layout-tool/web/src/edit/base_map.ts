// The map that every mode shows: the sources, their legend, and what lies under the pointer.

import { get } from "../api";
import type { App, Bounds } from "../app";
import { checkbox, el, fill, swatch } from "../dom";
import { metres } from "../format";
import { latest } from "../latest";
import type { Editor } from "./editor";
import { type Point, area, overlap, roundNumber } from "./geometry";
import { Rivers } from "./rivers";
import type { Scene, Sources } from "./sources";
import { ServerTiles, tileSpacing } from "./tile_layer";

interface Height {
  z: number;
  material: string;
  levels: number;
  /** By an embankment; it is negative in a cutting. */
  rise: number;
}

/** Between contours on steep ground. */
const CONTOUR_PIXELS = 5;
/** In a narrower window the list of layers starts closed. */
const WIDE_PIXELS = 1100;
/** As the server's tiles have them. */
const GRADING_COLOURS = { cutting: "#e06040", embankment: "#9660d6" };

function isGraded(scene: Scene | null): boolean {
  return scene?.sources.some(({ fitted }) => fitted) ?? false;
}

function contourInterval(scene: Scene, spacing: number): number {
  return roundNumber(Math.max(scene.survey.steep, 0.04) * spacing * CONTOUR_PIXELS);
}

/** False if the terrain has gone elsewhere or shrunk, as with another DEM or other units. */
function isSamePlace(before: Bounds, now: Bounds): boolean {
  return overlap(before, now) && area(now) > area(before) / 50;
}

export class BaseMap {
  /** Others add their own switches to it. */
  readonly switches = el("div");
  private readonly card: HTMLElement;

  private readonly shown = {
    hillshade: true,
    contours: true,
    materials: true,
    edges: true,
    grading: true,
  };
  private readonly legend = el("div", { className: "legend" });
  private readonly interval = el("span", { className: "muted" });
  private readonly position = el("span", { className: "position" });
  private readonly height = el("span", { className: "height" });
  private readonly tiles = new ServerTiles(0, {
    path: "api/map",
    query: (spacing) => this.query(spacing),
    pixels: (bytes) => new Uint8ClampedArray(bytes),
    smooth: true,
  });
  private drawn: Scene | null = null;
  private pointer: Point = [0, 0];
  private readonly measure = latest(
    () => this.showHeight(),
    () => fill(this.height),
  );

  constructor(
    private readonly app: App,
    editor: Editor,
    sources: Sources,
  ) {
    const toggle = (key: keyof BaseMap["shown"], label: Node | string): HTMLElement =>
      checkbox(label, true, (checked) => {
        this.shown[key] = checked;
        this.reload();
      });
    const grading = toggle("grading", "Cut and fill");
    const rivers = new Rivers(app, editor, sources);
    fill(
      this.switches,
      toggle("hillshade", "Hillshade"),
      toggle("contours", el("span", {}, "Contours ", this.interval)),
      toggle("materials", "Materials"),
      toggle("edges", "Edges"),
      grading,
      checkbox("Rivers", true, (checked) => rivers.setShown(checked)),
    );
    const summary = el("summary", {}, "Layers");
    const open = innerWidth >= WIDE_PIXELS;
    this.card = el("details", { className: "card layers", open }, summary);
    this.card.append(this.switches, this.legend);
    app.stage.append(this.card);
    const crs = el("span");
    app.statusEnd.append(this.position, this.height, crs);
    app.map.addLayer(this.tiles);

    sources.scene.watch((scene) => {
      const name = scene?.crs.match(/^\w+\["([^"]*)"/)?.[1] ?? scene?.crs;
      crs.textContent = scene ? name || "local metres" : "";
      this.card.hidden = !scene;
      grading.hidden = !isGraded(scene);
      if (scene?.version === this.drawn?.version) return;
      if (scene && !(this.drawn && isSamePlace(this.drawn.bounds, scene.bounds))) {
        app.zoomTo(scene.bounds);
      }
      this.drawn = scene;
      this.reload();
    });
    app.map.on("moveend", () => this.describe());
    app.map.on("pointermove", ({ coordinate }) => this.point([coordinate[0], coordinate[1]]));
    // For whoever waits until there is a map.
    let state = "none";
    app.map.on("postrender", () => {
      state = this.drawn ? (this.drawn.sketch ? "sketch" : "complete") : "none";
    });
    app.map.on("rendercomplete", () => (app.stage.dataset.map = state));
  }

  /** One material everywhere says less than colours by height do. */
  private byMaterial(scene: Scene): boolean {
    return this.shown.materials && scene.survey.materials.length > 1;
  }

  private query(spacing: number): Record<string, number> {
    const scene = this.drawn;
    if (!scene) return {};
    const { lowest, highest, steep } = scene.survey;
    return {
      lowest,
      highest,
      steep,
      hillshade: Number(this.shown.hillshade),
      materials: Number(this.byMaterial(scene)),
      edges: Number(this.shown.edges && !scene.sketch),
      grading: Number(this.shown.grading),
      interval: this.shown.contours && !scene.sketch ? contourInterval(scene, spacing) : 0,
    };
  }

  private reload(): void {
    this.tiles.show(this.drawn?.bounds);
    this.describe();
  }

  private describe(): void {
    const scene = this.drawn;
    if (!scene) return;
    const spacing = tileSpacing(this.app.map.getView().getResolution() ?? 1);
    this.interval.textContent = scene.sketch ? "" : metres(contourInterval(scene, spacing));
    const entries = scene.survey.materials.map((id) =>
      el("div", {}, swatch(scene.materials[id].colour), scene.materials[id].name),
    );
    const { lowest, highest } = scene.survey;
    const range = `About ${lowest.toFixed(0)} to ${highest.toFixed(0)} m`;
    const slopes = Object.entries(this.shown.grading && isGraded(scene) ? GRADING_COLOURS : {}).map(
      ([name, colour]) => el("div", {}, swatch(colour), name),
    );
    fill(this.legend, ...(this.byMaterial(scene) ? entries : [range]), ...slopes);
  }

  private point(at: Point): void {
    const resolution = this.app.map.getView().getResolution() ?? 1;
    const decimals = Math.min(4, Math.max(0, Math.ceil(-Math.log10(resolution))));
    this.position.textContent = `x ${at[0].toFixed(decimals)}  y ${at[1].toFixed(decimals)}`;
    this.pointer = at;
    if (this.drawn) this.measure();
  }

  private async showHeight(): Promise<void> {
    const [x, y] = this.pointer;
    const found = await get<Height | null>("api/height", { x, y });
    const z = this.drawn?.sketch ? `about ${found?.z.toFixed(0)}` : found?.z.toFixed(3);
    const levels = found && found.levels > 1 ? `, top of ${found.levels}` : "";
    const rise = found?.rise ?? 0;
    const graded = rise === 0 ? "" : `, ${metres(Math.abs(rise))} of ${rise < 0 ? "cut" : "fill"}`;
    const text = found && `z ${z} m, ${found.material}${levels}${graded}`;
    this.height.textContent = text ?? "no terrain";
  }
}
