// What a run puts on the map: pages, water and burns, events, vehicles and their late answers.

import { getIntersection } from "ol/extent";

import { getBytes } from "../api";
import type { App } from "../app";
import { type Rgb, spacingColours } from "../inspect/colours";
import { spacingsOf, TILING_STRIDE } from "../inspect/compiled";
import { Notice } from "../inspect/notice";
import type { Scenery } from "../inspect/scenery";
import type { SketchPen, Place } from "../inspect/sketch";
import type { Mark } from "../inspect/solid_view";
import { ViewPicture } from "../inspect/view_picture";
import { placesOf } from "./event_text";
import type { RunEvent, RunLink, RunState, Vehicle } from "./run_link";

const MOST_LATE_PLACES = 1000;
const [VEHICLE, LATE, BARRIER] = ["#14212b", "#e11d1d", "#5b3a1a"];
const PATCH = { fill: "rgb(150 90 220 / 0.55)", stroke: "#6a35b5", width: 1.5 };
const CRATER = { fill: "rgb(91 58 26 / 0.35)", stroke: BARRIER, width: 1.5 };

/** A page at the rim reaches past the terrain. */
function cutTo(tiling: Float64Array, bounds: readonly number[]): void {
  for (let k = 0; k < tiling.length; k += TILING_STRIDE) {
    tiling.set(getIntersection([...tiling.subarray(k, k + 4)], [...bounds]), k);
  }
}

export class RunPicture {
  readonly notice = new Notice();
  private pages = new Float64Array();
  private pageColours = new Map<number, Rgb>();
  private pagesKey = "";
  private readonly water: ViewPicture;
  private latePlaces: Place[] = [];
  private before: RunState | null = null;

  /** Fetches the water and burns for what the map shows now. */
  readonly refreshWater = this.notice.latest(async () => {
    const { mirrored, flooded_area: flooded, burned_area: burned } = this.link.hazards.value ?? {};
    if (!mirrored || (!flooded && !burned)) this.water.clear();
    else if (this.app.modeId === "run") await this.water.fetch();
    this.scenery.update();
  });

  private readonly refreshPages = this.notice.latest(async () => {
    this.pages = new Float64Array(await getBytes("api/run/pages"));
    const terrain = this.scenery.compiled.terrain.value;
    if (terrain && terrain.content_hash === this.link.state.value?.content_hash) {
      cutTo(this.pages, terrain.bounds);
    }
    const spacings = terrain?.colours.keys() ?? [];
    this.pageColours = spacingColours([...spacings, ...new Set(spacingsOf(this.pages))]);
    this.scenery.update();
  });

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
    private readonly link: RunLink,
  ) {
    this.water = new ViewPicture(app, "api/run/hazards");
    link.phase.watch(() => this.notice.clear());
    link.state.watch((state) => this.follow(state));
    link.hazards.watch(this.refreshWater);
    app.map.on("moveend", this.refreshWater);
  }

  paint(pen: SketchPen): void {
    const state = this.link.state.value;
    if (!state) return;
    if (state.all_resident) pen.tiling(this.pages, this.pageColours, 0, 0.2);
    else pen.tiling(this.pages, this.pageColours, 0.22, 0.9);
    this.water.paint(pen);
    for (const { kind, at, radius = 0, bounds, line, width } of this.standing()) {
      if (line && width) pen.band(placesOf(line), Math.max(width / pen.resolution, 4), CRATER.fill);
      if (line && width) pen.line(placesOf(line), CRATER);
      else if (line) pen.line(placesOf(line), { stroke: BARRIER, width: 4 });
      else if (bounds) pen.box(bounds, PATCH);
      else if (at && kind === "patch") pen.disc(at, Math.max(radius / pen.resolution, 3), PATCH);
      else if (at && kind === "crater") pen.disc(at, Math.max(radius / pen.resolution, 3), CRATER);
      else if (at && kind === "fire") pen.pin(at, "#f26a1b");
    }
  }

  paintVehicles(pen: SketchPen): void {
    for (const place of this.latePlaces) pen.disc(place, 4, { fill: LATE, stroke: "#fff" });
    for (const { x, y, vx, vy } of this.link.state.value?.vehicles ?? []) {
      if (x === null || y === null) continue;
      if (vx === 0 && vy === 0) pen.pin([x, y], VEHICLE);
      else pen.arrow([x, y], Math.atan2(vy, vx), { fill: VEHICLE, stroke: "#fff", width: 1.5 });
    }
  }

  marks(): Mark[] {
    const dams = this.standing().filter(({ kind }) => kind === "barrier");
    const barriers = dams.map(({ line = [], crest = 0 }): Mark => {
      const places = placesOf(line).map((place) => [...place, crest]);
      return { shape: "line", colour: BARRIER, places };
    });
    const places = (this.link.state.value?.vehicles ?? []).flatMap(({ x, y, z }) =>
      x === null || y === null || z === null ? [] : [[x, y, z]],
    );
    return [...barriers, { shape: "dots", colour: VEHICLE, places }];
  }

  private standing(): RunEvent[] {
    return this.link.hazards.value?.events.filter(({ stands }) => stands) ?? [];
  }

  private follow(state: RunState | null): void {
    if (state?.attachment !== this.before?.attachment) this.latePlaces = [];
    const earlier = new Map(
      this.before?.vehicles.map((each): [number, Vehicle] => [each.index, each]),
    );
    for (const { index, late, x, y } of state?.vehicles ?? []) {
      const grew = late > (earlier.get(index)?.late ?? late);
      if (grew && x !== null && y !== null) this.latePlaces.push([x, y]);
    }
    this.latePlaces = this.latePlaces.slice(-MOST_LATE_PLACES);
    const moved = JSON.stringify(state?.vehicles) !== JSON.stringify(this.before?.vehicles);
    this.before = state;

    const key = String([state?.attachment, state?.pages_loaded, state?.pages_resident]);
    if (state && key !== this.pagesKey && this.app.modeId === "run") {
      this.pagesKey = key;
      this.refreshPages();
    }
    if (moved && this.app.modeId === "run") this.scenery.update();
  }
}
