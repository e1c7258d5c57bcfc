// A route between two clicks, which is planned again after every event, and vehicles to drive it.

import { get, messageOf } from "../api";
import { button, el, fill, numberInput, row, section, withUnit } from "../dom";
import { metres } from "../format";
import type { Scenery } from "../inspect/scenery";
import type { SketchPen, Place } from "../inspect/sketch";
import type { Mark } from "../inspect/solid_view";
import { latest } from "../latest";
import type { RunLink } from "./run_link";

interface Route {
  length: number;
  x: number[];
  y: number[];
  z: number[];
}

const COLOUR = "#d81b60";

export class RoutePanel {
  readonly element: HTMLElement;
  private readonly limits = { max_slope: 30, ford: 0 };
  private readonly fleet = { speed: 20, vehicles: 1 };
  private readonly result = el("p", { role: "status" });
  private readonly driveProblem = el("p", { className: "error", role: "alert", hidden: true });
  private readonly drive = button("Drive it", () => this.startDriving(), { className: "primary" });
  private readonly stop = button("Stop driving", () => this.change("stop-driving"));
  private readonly clear = button("Clear", () => this.setEnds(undefined));
  private ends: [Place, Place] | undefined;
  private places: Place[] = [];

  private readonly plan = latest(
    async () => {
      if (!this.ends || !this.link.hazards.value) {
        return this.show([], "muted", "Take the Route tool, and click a start and a goal.");
      }
      const { length, x, y, z } = await get<Route>("api/run/route", this.request());
      this.show(
        x.map((each, k) => [each, y[k], z[k]]),
        "",
        `The route is ${metres(length)} long.`,
      );
    },
    (error) => this.show([], "error", messageOf(error)),
  );

  constructor(
    private readonly scenery: Scenery,
    private readonly link: RunLink,
  ) {
    const limit = (key: keyof typeof this.limits): HTMLElement =>
      numberInput(this.limits[key], (value) => {
        this.limits[key] = value;
        this.plan();
      });
    const fleet = (key: keyof typeof this.fleet): HTMLElement =>
      numberInput(this.fleet[key], (value) => (this.fleet[key] = value));
    const settings = el(
      "div",
      { className: "pairs" },
      withUnit("Steepest", limit("max_slope"), "°"),
      withUnit("Ford", limit("ford"), "m"),
      withUnit("Vehicles", fleet("vehicles"), ""),
      withUnit("Speed", fleet("speed"), "m/s"),
    );
    const actions = row(this.drive, this.stop, this.clear);
    this.element = section("Route", this.result, settings, actions, this.driveProblem);
    link.hazards.watch(() => this.plan());
    link.state.watch((state) => {
      this.stop.hidden = !state?.drive?.running;
      if (state?.drive?.running === false) this.showProblem(`The drive ended: ${state.drive.end}`);
    });
  }

  setEnds(ends: [Place, Place] | undefined): void {
    this.ends = ends;
    this.show([], "muted", "Planning");
    this.plan();
  }

  paint(pen: SketchPen): void {
    pen.line(this.places, { stroke: COLOUR, width: 2.5 });
    this.ends?.forEach((end, k) => pen.pin(end, COLOUR, "AB"[k]));
  }

  marks(): Mark[] {
    return [{ shape: "line", colour: COLOUR, places: this.places }];
  }

  private request(): Record<string, number | Place> {
    const [from, to] = this.ends ?? [[], []];
    return { from, to, ...this.limits };
  }

  private show(places: Place[], className: string, text: string): void {
    this.places = places;
    Object.assign(this.result, { className, textContent: text });
    this.drive.disabled = places.length < 2;
    this.clear.disabled = !this.ends;
    this.scenery.update();
  }

  private showProblem(text: string): void {
    fill(this.driveProblem, text);
    this.driveProblem.hidden = text === "";
  }

  private startDriving(): Promise<void> {
    return this.change("drive", { ...this.request(), ...this.fleet });
  }

  private async change(action: string, body?: object): Promise<void> {
    try {
      await this.link.change(action, body);
      this.showProblem("");
    } catch (error) {
      this.showProblem(messageOf(error));
    }
  }
}
