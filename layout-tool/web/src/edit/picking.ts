// What a click on the map selects.

import type { Zone } from "./document";
import { type Editor, NOTHING, type Selection } from "./editor";
import type { Footprint } from "./footprints";
import { type Point, area, contains } from "./geometry";

export function smallestAt(zones: readonly Zone[], at: Point): Zone | undefined {
  const under = zones.filter(({ bounds }) => contains(bounds, at));
  return under.sort((a, b) => area(a.bounds) - area(b.bounds))[0];
}

/** The selected zones, with that at `at` added or taken away. */
export function toggledAt(editor: Editor, at: Point): Selection {
  const zone = smallestAt(editor.layout.value.zone, at);
  const zones = new Set(editor.selection.value.zones);
  if (zone && !zones.delete(zone.id)) zones.add(zone.id);
  return { zones };
}

/** The smallest thing at `at`; or if one there is selected, the next. */
export function pickedAt(
  editor: Editor,
  advice: readonly Zone[],
  footprints: readonly Footprint[],
  at: Point,
  reach: number,
): Selection {
  const now = editor.selection.value;
  const found: { size: number; selected: boolean; choice: Selection }[] = [];
  for (const { id, bounds } of editor.layout.value.zone) {
    if (!contains(bounds, at)) continue;
    const selected = now.zones.has(id) && now.zones.size === 1;
    found.push({ size: area(bounds), selected, choice: { zones: new Set([id]) } });
  }
  for (const { id, bounds } of advice) {
    if (!contains(bounds, at)) continue;
    const choice = { ...NOTHING, advice: id };
    found.push({ size: area(bounds), selected: now.advice === id, choice });
  }
  for (const footprint of footprints) {
    if (!footprint.movable || !footprint.holds(at, reach)) continue;
    const input = { list: "source", id: footprint.source.id } as const;
    const selected = now.input?.list === "source" && now.input.id === input.id;
    found.push({ size: area(footprint.own), selected, choice: { ...NOTHING, input } });
  }
  found.sort((a, b) => a.size - b.size);
  const next = (found.findIndex(({ selected }) => selected) + 1) % found.length;
  return found[next]?.choice ?? NOTHING;
}
