// The instructor's panel: the sliders, the settings of the tool in hand, and the list of events.

import { messageOf } from "../api";
import type { App } from "../app";
import { button, el, facts, fill, numberInput, row, section, select, withUnit } from "../dom";
import { area } from "../format";
import { Notice } from "../inspect/notice";
import { remembered } from "../inspect/remembered";
import type { Scenery } from "../inspect/scenery";
import type { Place } from "../inspect/sketch";
import { describe, describePlace, extentOf } from "./event_text";
import type { Hazards, RunEvent, RunLink } from "./run_link";
import { Slider } from "./slider";

export type EventTool = "flood" | "fire" | "patch" | "barrier" | "crater" | "berm";

const SLIDER_METRES = 10;
const DEFAULTS = {
  floodDepth: 2,
  fireRadius: 500,
  density: 0.1,
  patchRadius: 25,
  barrierHeight: 3,
  craterRadius: 6,
  craterDepth: 2,
  bermHeight: 2,
  bermWidth: 8,
};
const LABELS = { min_density: "Min. density" };
/** The way out that the server gives for a dry flood, of which the panel has neither half. */
const RAISE_THE_LEVEL = /raise the level, or give the flood an id.*/;

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

export class EventPanel {
  readonly settings: HTMLElement;
  readonly sliders: HTMLElement;
  readonly list: HTMLElement;

  private readonly values = remembered("events", { ...DEFAULTS, material: "ice" });
  private readonly stage = new Slider("River stage", "m", SLIDER_METRES, (stage) =>
    this.refusal.attempt(this.link.apply("stage", { stage })),
  );
  private readonly wetness = new Slider("Wetness", "", 1, (wetness) =>
    this.apply({ kind: "weather", wetness }),
  );
  private readonly undo = button("Undo", () => this.takeBack(), { title: "Ctrl+Z" });
  private readonly drain = button("Drain floods", () => this.apply({ kind: "retreat" }));
  private readonly reset = button("Reset", () => this.apply({ kind: "reset" }));
  private readonly fields = el("div");
  private readonly totals = el("div");
  private readonly refusal = new Notice(LABELS);
  private readonly rows = el("div", { className: "scroll" });

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
    private readonly link: RunLink,
  ) {
    this.refusal.element.classList.add("refusal");
    this.settings = el("div", {}, this.fields, this.refusal.element);
    this.sliders = section("Conditions", this.stage.element, this.wetness.element, this.totals);
    this.list = section("Events", row(this.undo, this.drain, this.reset), this.rows);
    link.hazards.watch((hazards) => this.show(hazards));
    // A refusal is of one event, with those settings, on the terrain and the server as they were.
    for (const signal of [this.values, link.hazards, link.phase]) {
      signal.watch(() => this.refusal.clear());
    }
  }

  showSettings(tool: EventTool | undefined): void {
    const set = (part: Partial<typeof this.values.value>): void => {
      this.values.value = { ...this.values.value, ...part };
    };
    const number = (label: string, key: keyof typeof DEFAULTS, unit = "m"): HTMLElement =>
      withUnit(
        label,
        numberInput(this.values.value[key], (value) => set({ [key]: value })),
        unit,
      );
    const { material } = this.values.value;
    const names = (this.app.terrain.value?.materials ?? []).map(({ name }) => name).filter(Boolean);
    const materials = select([...new Set([...names, material])], material, (name) =>
      set({ material: name }),
    );
    const sections = {
      flood: () => section("Flood from a point", number("Depth there", "floodDepth")),
      fire: () =>
        section(
          "Fire",
          number("Radius", "fireRadius"),
          number("Min. density", "density", "0 to 1"),
        ),
      patch: () =>
        section("Patch", withUnit("Material", materials, ""), number("Radius", "patchRadius")),
      barrier: () => section("Barrier", number("Height", "barrierHeight")),
      crater: () =>
        section("Crater", number("Radius", "craterRadius"), number("Depth", "craterDepth")),
      berm: () => section("Berm", number("Height", "bermHeight"), number("Width", "bermWidth")),
    };
    fill(this.fields, tool && sections[tool]());
    this.refusal.clear();
    if (tool) this.fields.scrollIntoView({ block: "nearest" });
  }

  /** A barrier and a berm take two places, and the others one. */
  place(tool: EventTool, places: Place[]): void {
    const values = this.values.value;
    const [at, line] = [places[0], places.flat()];
    const members = {
      // With no id, a flood that would wet nothing is refused.
      flood: { at, above: values.floodDepth },
      fire: { at, radius: values.fireRadius, min_density: values.density },
      patch: { at, radius: values.patchRadius, material: values.material },
      barrier: { line, above: values.barrierHeight },
      crater: { at, radius: values.craterRadius, depth: values.craterDepth },
      berm: { line, height: values.bermHeight, width: values.bermWidth },
    };
    void this.apply({ kind: tool, ...members[tool] });
  }

  takeBack(): void {
    if (!this.undo.disabled) void this.apply({ kind: "undo" });
  }

  private async apply(event: RunEvent): Promise<void> {
    const applied = this.link.apply("event", event).catch((error) => {
      throw new Error(messageOf(error).replace(RAISE_THE_LEVEL, "give it more depth"));
    });
    await this.refusal.attempt(applied);
    this.refusal.element.scrollIntoView({ block: "nearest" });
  }

  private show(hazards: Hazards | null): void {
    const { events = [], flooded_area: flooded = 0, burned_area: burned = 0 } = hazards ?? {};
    this.stage.show(hazards?.stage ?? 0, hazards?.has_rivers === true);
    this.wetness.show(hazards?.wetness ?? 0);
    this.undo.disabled = this.reset.disabled = !hazards?.standing;
    this.drain.disabled = !hazards?.floods;
    let remark = "";
    if (hazards?.has_other_floods) remark = "The stage moves no flood that has a point or a level.";
    if (hazards?.has_rivers === false) remark = "This terrain has no rivers; use the Flood tool.";
    fill(
      this.totals,
      remark && el("p", { className: "muted" }, remark),
      facts([["Affected", `${area(flooded)} flooded, ${area(burned)} burned`]]),
    );
    const rows = events.map((event) => this.eventRow(event)).reverse();
    fill(this.rows, rows.length > 0 && el("table", { className: "list" }, ...rows));
  }

  private eventRow(event: Hazards["events"][number]): HTMLElement {
    const undone = !event.stands && event.kind !== "undo" && event.kind !== "reset";
    const extent = extentOf(event);
    const show = { className: "placed", title: "Click to bring it into view" };
    return el(
      "tr",
      extent ? { ...show, onclick: () => this.scenery.reveal(extent) } : {},
      el("td", { className: "muted" }, clock(event.time)),
      el(
        "td",
        { className: undone ? "undone" : "" },
        describe(event),
        extent && el("div", { className: "muted" }, describePlace(event)),
      ),
    );
  }
}
