// Inspect: the compiled terrain's zones, surfaces and profiles, on the map or in 3D.

import type { App, Mode } from "../app";
import { el, facts, fill, section } from "../dom";
import { bytes, count } from "../format";
import { ToolBar } from "../tool_bar";
import { spacingLegend } from "./colours";
import type { CompiledTerrain } from "./compiled";
import { EdgeLayer } from "./edge_layer";
import { Probe } from "./probe";
import { Profile } from "./profile";
import type { Actor, Scenery } from "./scenery";
import { type SketchPen, type Place, sketchLayer } from "./sketch";
import type { Mark } from "./solid_view";

export class InspectMode implements Mode, Actor {
  readonly id = "inspect";
  readonly title = "Inspect";
  readonly panel: HTMLElement;
  readonly tools: HTMLElement;

  private readonly summary = el("div");
  private readonly zones = sketchLayer(20, (pen) => {
    const terrain = this.scenery.compiled.terrain.value;
    if (this.probe.zone.value) pen.context.globalAlpha = 0.45;
    if (terrain) pen.tiling(terrain.tiling, terrain.colours, 0.05, 0.85);
  });
  private readonly edges: EdgeLayer;
  private readonly vehicle = el("div");
  private readonly probe: Probe;
  private readonly profile: Profile;
  private readonly toolBar = new ToolBar(
    [
      { id: "probe", label: "Probe", key: "q" },
      { id: "profile", label: "Profile", key: "p" },
    ],
    () => this.scenery.dropLine(),
  );

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {
    this.probe = new Probe(app, scenery);
    this.probe.zone.watch(() => this.zones.redraw());
    this.profile = new Profile(app, scenery);
    this.tools = this.toolBar.element;
    this.edges = new EdgeLayer(app, scenery.compiled);
    const parts = [this.summary, this.profile.panel, this.probe.element, this.vehicle];
    this.panel = el("div", {}, scenery.compiled.prompt(), ...parts);
    scenery.compiled.terrain.watch((terrain) => this.showTerrain(terrain));
    app.terrain.watch((terrain) => {
      if (!terrain) this.clear();
      // The sources that both compare with have changed.
      else this.refresh();
    });
    scenery.compiled.events.watch(() => this.refresh());
  }

  enter(): void {
    this.scenery.enter(this);
    this.app.map.addLayer(this.zones);
    this.edges.enter();
    this.vehicle.append(this.scenery.mobility.element);
    this.profile.dock();
    this.refresh();
  }

  leave(): void {
    this.scenery.leave();
    this.app.map.removeLayer(this.zones);
    this.edges.leave();
  }

  key(event: KeyboardEvent): boolean {
    if (this.scenery.key(event) || this.toolBar.key(event)) return true;
    if (event.key !== "Escape") return false;
    this.clear();
    return true;
  }

  paint(pen: SketchPen): void {
    this.probe.paint(pen);
    this.profile.paint(pen);
  }

  marks(): Mark[] {
    return [...this.profile.marks(), ...this.probe.marks()];
  }

  hint(): string {
    if (!this.scenery.compiled.terrain.value) return "";
    if (this.toolBar.current === "probe") return "Click for the surfaces and the zone at a point.";
    return this.scenery.lineStart
      ? "Click the end of the profile, or press Esc."
      : "Click the start of a profile.";
  }

  click(place: Place): void {
    if (!this.scenery.compiled.terrain.value) return;
    if (this.toolBar.current === "probe") return this.probe.moveTo(place);
    const line = this.scenery.lineTo(place);
    if (line) this.profile.setLine(line);
  }

  private clear(): void {
    this.probe.moveTo(undefined);
    this.profile.setLine(undefined);
  }

  private refresh(): void {
    if (this.app.modeId !== this.id) return;
    this.probe.refresh();
    this.profile.refresh();
  }

  private showTerrain(terrain: CompiledTerrain | null): void {
    this.tools.hidden = this.probe.element.hidden = this.profile.panel.hidden = terrain === null;
    if (!terrain) this.clear();
    const about = (of: CompiledTerrain): HTMLElement =>
      facts([
        ["File", `${this.app.session.value.compiled?.file}, ${bytes(of.bytes)}`],
        ["Holds", `${count(of.zones, "zone")}, ${count(of.pages, "page")}`],
        ["Heights", `${of.lowest.toFixed(2)} to ${of.highest.toFixed(2)} m`],
        ["Spacings", spacingLegend(of.colours)],
      ]);
    this.zones.redraw();
    fill(this.summary, terrain && section("Database", about(terrain), this.edges.element));
    this.refresh();
  }
}
