// Every surface at a point, and the zone there with its four adjacency lists.

import { getCenter } from "ol/extent";

import { get } from "../api";
import type { App, Bounds } from "../app";
import { button, el, facts, fill, section, swatch } from "../dom";
import { count, difference, metres } from "../format";
import { latest } from "../latest";
import { Signal } from "../signal";
import { css, type Rgb } from "./colours";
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
  zone: Zone | null;
}

const INK = "#1e2629";
const LABEL_PIXELS = 20;

function surfaceRows(surface: Surface): HTMLElement[] {
  const { z, source_z: source } = surface;
  const notes = [
    source === null ? "no source here" : `${difference(z - source)} from the source`,
    surface.water_depth > 0 && `under ${metres(surface.water_depth)} of water`,
    surface.burned && "burned",
    surface.patched && "patched",
    surface.deformed && "deformed",
    surface.filled && "a filled void",
  ];
  const cells = [surface.material, `${surface.slope_deg.toFixed(1)}°`, surface.friction.toFixed(2)];
  const note = el("td", { colSpan: 4, className: "muted" }, notes.filter(Boolean).join(" · "));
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

export class Probe {
  readonly element = el("div");
  readonly zone = new Signal<Zone | null>(null);
  private at: Place | undefined;
  private surfaces: Surface[] = [];

  readonly refresh = latest(
    async () => {
      const at = this.scenery.compiled.terrain.value && this.at;
      const found = at ? await get<Found>("api/inspect/probe", { at }) : undefined;
      this.surfaces = found?.surfaces ?? [];
      this.zone.value = found?.zone ?? null;
      this.show();
    },
    (error) => this.app.report(error),
  );

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {}

  moveTo(at: Place | undefined): void {
    this.at = at;
    this.refresh();
  }

  paint(pen: SketchPen): void {
    const zone = this.zone.value;
    if (zone) {
      for (const { side, colour } of SIDES) {
        for (const { bounds } of zone[side]) {
          pen.box(bounds, { fill: css(colour, 0.28), stroke: css(colour), width: 1.5 });
        }
      }
      pen.box(zone.bounds, { fill: "rgb(255 255 255 / 0.3)", stroke: INK, width: 2.5 });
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

  private show(): void {
    const { at, surfaces } = this;
    const zone = this.zone.value;
    const heads = ["Height", "Material", "Slope", "Friction"].map((text) => el("th", {}, text));
    const rows = [...surfaces].reverse().flatMap(surfaceRows);
    const found =
      rows.length > 0
        ? el("table", { className: "list" }, el("tr", {}, ...heads), ...rows)
        : el("p", { className: "muted" }, "There is no terrain here.");
    const prompt = "Click the terrain for every surface there, and for its zone's neighbours.";
    fill(
      this.element,
      at
        ? section(
            "Surfaces",
            facts([["At", at.map((value) => value.toFixed(3)).join(", ")]]),
            found,
          )
        : section("Surfaces", el("p", { className: "muted" }, prompt)),
      zone && this.zoneSection(zone),
    );
    this.scenery.update();
  }

  private zoneSection(zone: Zone): HTMLElement {
    const [xmin, ymin, xmax, ymax] = zone.bounds;
    const reach = Math.max(xmax - xmin, ymax - ymin);
    const around = [xmin - reach, ymin - reach, xmax + reach, ymax + reach];
    const lists = SIDES.map(({ side, label, colour }) => {
      const chips = zone[side].map(({ id, name, spacing, bounds }) =>
        button(id, () => this.moveTo(getCenter(bounds)), { title: `${name}, ${metres(spacing)}` }),
      );
      return el(
        "div",
        { className: "adjacency", ariaLabel: label },
        el("span", { title: count(chips.length, "zone") }, swatch(css(colour)), label),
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
