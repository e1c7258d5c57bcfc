// What can be done to zones, by pointer, key, panel or table alike.

import type { Bounds } from "../app";
import { SCANNED, type Zone } from "./document";
import type { Editor } from "./editor";
import { type Point, centreOf, shifted, tidy } from "./geometry";
import type { Sources } from "./sources";

/** A new zone is made coarse enough to stay under this. */
const MOST_NEW_POSTS = 4e6;

function differ(a: Zone, b: Zone): boolean {
  return a !== b && JSON.stringify(a) !== JSON.stringify(b);
}

export class ZoneCommands {
  private lastSpacing: number | undefined;

  constructor(
    private readonly editor: Editor,
    private readonly sources: Sources,
  ) {
    sources.scene.watch((scene) => {
      if (!scene) this.lastSpacing = undefined;
    });
  }

  /** That which was last chosen, or else one that suits the lattice and the zone's size. */
  spacingFor(bounds: Bounds): number {
    const { lattice } = this.sources;
    let spacing = this.lastSpacing ?? (lattice?.base ?? 2) / 2;
    const side = Math.max(bounds[2] - bounds[0], bounds[3] - bounds[1]);
    while (!this.lastSpacing && side > 0 && side < 8 * spacing) spacing /= 2;
    while (lattice && lattice.posts({ bounds, spacing }) > MOST_NEW_POSTS) spacing *= 2;
    return spacing;
  }

  add(bounds: Bounds, spacing: number): void {
    const zone = { id: this.editor.newId(), name: this.namer()("zone"), bounds, spacing };
    this.replace([...this.editor.layout.value.zone, zone]);
    this.editor.selectZones([zone]);
  }

  /** Puts these in place of the zones that have their ids. */
  update(zones: readonly Zone[], group?: string): void {
    const byId = new Map(zones.map((zone) => [zone.id, zone]));
    const before = this.editor.layout.value.zone;
    const after = before.map((zone) => byId.get(zone.id) ?? zone);
    // A drag that snaps back is nothing to undo, and must not cost what could be redone.
    if (after.some((zone, k) => differ(zone, before[k]))) this.replace(after, group);
  }

  setSpacing(zones: readonly Zone[], spacing: number): void {
    this.lastSpacing = spacing;
    this.update(zones.map((zone) => ({ ...zone, spacing })));
  }

  /** Makes the selected zones coarser by this many levels. */
  stepSpacing(levels: number): void {
    const zones = this.editor.selectedZones.map((zone) => {
      const spacing = this.sources.lattice?.effective(zone.spacing) ?? zone.spacing;
      return { ...zone, spacing: (this.lastSpacing = spacing * 2 ** levels) };
    });
    this.update(zones);
  }

  /** Moves the selected zones by cells of the coarsest. */
  nudge([across, up]: Point): void {
    const zones = this.editor.selectedZones;
    const coarsest = zones.reduce((most, { spacing }) => Math.max(most, spacing), 0);
    const step = this.sources.lattice?.effective(coarsest) ?? coarsest;
    const by: Point = [across * step, up * step];
    const moved = zones.map((zone) => ({ ...zone, bounds: shifted(zone.bounds, by) }));
    this.update(moved, `nudge ${zones[0]?.id} ${zones.length}`);
  }

  remove(): void {
    const { zones } = this.editor.selection.value;
    if (zones.size === 0) return;
    this.replace(this.editor.layout.value.zone.filter(({ id }) => !zones.has(id)));
  }

  /** Copies the selected zones to the east of themselves. */
  duplicate(): void {
    const zones = this.editor.selectedZones;
    if (zones.length === 0) return;
    const west = zones.reduce((least, { bounds }) => Math.min(least, bounds[0]), Infinity);
    const east = zones.reduce((most, { bounds }) => Math.max(most, bounds[2]), -Infinity);
    const nameAfter = this.namer();
    const copies = zones.map((zone) => ({
      ...zone,
      id: this.editor.newId(),
      name: zone.name && nameAfter(zone.name),
      bounds: shifted(zone.bounds, [east - west, 0]),
    }));
    this.replace([...this.editor.layout.value.zone, ...copies]);
    this.editor.selectZones(copies);
  }

  /** Cuts `zone` where x (axis 0) or y (axis 1) is `at`, if that lies within it. */
  split(zone: Zone, axis: number, at: number): void {
    if (at <= zone.bounds[axis] || at >= zone.bounds[axis + 2]) return;
    const cut = (side: number): Bounds =>
      zone.bounds.map((edge, k) => (k === side ? at : edge)) as Bounds;
    const name = zone.name && this.namer()(zone.name);
    const parts = [
      { ...zone, bounds: cut(axis + 2) },
      { ...zone, id: this.editor.newId(), name, bounds: cut(axis) },
    ];
    this.replace(this.editor.layout.value.zone.flatMap((each) => (each === zone ? parts : [each])));
    this.editor.selectZones([parts[1]]);
  }

  /** Across its longer side. */
  halve(zone: Zone): void {
    const { bounds, spacing } = zone;
    const axis = bounds[2] - bounds[0] >= bounds[3] - bounds[1] ? 0 : 1;
    const middle = centreOf(bounds)[axis];
    this.split(zone, axis, this.sources.lattice?.nearest(middle, axis, spacing) ?? tidy(middle));
  }

  private replace(zone: readonly Zone[], group?: string): void {
    this.editor.change({ ...this.editor.layout.value, zone }, group);
  }

  /** Gives names that no zone has: "ford 2" for "ford". The scanner's zones keep theirs. */
  private namer(): (name: string) => string {
    const taken = new Set(this.editor.layout.value.zone.map(({ name }) => name));
    const counts = new Map<string, number>();
    return (name) => {
      if (name === SCANNED) return name;
      const stem = name.replace(/ \d+$/, "");
      let number = counts.get(stem) ?? (taken.has(stem) ? 2 : 1);
      while (taken.has(`${stem} ${number}`)) number++;
      counts.set(stem, number + 1);
      return `${stem} ${number}`;
    };
  }
}
