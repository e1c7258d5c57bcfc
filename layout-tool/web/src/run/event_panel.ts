// The instructor's panel: the sliders, the settings of the tool in hand, and the list of events.

import { messageOf } from "../api";
import type { App } from "../app";
import { button, el, facts, field, fill, numberInput, row } from "../dom";
import { section, select, withUnit } from "../dom";
import { area, metres, rounded } from "../format";
import type { Place } from "../inspect/sketch";
import type { Hazards, RunEvent, RunLink } from "./run_link";

export type EventTool = "flood" | "fire" | "patch" | "barrier";

/** The flood that the stage slider moves. */
const RIVERS = "rivers";
const SLIDER_METRES = 10;

function describe(event: RunEvent): string {
  const { kind, id, level, stage, radius, material, friction, wetness, crest } = event;
  const { depth, height, width } = event;
  const details = [
    stage !== undefined && `stage ${metres(stage)}`,
    level !== undefined && `level ${level.toFixed(2)} m`,
    material,
    friction !== undefined && `friction ${rounded(friction)}`,
    radius !== undefined && `within ${metres(radius)}`,
    wetness !== undefined && `wetness ${rounded(wetness)}`,
    crest !== undefined && `crest ${crest.toFixed(2)} m`,
    depth !== undefined && `${metres(depth)} deep`,
    height !== undefined && `${metres(height)} high`,
    width !== undefined && `${metres(width)} wide`,
  ].filter(Boolean);
  const title = `${kind[0].toUpperCase()}${kind.slice(1)}${id ? ` “${id}”` : ""}`;
  return details.length > 0 ? `${title}: ${details.join(", ")}` : title;
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

/** A slider and a number with one value. Letting go makes one event, so one undo reverts it. */
class Slider {
  readonly element: HTMLElement;
  private readonly range = el("input", { type: "range", min: "0", step: "0.05", value: "0" });
  private readonly number: HTMLInputElement;
  /** Events from elsewhere must not move it under the hand. */
  private editing = false;

  constructor(
    label: string,
    unit: string,
    private readonly most: number,
    onChange: (value: number) => void,
  ) {
    this.number = numberInput(0, onChange, { ariaLabel: `${label}, typed` });
    this.range.ariaLabel = label;
    this.range.oninput = () => (this.number.value = this.range.value);
    this.range.onchange = () => onChange(this.range.valueAsNumber);
    this.element = field(label, this.range, this.number, el("span", {}, unit));
    this.element.classList.add("slider");
    this.element.oninput = () => (this.editing = true);
    for (const done of ["change", "pointerup", "focusout"]) {
      this.element.addEventListener(done, () => (this.editing = false));
    }
  }

  show(value: number, enabled = true): void {
    if (this.editing) return;
    this.range.max = String(Math.max(this.most, value));
    this.range.value = this.number.value = String(Number(value.toFixed(3)));
    this.range.disabled = this.number.disabled = !enabled;
  }
}

export class EventPanel {
  readonly settings = el("div");
  readonly sliders: HTMLElement;
  readonly list: HTMLElement;

  private readonly values = { depth: 2, reach: 500, density: 0.1, size: 25, height: 3 };
  private material = "ice";
  private pools = 0;
  private readonly stage = new Slider("River stage", "m", SLIDER_METRES, (stage) => {
    if (stage !== 0) void this.apply({ kind: "flood", id: RIVERS, stage });
    else if (this.riverStage() !== undefined) void this.apply({ kind: "retreat", id: RIVERS });
  });
  private readonly wetness = new Slider("Wetness", "", 1, (wetness) => {
    void this.apply({ kind: "weather", wetness });
  });
  private readonly undo = button("Undo", () => this.takeBack(), { title: "Ctrl+Z" });
  private readonly drain = button("Drain floods", () => this.apply({ kind: "retreat" }));
  private readonly reset = button("Reset", () => this.apply({ kind: "reset" }));
  private readonly totals = el("div");
  private readonly refusal = el("p", { className: "error", role: "alert", hidden: true });
  private readonly rows = el("div", { className: "scroll" });
  private sent: Promise<void> = Promise.resolve();

  constructor(
    private readonly app: App,
    private readonly link: RunLink,
  ) {
    const { stage, wetness } = this;
    this.sliders = section("Conditions", stage.element, wetness.element, this.totals, this.refusal);
    this.list = section("Events", row(this.undo, this.drain, this.reset), this.rows);
    link.hazards.watch((hazards) => this.show(hazards));
  }

  showSettings(tool: EventTool | undefined): void {
    const number = (label: string, key: keyof typeof this.values, unit: string): HTMLElement =>
      withUnit(
        label,
        numberInput(this.values[key], (value) => (this.values[key] = value)),
        unit,
      );
    const names = (this.app.terrain.value?.materials ?? []).map(({ name }) => name).filter(Boolean);
    const materials = select(names.length > 0 ? names : [this.material], this.material, (name) => {
      this.material = name;
    });
    const sections = {
      flood: () => section("Flood from a point", number("Depth there", "depth", "m")),
      fire: () =>
        section(
          "Fire",
          number("Radius", "reach", "m"),
          number("Min. density", "density", "0 to 1"),
        ),
      patch: () =>
        section("Patch", withUnit("Material", materials, ""), number("Radius", "size", "m")),
      barrier: () => section("Barrier", number("Height", "height", "m")),
    };
    fill(this.settings, tool && sections[tool]());
  }

  /** A barrier takes two places, and the others one. */
  place(tool: EventTool, [at, end]: Place[]): void {
    const { depth, reach, density, size, height } = this.values;
    const members = {
      flood: () => ({ at, id: this.newPoolId(), above: depth }),
      fire: () => ({ at, radius: reach, min_density: density }),
      patch: () => ({ at, radius: size, material: this.material }),
      barrier: () => ({ line: [...at, ...end], above: height }),
    };
    void this.apply({ kind: tool, ...members[tool]() });
  }

  takeBack(): void {
    if (!this.undo.disabled) void this.apply({ kind: "undo" });
  }

  /** A flood replaces the one that has its id, and the generation lags behind quick clicks. */
  private newPoolId(): string {
    this.pools = Math.max(this.pools, this.link.state.value?.generation ?? 0) + 1;
    return `pool-${this.pools}`;
  }

  /** Events go one after the other, in the order in which they were asked for. */
  private apply(event: RunEvent): Promise<void> {
    return (this.sent = this.sent.then(async () => {
      this.refusal.hidden = true;
      try {
        await this.link.change("event", event);
      } catch (error) {
        fill(this.refusal, messageOf(error));
        this.refusal.hidden = false;
        this.show(this.link.hazards.value);
      }
    }));
  }

  private riverStage(): number | undefined {
    let stage: number | undefined;
    for (const { stands, kind, id, stage: given } of this.link.hazards.value?.events ?? []) {
      if (stands && kind === "flood" && id === RIVERS) stage = given;
      if (stands && kind === "retreat" && (id ?? RIVERS) === RIVERS) stage = undefined;
    }
    return stage;
  }

  private show(hazards: Hazards | null): void {
    const { events = [], flooded_area: flooded = 0, burned_area: burned = 0 } = hazards ?? {};
    this.stage.show(this.riverStage() ?? 0, hazards?.has_rivers === true);
    this.wetness.show(hazards?.wetness ?? 0);
    this.undo.disabled = this.reset.disabled = !hazards?.standing;
    this.drain.disabled = flooded === 0;
    const dry = "This terrain has no rivers; use the Flood tool.";
    fill(
      this.totals,
      hazards?.has_rivers === false && el("p", { className: "muted" }, dry),
      facts([["Affected", `${area(flooded)} flooded, ${area(burned)} burned`]]),
    );
    const rows = events.map((event) => {
      const undone = !event.stands && event.kind !== "undo" && event.kind !== "reset";
      const time = el("td", { className: "muted" }, clock(event.time));
      return el("tr", {}, time, el("td", { className: undone ? "undone" : "" }, describe(event)));
    });
    fill(this.rows, rows.length > 0 && el("table", { className: "list" }, ...rows.reverse()));
  }
}
