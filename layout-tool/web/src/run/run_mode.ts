// Run: a served terrain with its vehicles, and the instructor's panel.

import { get } from "../api";
import type { App, Mode } from "../app";
import { el } from "../dom";
import { metres } from "../format";
import type { Actor, Scenery } from "../inspect/scenery";
import type { SketchPen, Place } from "../inspect/sketch";
import type { Mark } from "../inspect/solid_view";
import { ToolBar } from "../tool_bar";
import { EventPanel } from "./event_panel";
import { RoutePanel } from "./route_panel";
import { RunLink, type RunState } from "./run_link";
import { RunPicture } from "./run_picture";
import { Ruts } from "./ruts";
import { ServerPanel } from "./server_panel";

import "./run.css";

interface Surface {
  z: number;
  water_depth: number;
  friction: number;
  burned: boolean;
  patched: boolean;
  deformed: boolean;
}

/** What a click does, and what a second one does if the tool takes two. */
const HINTS = {
  watch: ["Squares are resident pages, and red dots are where answers were late."],
  flood: ["Click where the water rises."],
  fire: ["Click where the fire starts."],
  patch: ["Click the middle of the patch."],
  barrier: ["Click one end of the barrier.", "Click its other end, or press Esc."],
  crater: ["Click the middle of the crater."],
  berm: ["Click one end of the berm.", "Click its other end, or press Esc."],
  route: ["Click the start of the route.", "Click its goal, or press Esc."],
};

export class RunMode implements Mode, Actor {
  readonly id = "run";
  readonly title = "Run";
  readonly panel: HTMLElement;
  readonly tools: HTMLElement;

  private readonly link: RunLink;
  private readonly picture: RunPicture;
  private readonly server: ServerPanel;
  private readonly events: EventPanel;
  private readonly route: RoutePanel;
  private readonly ruts: Ruts;
  private readonly vehicle = el("div");
  private readonly controls: HTMLFieldSetElement;
  private readonly toolBar = new ToolBar<keyof typeof HINTS>(
    [
      { id: "watch", label: "Watch", key: "w" },
      { id: "flood", label: "Flood", key: "l" },
      { id: "fire", label: "Fire", key: "f" },
      { id: "patch", label: "Patch", key: "p" },
      { id: "barrier", label: "Barrier", key: "b" },
      { id: "crater", label: "Crater", key: "c" },
      { id: "berm", label: "Berm", key: "m" },
      { id: "route", label: "Route", key: "r" },
    ],
    (tool) => {
      this.events.showSettings(tool === "watch" || tool === "route" ? undefined : tool);
      if (tool === "route") this.route.element.scrollIntoView({ block: "nearest" });
      this.scenery.dropLine();
    },
  );

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
  ) {
    this.link = new RunLink(scenery.compiled);
    this.picture = new RunPicture(app, scenery, this.link);
    this.server = new ServerPanel(app, this.link);
    this.events = new EventPanel(app, scenery, this.link);
    this.route = new RoutePanel(app, scenery, this.link);
    this.ruts = new Ruts(app, scenery, this.link);
    const { settings, sliders, list } = this.events;
    const { ruts, route, picture } = this;
    picture.notice.element.classList.add("refusal");
    const parts = [settings, sliders, route.element, list, this.vehicle, ruts.element];
    this.controls = el("fieldset", {}, picture.notice.element, ...parts, route.status.element);
    const prompt = el("div", {}, scenery.compiled.prompt());
    this.panel = el("div", { className: "run" }, prompt, this.server.element, this.controls);
    this.tools = this.toolBar.element;
    this.link.state.watch((state) => {
      prompt.hidden = state !== null;
      this.show(state);
    });
    app.map.on("pointerdrag", () => (this.server.followed = undefined));
  }

  enter(): void {
    this.scenery.enter(this);
    this.link.watch(true);
    this.vehicle.append(this.scenery.mobility.element);
    this.picture.refreshWater();
    this.ruts.refresh();
  }

  leave(): void {
    this.scenery.leave();
    this.link.watch(false);
  }

  key(event: KeyboardEvent): boolean {
    if (this.scenery.key(event)) return true;
    if (this.controls.disabled) return false;
    if (event.key === "Escape") this.toolBar.choose("watch");
    else if (event.key === "z" && (event.ctrlKey || event.metaKey)) this.events.takeBack();
    else return this.toolBar.key(event);
    return true;
  }

  paint(pen: SketchPen): void {
    if (!this.link.state.value) return;
    this.picture.paint(pen);
    this.route.paint(pen);
    this.ruts.paint(pen);
    this.picture.paintVehicles(pen);
  }

  marks(): Mark[] {
    return [...this.route.marks(), ...this.picture.marks()];
  }

  hint(): string {
    const tool = this.toolBar.current;
    if (!this.link.state.value || (tool === "watch" && !this.scenery.showsMap)) return "";
    return HINTS[tool][this.scenery.lineStart ? 1 : 0];
  }

  /** The rest of the status bar tells of the sources, which know nothing of events. */
  async readout(at: Place): Promise<string[]> {
    const { mirrored, standing } = this.link.hazards.value ?? {};
    const surfaces = mirrored && standing ? await get<Surface[]>("api/run/surfaces", { at }) : [];
    const water = Math.max(0, ...surfaces.map(({ water_depth: depth }) => depth));
    const [rut, top] = [this.ruts.depthAt(at), surfaces.at(-1)];
    const moved = surfaces.find(({ deformed }) => deformed);
    const under = top?.water_depth === 0 ? " under the deck" : "";
    return [
      water > 0 ? `water ${metres(water)} deep${under}` : "",
      rut > 0 ? `rut ${metres(rut)} deep` : "",
      moved ? `ground moved to ${moved.z.toFixed(3)} m` : "",
      top?.patched ? `patched, friction ${top.friction.toFixed(2)}` : "",
      top?.burned ? "burned" : "",
    ];
  }

  click(place: Place): void {
    const tool = this.toolBar.current;
    if (tool === "watch") return;
    if (HINTS[tool].length === 1 && tool !== "route") return this.events.place(tool, [place]);
    const line = this.scenery.lineTo(place);
    if (!line) return;
    if (tool === "route") this.route.setEnds(line);
    else this.events.place(tool, line);
  }

  private show(state: RunState | null): void {
    const down = state === null || state.loader === "dead" || state.loader === "replaced";
    this.controls.hidden = state === null;
    this.controls.disabled = this.tools.hidden = down;
    if (down && this.toolBar.current !== "watch") this.toolBar.choose("watch");

    const { x, y } = state?.vehicles.find(({ index }) => index === this.server.followed) ?? {};
    const view = this.app.map.getView();
    const free = this.app.modeId === this.id && !view.getAnimating();
    if (free && typeof x === "number" && typeof y === "number") view.setCenter([x, y]);
  }
}
