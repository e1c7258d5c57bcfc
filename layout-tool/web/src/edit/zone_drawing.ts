// Draws many zones quickly.

import type { Bounds } from "../app";
import type { Pen } from "../canvas_layer";
import { metres } from "../format";
import { SCANNED, type Zone } from "./document";
import { type Lattice, overlap } from "./geometry";

/** For one level after another, from fine to coarse. */
const COLOURS = ["#c2185b", "#e65100", "#7b1fa2", "#1565c0", "#00796b", "#5d4037", "#283593"];
const MOST_FILLED = 1500;
const MOST_LABELS = 150;

export function colourOf(spacing: number, lattice: Lattice | undefined): string {
  const place = (lattice?.levelOf(spacing) ?? 0) + 3;
  return COLOURS[((place % COLOURS.length) + COLOURS.length) % COLOURS.length];
}

/** Blues, which the heat map has none of, darker for finer. `zones` has the coarsest first. */
export function adviceColours(zones: readonly Zone[]): Map<number, string> {
  const spacings = [...new Set(zones.map(({ spacing }) => spacing))];
  const colour = (share: number): string => `hsl(${175 + 65 * share} 85% ${46 - 14 * share}%)`;
  return new Map(spacings.map((spacing, k) => [spacing, colour((k + 1) / spacings.length)]));
}

/** Each spacing hides the coarser ones under it, as it will in the database. */
export function drawAdvice(
  pen: Pen,
  zones: readonly Zone[],
  colours: Map<number, string>,
  filled: boolean,
): void {
  const { context } = pen;
  const seen = zones.filter(({ bounds }) => overlap(bounds, pen.extent));
  for (const [spacing, colour] of colours) {
    const rects = seen.flatMap((zone) => (zone.spacing === spacing ? [pen.rect(zone.bounds)] : []));
    context.strokeStyle = context.fillStyle = colour;
    context.globalAlpha = 0.35;
    for (const rect of rects) {
      context.clearRect(...rect);
      if (filled) context.fillRect(...rect);
    }
    context.globalAlpha = 1;
    for (const rect of rects) context.strokeRect(...rect);
  }
  labelAdvice(pen, seen, colours);
}

/** In its lower left corner, if no other advice shows there. */
function labelAdvice(pen: Pen, zones: readonly Zone[], colours: Map<number, string>): void {
  const [width, height] = [52 * pen.resolution, 20 * pen.resolution];
  const roomy = zones.filter(({ bounds: [west, south, east, north] }) => {
    return east - west > width && north - south > height;
  });
  for (const zone of roomy.length <= MOST_LABELS ? roomy : []) {
    const [west, south] = zone.bounds;
    const room: Bounds = [west, south, west + width, south + height];
    const hides = (other: Zone): boolean =>
      other !== zone && other.spacing <= zone.spacing && overlap(other.bounds, room);
    if (zones.some(hides)) continue;
    pen.label(metres(zone.spacing), pen.x(west) + 5, pen.y(south) - 15, colours.get(zone.spacing));
  }
}

export function drawZones(pen: Pen, zones: readonly Zone[], lattice: Lattice | undefined): void {
  const { context } = pen;
  const bySpacing = new Map<number, Zone[]>();
  let count = 0;
  for (const zone of zones) {
    if (!overlap(zone.bounds, pen.extent)) continue;
    const others = bySpacing.get(zone.spacing);
    if (others) others.push(zone);
    else bySpacing.set(zone.spacing, [zone]);
    count++;
  }

  const few = count <= MOST_FILLED;
  const labelled: Zone[] = [];
  context.globalAlpha = few ? 1 : 0.7;
  for (const [spacing, group] of [...bySpacing].sort(([a], [b]) => b - a)) {
    const colour = colourOf(spacing, lattice);
    context.strokeStyle = colour;
    context.fillStyle = `${colour}1f`;
    for (const zone of group) {
      const [left, top, width, height] = pen.rect(zone.bounds);
      const drawn = zone.name !== SCANNED;
      if (few && drawn) context.fillRect(left, top, width, height);
      context.lineWidth = few && drawn ? 1.6 : 1;
      context.strokeRect(left, top, Math.max(width, 1), Math.max(height, 1));
      if (drawn && width > 44 && height > 18) labelled.push(zone);
    }
  }

  context.globalAlpha = 1;
  for (const zone of labelled.length <= MOST_LABELS ? labelled : []) {
    const [left, top, width, height] = pen.rect(zone.bounds);
    const spacing = metres(lattice?.effective(zone.spacing) ?? zone.spacing);
    context.save();
    context.beginPath();
    context.rect(left, top, width - 2, height);
    context.clip();
    if (zone.name) pen.label(zone.name, left + 5, top + 5);
    if (!zone.name || height > 32) {
      pen.label(spacing, left + 5, top + (zone.name ? 19 : 5), colourOf(zone.spacing, lattice));
    }
    context.restore();
  }
}
