// The tool's own vehicles: the routes that they are on, and whether they have arrived.

import { get } from "../api";
import { el } from "../dom";
import { count } from "../format";
import { Notice } from "../inspect/notice";
import type { Place } from "../inspect/sketch";
import type { RunLink } from "./run_link";

/** A line of `underfoot drive --progress`. */
interface Progress {
  vehicles: number;
  replans: number;
  arrived: number;
  stranded: number;
  why: string;
  routes: Place[][];
}

function describe({ vehicles, replans, arrived, stranded, why }: Progress): string {
  const again = replans > 0 ? ` Planned again ${count(replans, "time")}.` : "";
  if (arrived === vehicles) {
    return `${vehicles === 1 ? "The vehicle has" : `All ${vehicles} have`} arrived.${again}`;
  }
  const some = vehicles > 1 ? ` ${arrived} of ${vehicles} have arrived.` : "";
  if (stranded === 0) return `Driving.${some}${again}`;
  const who = vehicles === 1 ? "The vehicle is" : `${stranded} of ${vehicles} are`;
  // The map shows both ends, so only the cause is worth the room.
  const cause = why.replace(/^.*no route from \S+ to \S+: /, "");
  return `${who} cut off until the next event: ${cause}.${some}`;
}

export class DriveStatus {
  readonly element: HTMLElement;
  /** Empty unless vehicles are on their way. */
  routes: Place[][] = [];
  private readonly text = el("p", { ariaLabel: "Drive", ariaLive: "polite", hidden: true });
  private readonly failure = new Notice({ memory: "Memory", vehicles: "Vehicles", speed: "Speed" });

  constructor(link: RunLink, onChange: () => void) {
    this.element = el("div", { className: "drive" }, this.text, this.failure.element);
    const refresh = this.failure.latest(async () => {
      const drive = link.state.value?.drive;
      const progress = drive ? await get<Progress | null>("api/run/progress") : null;
      this.routes = (drive?.running && progress?.routes) || [];
      let text = progress ? describe(progress) : "Starting.";
      if (!drive?.running && (!progress || progress.arrived < progress.vehicles)) {
        text = drive && !drive.failure ? "The drive was stopped." : "";
      }
      const className = progress?.stranded ? "warning" : "";
      Object.assign(this.text, { textContent: text, hidden: text === "", className });
      onChange();
      if (drive?.failure) throw new Error(`The drive ended: ${drive.failure}`);
    });
    let seen = "";
    link.state.watch((state) => {
      const now = JSON.stringify([state?.drives, state?.drive]);
      if (now !== seen) refresh();
      seen = now;
    });
  }
}
