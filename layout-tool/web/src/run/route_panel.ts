// A route between two places, which is planned again after every event, and vehicles to drive it.

import { get, messageOf, type Query } from "../api";
import type { App } from "../app";
import { button, el, numberInput, row, section, withUnit } from "../dom";
import { metres, rounded } from "../format";
import { Notice } from "../inspect/notice";
import { LineFields } from "../inspect/place_field";
import { remembered } from "../inspect/remembered";
import type { Scenery } from "../inspect/scenery";
import type { SketchPen, Place } from "../inspect/sketch";
import type { Mark } from "../inspect/solid_view";
import { latest } from "../latest";
import { withLabels } from "../wording";
import { DriveStatus } from "./drive_status";
import type { RunLink } from "./run_link";

interface Route {
  length: number;
  /** In seconds; null unless it is a vehicle's. */
  time: number | null;
  x: number[];
  y: number[];
  z: number[];
}

const COLOUR = "#d81b60";
const DEFAULTS = { max_slope: 30, ford: 0, speed: 20, vehicles: 1 };
const LABELS = { max_slope: "Steepest", ford: "Ford", speed: "Speed", vehicles: "Vehicles" };

export class RoutePanel {
  readonly element: HTMLElement;
  readonly status: DriveStatus;
  private readonly numbers = remembered("route's numbers", DEFAULTS);
  /** `file` is the layout that the ends lie on. */
  private readonly way = remembered<{ file?: string | null; ends?: [Place, Place] }>("route", {});
  private readonly fields = new LineFields((ends) => this.keepEnds(ends));
  private readonly result = el("p", { role: "status" });
  private readonly refusal = new Notice(LABELS);
  private readonly drive = button("Drive it", () => this.startDriving(), { className: "primary" });
  private readonly stop = button("Stop driving", () => this.change("stop-driving"));
  private readonly clear = button("Clear", () => this.setEnds(undefined));
  private places: Place[] = [];

  private readonly plan = latest(
    async () => {
      if (!this.way.value.ends || !this.link.hazards.value) {
        return this.show([], "muted", "Take the Route tool, and click a start and a goal.");
      }
      const { length, time, x, y, z } = await get<Route>("api/run/route", this.request());
      const takes = time === null ? "" : `, and takes this vehicle ${rounded(time)} s`;
      this.show(
        x.map((each, k) => [each, y[k], z[k]]),
        "",
        `The route is ${metres(length)} long${takes}.`,
      );
    },
    (error) => this.show([], "error", withLabels(messageOf(error), LABELS)),
  );

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
    private readonly link: RunLink,
  ) {
    const number = (key: keyof typeof DEFAULTS, unit: string): HTMLElement => {
      const set = (value: number): unknown =>
        (this.numbers.value = { ...this.numbers.value, [key]: value });
      return withUnit(LABELS[key], numberInput(this.numbers.value[key], set), unit);
    };
    const limits = [number("max_slope", "°"), number("ford", "m")];
    const fleet = [number("vehicles", ""), number("speed", "m/s")];
    this.status = new DriveStatus(link, () => scenery.update());
    this.element = section(
      "Route",
      this.result,
      this.fields.element,
      el("div", { className: "pairs" }, ...limits, ...fleet),
      row(this.drive, this.stop, this.clear),
      this.refusal.element,
    );
    this.fields.show(this.way.value.ends);
    const { vehicle, rereads } = scenery.mobility;
    // A vehicle has its own limits.
    vehicle.watch((name) => limits.forEach((limit) => (limit.hidden = name !== "")));
    for (const signal of [link.hazards, this.numbers, this.way, vehicle, rereads]) {
      signal.watch(() => {
        this.refusal.clear();
        this.plan();
      });
    }
    link.state.watch((state) => (this.stop.hidden = !state?.drive?.running));
    app.session.watch(({ file }) => {
      if (file !== null && file !== this.way.value.file) this.setEnds(undefined);
    });
  }

  setEnds(ends: [Place, Place] | undefined): void {
    this.fields.show(ends);
    this.keepEnds(ends);
  }

  /** While vehicles drive, the way from the start is not the one that they are on. */
  paint(pen: SketchPen): void {
    const dashes = this.link.state.value?.drive?.running ? [4, 5] : [];
    pen.line(this.places, { stroke: COLOUR, width: dashes.length > 0 ? 1.5 : 2.5, dashes });
    for (const route of this.status.routes) pen.line(route, { stroke: COLOUR, width: 2.5 });
    this.way.value.ends?.forEach((end, k) => pen.pin(end, COLOUR, "AB"[k]));
  }

  marks(): Mark[] {
    const routes = this.link.state.value?.drive?.running ? this.status.routes : [this.places];
    return routes.map((places) => ({ shape: "line", colour: COLOUR, places }));
  }

  private keepEnds(ends: [Place, Place] | undefined): void {
    // What is said of a drive that has ended is of the earlier route.
    if (this.link.state.value?.drive?.running === false) void this.change("stop-driving");
    this.show([], "muted", "Planning");
    this.way.value = { file: this.app.session.value.file, ends };
  }

  private request(): Query {
    const [from, to] = this.way.value.ends ?? [[], []];
    const vehicle = this.scenery.mobility.vehicle.value;
    return { from, to, ...this.numbers.value, ...(vehicle && { vehicle }) };
  }

  private show(places: Place[], className: string, text: string): void {
    this.places = places;
    Object.assign(this.result, { className, textContent: text });
    this.drive.disabled = places.length < 2;
    this.clear.disabled = !this.way.value.ends;
    this.scenery.update();
  }

  private startDriving(): Promise<void> {
    return this.change("drive", this.request());
  }

  private change(action: string, body?: object): Promise<void> {
    return this.refusal.attempt(this.link.change(action, body));
  }
}
