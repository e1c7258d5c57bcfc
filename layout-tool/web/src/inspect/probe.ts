// Every surface at a point, and the zone there with its four adjacency lists.

import { getCenter } from "ol/extent";

import { get } from "../api";
import type { App, Bounds } from "../app";
import { button, el, facts, fill, section, swatch } from "../dom";
import { difference, metres } from "../format";
import { Signal } from "../signal";
import { css, type Rgb } from "./colours";
import { Notice } from "./notice";
import { PlaceField } from "./place_field";
import type { Scenery } from "./scenery";
import type { SketchPen, Place } from "./sketch";
import type { Mark } from "./solid_view";

interface Surface {
  z: number;
  source_z: number | null;
  slope_deg: number;
  material: string;
  friction: number;
  water_depth: number;
  /** Not 0 where the database is inexact. */
  error: number;
  burned: boolean;
  patched: boolean;
  deformed: boolean;
  filled: boolean;
}

interface Brief {
  id: number;
  name: string;
  bounds: Bounds;
  spacing: number;
}

const SIDES = [
  { side: "top", label: "Top", colour: [214, 60, 40] },
  { side: "bottom", label: "Bottom", colour: [20, 100, 220] },
  { side: "left", label: "Left", colour: [200, 125, 0] },
  { side: "right", label: "Right", colour: [150, 50, 190] },
] as const satisfies { side: string; label: string; colour: Rgb }[];

type Zone = Brief & Record<(typeof SIDES)[number]["side"], Brief[]>;

interface Found {
  surfaces: Surface[];
  /** False if the sources cannot be opened. */
  compared: boolean;
  /** The heights of the source's levels that the database lacks. */
  missing: number[];
  on_edge: boolean;
  zone: Zone | null;
}

const INK = "#1e2629";
const LABEL_PIXELS = 20;

function surfaceRows(surface: Surface, found: Found): HTMLElement[] {
  const { surfaces, compared, missing, on_edge: onEdge } = found;
  const { z, source_z: source } = surface;
  // Beside a level that one of them lacks, "0 mm from the source" would read as if all were well.
  const isWhole = missing.length === 0 && surfaces.every((each) => each.source_z !== null);
  const agrees = !isWhole && source !== null && Math.abs(z - source) <= 0.001;
  const notes = [
    compared && source === null && "the source has no such level",
    agrees && "the source has this level too",
    !agrees && source !== null && `${difference(z - source)} from the source`,
    onEdge && "on an edge",
    surface.error > 0 && `inexact, within ${metres(surface.error)}`,
    surface.water_depth > 0 && `under ${metres(surface.water_depth)} of water`,
    surface.burned && "burned",
    surface.patched && "patched",
    surface.deformed && "deformed",
    surface.filled && "a filled void",
  ];
  const cells = [surface.material, `${surface.slope_deg.toFixed(1)}°`, surface.friction.toFixed(2)];
  const className = compared && source === null ? "unpaired" : "muted";
  const note = el("td", { colSpan: 4, className }, notes.filter(Boolean).join(" · "));
  return [
    el(
      "tr",
      { className: "surface" },
      el("td", {}, el("b", {}, `${z.toFixed(3)} m`)),
      ...cells.map((text) => el("td", {}, text)),
    ),
    el("tr", {}, note),
  ];
}

function levelsAt(found: Found): HTMLElement[] {
  const heads = ["Height", "Material", "Slope", "Friction"].map((text) => el("th", {}, text));
  const rows = [...found.surfaces].reverse().flatMap((surface) => surfaceRows(surface, found));
  const warnings = found.missing.map(
    (z) => `The database lacks a level that the source has at ${z.toFixed(3)} m.`,
  );
  if (!found.compared) warnings.push("The sources cannot be opened to compare; Edit says why.");
  return [
    ...warnings.map((text) => el("p", { className: "warning" }, text)),
    rows.length > 0
      ? el("table", { className: "list" }, el("tr", {}, ...heads), ...rows)
      : el("p", { className: "muted" }, "There is no terrain here."),
  ];
}

export class Probe {
  readonly element: HTMLElement;
  readonly zone = new Signal<Zone | null>(null);
  private readonly field = new PlaceField("At", () => {
    const { place } = this.field;
    if (place) this.scenery.reveal([...place, ...place]);
    this.refresh();
  });
  private readonly notice = new Notice();
  private readonly levels = el("div");
  private readonly neighbours = el("div");
  private surfaces: Surface[] = [];

  readonly refresh = this.notice.latest(async () => {
    const at = this.scenery.compiled.terrain.value && this.at;
    let found: Found | undefined;
    try {
      if (at) found = await get<Found>("api/inspect/probe", { at });
    } finally {
      this.surfaces = found?.surfaces ?? [];
      this.zone.value = found?.zone ?? null;
      this.show(found);
    }
  });

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {
    const surfaces = section("Surfaces", this.field.element, this.notice.element, this.levels);
    this.element = el("div", {}, surfaces, this.neighbours);
  }

  private get at(): Place | undefined {
    return this.field.place;
  }

  moveTo(at: Place | undefined): void {
    this.field.show(at);
    this.refresh();
  }

  paint(pen: SketchPen): void {
    const zone = this.zone.value;
    if (zone) {
      for (const { side, colour } of SIDES) {
        for (const { bounds } of zone[side]) {
          pen.box(bounds, { fill: css(colour, 0.16), stroke: css(colour), width: 1.5 });
        }
      }
      pen.box(zone.bounds, { fill: "rgb(255 255 255 / 0.15)", stroke: INK, width: 2.5 });
      for (const { id, bounds } of SIDES.flatMap(({ side }) => zone[side])) {
        const [xmin, ymin, xmax, ymax] = bounds;
        if (Math.min(xmax - xmin, ymax - ymin) < LABEL_PIXELS * pen.resolution) continue;
        pen.text(getCenter(bounds), String(id), INK);
      }
    }
    if (this.at) pen.pin(this.at, INK);
  }

  marks(): Mark[] {
    const places = this.surfaces.map(({ z }) => [...(this.at ?? []), z]);
    return this.at ? [{ shape: "dots", colour: INK, places }] : [];
  }

  private show(found: Found | undefined): void {
    const prompt = "Click the terrain for every surface there, and for its zone's neighbours.";
    fill(this.levels, ...(found ? levelsAt(found) : [el("p", { className: "muted" }, prompt)]));
    fill(this.neighbours, found?.zone && this.zoneSection(found.zone));
    this.scenery.update();
  }

  private zoneSection(zone: Zone): HTMLElement {
    const [xmin, ymin, xmax, ymax] = zone.bounds;
    const reach = Math.max(xmax - xmin, ymax - ymin);
    const around = [xmin - reach, ymin - reach, xmax + reach, ymax + reach];
    const walkTo = (bounds: Bounds): void => {
      this.moveTo(getCenter(bounds).map((value) => Number(value.toFixed(4))));
      this.scenery.reveal(bounds);
    };
    const lists = SIDES.map(({ side, label, colour }) => {
      const chips = zone[side].map(({ id, name, spacing, bounds }) =>
        button(id, () => walkTo(bounds), { title: `${name}, ${metres(spacing)}` }),
      );
      return el(
        "div",
        { className: "adjacency", ariaLabel: label },
        el("span", {}, swatch(css(colour)), `${label} (${chips.length})`),
        el(
          "div",
          {},
          ...chips,
          chips.length === 0 && el("span", { className: "muted" }, "the rim"),
        ),
      );
    });
    return section(
      "Zone",
      facts([
        ["Zone", `${zone.id}: ${zone.name}`],
        ["Spacing", metres(zone.spacing)],
        ["Size", `${metres(xmax - xmin)} × ${metres(ymax - ymin)}`],
      ]),
      ...lists,
      button("Zoom to it", () => {
        this.scenery.views.choose("map");
        this.app.zoomTo(around, 250);
      }),
    );
  }
}
