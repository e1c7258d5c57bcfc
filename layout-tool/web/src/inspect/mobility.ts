// The choice of a vehicle, and its mobility map. Inspect and Run share both.

import { get } from "../api";
import type { App } from "../app";
import { checkbox, el, field, fill, section, swatch } from "../dom";
import { rounded } from "../format";
import { Signal } from "../signal";
import type { Compiled } from "./compiled";
import { Notice } from "./notice";
import { remembered } from "./remembered";
import { type Place, sketchLayer } from "./sketch";
import { ViewPicture } from "./view_picture";

interface Legend {
  speeds: { speed: number; colour: string }[];
  /** By UF_LIMIT_*. */
  limits: { word: string; colour: string }[];
}

/** Power slows a vehicle but never stops it. */
const NEVER_STOPS = ["none", "power", "outside"];

export class Mobility {
  readonly element: HTMLElement;
  /** An example's name, or a file in the folder; "" for none. */
  readonly vehicle = remembered("vehicle", "");
  /** Grows when the vehicle's file may have been changed. */
  readonly rereads = new Signal(0);

  private readonly wanted = remembered("mobility map", true);
  private readonly choice = el("select");
  private readonly keys = el("div", { className: "mobility-keys" });
  private readonly notice = new Notice();
  private readonly picture: ViewPicture;
  private readonly layer = sketchLayer(19, (pen) => {
    pen.context.globalAlpha = 0.72;
    this.picture.paint(pen);
  });
  private legend: Legend | undefined;
  private open = false;

  private readonly refresh = this.notice.latest(async () => {
    const vehicle = this.vehicle.value;
    const shown = this.open && vehicle && this.wanted.value && this.compiled.terrain.value;
    this.element.ariaBusy = "true";
    let legend: Legend | undefined;
    try {
      if (shown) await this.picture.fetch({ vehicle });
      else this.picture.clear();
      if (shown) legend = await get<Legend>("api/inspect/mobility-legend", { vehicle });
    } finally {
      this.showLegend(legend);
      this.layer.redraw();
      this.onChange();
      this.element.ariaBusy = "false";
    }
  });

  constructor(
    private readonly app: App,
    private readonly compiled: Compiled,
    private readonly onChange: () => void,
  ) {
    this.picture = new ViewPicture(app, "api/inspect/mobility");
    const wanted = checkbox("Show its speeds on the map", this.wanted.value, (on) => {
      this.wanted.value = on;
    });
    this.element = section(
      "Mobility",
      field("Vehicle", this.choice),
      wanted,
      this.keys,
      this.notice.element,
    );
    this.choice.ariaLabel = "Vehicle";
    this.choice.onchange = () => (this.vehicle.value = this.choice.value);
    this.vehicle.watch((vehicle) => (wanted.hidden = vehicle === ""));
    compiled.terrain.watch((terrain) => (this.element.hidden = terrain === null));
    const { vehicle, rereads } = this;
    for (const signal of [vehicle, rereads, this.wanted, compiled.terrain, compiled.events]) {
      signal.watch(this.refresh);
    }
    app.map.on("moveend", this.refresh);
    // The user may be back from writing a vehicle's file.
    addEventListener("focus", () => this.open && this.reread());
  }

  enter(): void {
    this.open = true;
    this.app.map.addLayer(this.layer);
    this.reread();
  }

  leave(): void {
    this.open = false;
    this.app.map.removeLayer(this.layer);
  }

  /** What the map says at a place, or "". */
  readout(place: Place): string {
    const { bytes, pixels = 0, index = 0 } = this.picture.pixelAt(place) ?? {};
    if (!bytes || !this.legend) return "";
    const speed = new Float32Array(bytes, 4 * pixels, pixels)[index];
    const { word } = this.legend.limits[new Uint8Array(bytes, 8 * pixels)[index]];
    if (speed === 0) return word === "outside" ? "" : `no-go: ${word}`;
    return `${rounded(speed)} m/s${word === "none" ? "" : `, limited by ${word}`}`;
  }

  private reread(): void {
    ++this.rereads.value;
    this.listVehicles().catch((error) => this.notice.show(error));
  }

  private async listVehicles(): Promise<void> {
    const examples = await get<string[]>("api/inspect/vehicles");
    const { files } = await get<{ files: { name: string }[] }>("api/files");
    const own = files
      .map(({ name }) => name)
      .filter((name) => /\.toml$/i.test(name) && name !== this.app.session.value.file);
    const chosen = this.vehicle.value;
    if (chosen && ![...examples, ...own].includes(chosen)) own.push(chosen);
    const group = (label: string, names: string[]): HTMLElement =>
      el("optgroup", { label }, ...names.map((name) => el("option", { value: name }, name)));
    const yours = own.length > 0 ? "In the layout's folder" : "Put your own in the layout's folder";
    const none = el("option", { value: "" }, "None");
    fill(this.choice, none, group("Examples", examples), group(yours, own));
    this.choice.value = chosen;
  }

  private showLegend(legend: Legend | undefined): void {
    this.legend = legend;
    if (!legend) return fill(this.keys);
    const line = (title: string, entries: [string, string][]): HTMLElement[] => [
      el("span", { className: "muted" }, title),
      el(
        "div",
        { className: "keys" },
        ...entries.map(([colour, text]) => el("span", {}, swatch(colour), text)),
      ),
    ];
    const stops = legend.limits.filter(({ word }) => !NEVER_STOPS.includes(word));
    fill(
      this.keys,
      ...line(
        "m/s",
        legend.speeds.map(({ speed, colour }) => [colour, rounded(speed, 2)]),
      ),
      ...line(
        "No-go",
        stops.map(({ word, colour }) => [colour, word]),
      ),
    );
  }
}
