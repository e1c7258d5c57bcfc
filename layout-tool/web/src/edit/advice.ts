// What taking some of the scanner's advice does to a layout.

import type { Bounds } from "../app";
import { type Layout, SCANNED, type Zone } from "./document";
import { centreOf, contains, cornersOf } from "./geometry";

/** Whether `zones` lie over the corners and the middle of the terrain that `zone` has. */
function isCovered({ bounds }: Zone, zones: readonly Zone[], terrain: Bounds): boolean {
  const part = bounds.map((edge, k) => (k < 2 ? Math.max : Math.min)(edge, terrain[k])) as Bounds;
  return [centreOf(part), ...cornersOf(part)].every((point) =>
    zones.some((zone) => contains(zone.bounds, point)),
  );
}

/**
 * `layout` with the `accepted` part of `advice`, in place of the zones of earlier scans there.
 * With all of the advice, it is the layout that `underfoot scan` writes.
 */
export function withAdvice(
  layout: Layout,
  advice: { tolerance: number; zones: readonly Zone[] },
  accepted: readonly Zone[],
  terrain: Bounds,
): Layout {
  const advised = new Set(advice.zones.map(({ id }) => id));
  const present = new Map([...accepted, ...layout.zone].map((zone) => [zone.id, zone]));
  const taken = advice.zones.flatMap(({ id }) => present.get(id) ?? []);
  // A tolerance has the compiler scan wherever no zone lies, which would undo a rejection there.
  const whole = advice.zones.every(
    (zone) => present.has(zone.id) || isCovered(zone, taken, terrain),
  );
  const outdated = (zone: Zone): boolean =>
    zone.name === SCANNED && (whole || isCovered(zone, taken, terrain));
  const others = layout.zone.filter((zone) => !advised.has(zone.id) && !outdated(zone));
  const tolerance = whole ? advice.tolerance : layout.tolerance;
  return { ...layout, tolerance, zone: [...taken, ...others] };
}
