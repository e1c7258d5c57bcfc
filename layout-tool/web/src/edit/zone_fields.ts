// A zone's values as fields, for the panel and the table alike.

import type { Bounds } from "../app";
import { parseNumber, parsePositive } from "../typing";
import type { Zone } from "./document";
import type { Binding } from "./form";
import type { ZoneCommands } from "./zone_commands";

export const SIDES = ["West", "South", "East", "North"];

export class ZoneFields {
  /** `zones` gives those that the fields stand for, as they are now. */
  constructor(
    private readonly commands: ZoneCommands,
    private readonly zones: () => readonly Zone[],
  ) {}

  get name(): Binding {
    return {
      read: () => this.shared(({ name }) => name),
      write: (text) => {
        const name = text.trim() || undefined;
        this.commands.update(this.zones().map((zone) => ({ ...zone, name })));
      },
    };
  }

  get spacing(): Binding {
    return {
      read: () => this.shared(({ spacing }) => spacing),
      write: (text) => this.commands.setSpacing(this.zones(), parsePositive(text, "m")),
    };
  }

  side(side: number): Binding {
    const withSide = (zone: Zone, value: number): Zone => {
      const bounds = zone.bounds.map((edge, k) => (k === side ? value : edge)) as Bounds;
      const [low, high] = [side % 2, (side % 2) + 2];
      if (bounds[low] < bounds[high]) return { ...zone, bounds };
      throw new Error(`${SIDES[low]} must be less than ${SIDES[high].toLowerCase()}.`);
    };
    return {
      read: () => this.shared(({ bounds }) => bounds[side]),
      write: (text) =>
        this.commands.update(this.zones().map((zone) => withSide(zone, parseNumber(text, "m")))),
    };
  }

  /** Empty if they differ. */
  private shared(valueOf: (zone: Zone) => string | number | undefined): string {
    const values = new Set(this.zones().map(valueOf));
    return values.size === 1 ? String([...values][0] ?? "") : "";
  }
}
