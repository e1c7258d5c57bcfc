// What the pointer does on the map in Edit.

import type MapBrowserEvent from "ol/MapBrowserEvent";
import Pointer from "ol/interaction/Pointer";

import type { Bounds } from "../app";
import { Signal } from "../signal";
import { commitTyping } from "../typing";
import { type Zone, withKeys } from "./document";
import type { Editor } from "./editor";
import { type Footprint, footprintsOf, selectedFootprint } from "./footprints";
import {
  type Point,
  area,
  around,
  centreOf,
  contains,
  overlap,
  placeAt,
  shifted,
  widened,
} from "./geometry";
import { pickedAt, smallestAt, toggledAt } from "./picking";
import { Snapper } from "./snapping";
import type { Sources } from "./sources";
import type { ZoneCommands } from "./zone_commands";

export type ToolId = "select" | "draw" | "split";

/** What would come of letting go. */
export interface Preview {
  zones?: readonly Zone[];
  footprint?: Footprint;
  box?: Bounds;
  cut?: { zone: Zone; axis: number; at: number };
}

interface Drag {
  cursor: string;
  preview(at: Point, event: MapBrowserEvent): Preview;
  finish(preview: Preview): void;
}

const GRIP_REACH_PIXELS = 6;
const LEAST_DRAG_PIXELS = 3;

function pointOf({ coordinate }: MapBrowserEvent): Point {
  return [coordinate[0], coordinate[1]];
}

export class Gestures extends Pointer {
  tool: ToolId = "select";
  snapping = true;
  readonly preview = new Signal<Preview>({});
  private drag: Drag | undefined;
  private pressedAt: number[] = [0, 0];
  private dragged = false;

  constructor(
    private readonly editor: Editor,
    private readonly sources: Sources,
    private readonly commands: ZoneCommands,
    private readonly advice: Signal<readonly Zone[]>,
    private readonly onDrawn: () => void,
  ) {
    super();
    // A drag holds zones as they were, and would put them back.
    editor.layout.watch(() => this.abandon());
    this.preview.watch(({ footprint }) => sources.tryOut(footprint));
  }

  /** Returns whether a drag was under way. */
  abandon(): boolean {
    const was = this.drag !== undefined;
    this.drag = undefined;
    this.preview.value = {};
    return was;
  }

  override handleEvent(event: MapBrowserEvent): boolean {
    if (event.type === "click" && !this.dragged) this.click(event);
    return super.handleEvent(event);
  }

  protected override handleDownEvent(event: MapBrowserEvent): boolean {
    commitTyping();
    [this.pressedAt, this.dragged] = [event.pixel, false];
    this.drag = (event.originalEvent as PointerEvent).button === 0 ? this.dragAt(event) : undefined;
    return this.drag !== undefined;
  }

  protected override handleDragEvent(event: MapBrowserEvent): void {
    const [dx, dy] = [event.pixel[0] - this.pressedAt[0], event.pixel[1] - this.pressedAt[1]];
    this.dragged ||= Math.hypot(dx, dy) >= LEAST_DRAG_PIXELS;
    if (this.drag && this.dragged) this.preview.value = this.drag.preview(pointOf(event), event);
  }

  protected override handleUpEvent(): boolean {
    const [drag, preview] = [this.drag, this.preview.value];
    if (this.dragged) drag?.finish(preview);
    this.abandon();
    return false;
  }

  protected override handleMoveEvent(event: MapBrowserEvent): void {
    if (event.dragging) return;
    const splitting = this.tool === "split";
    if (splitting) this.preview.value = { cut: this.cutAt(event) };
    event.map.getViewport().style.cursor = splitting
      ? "crosshair"
      : (this.dragAt(event)?.cursor ?? "");
  }

  private get resolution(): number {
    return this.getMap()?.getView().getResolution() ?? 1;
  }

  private snapper(event: MapBrowserEvent, except: ReadonlySet<number> = new Set()): Snapper {
    if (this.snapping === event.originalEvent.altKey) {
      return new Snapper([], undefined, this.resolution);
    }
    const view = event.map.getView().calculateExtent() as Bounds;
    const boxes = this.editor.layout.value.zone
      .filter(({ id, bounds }) => !except.has(id) && overlap(bounds, view))
      .map(({ bounds }) => bounds);
    for (const { corners, place } of footprintsOf(this.editor, this.sources)) {
      if (place.yaw_deg % 90 === 0) boxes.push(around(corners));
    }
    return new Snapper(boxes, this.sources.lattice, this.resolution);
  }

  /** Undefined leaves the pointer to pan the map. */
  private dragAt(event: MapBrowserEvent): Drag | undefined {
    const at = pointOf(event);
    if (this.tool === "draw") return this.drawing(at);
    if (this.tool === "split") return undefined;
    if (event.originalEvent.shiftKey) return this.gathering(at);
    const reach = GRIP_REACH_PIXELS * this.resolution;
    const footprint = selectedFootprint(this.editor, this.sources);
    if (footprint?.movable) {
      const [x, y] = footprint.grip(this.resolution);
      const onGrip = Math.hypot(x - at[0], y - at[1]) <= 1.5 * reach;
      if (onGrip && footprint.turnable) return this.turning(footprint);
      if (footprint.holds(at, reach)) return this.carrying(footprint, at);
    }
    const zones = this.editor.selectedZones;
    const resizing = zones.length === 1 ? this.resizing(zones[0], at, reach) : undefined;
    if (resizing) return resizing;
    const held = zones.find(({ bounds }) => contains(bounds, at));
    return held && this.moving(zones, held, at);
  }

  private drawing(from: Point): Drag {
    return {
      cursor: "crosshair",
      preview: (to, event) => {
        const loose = around([from, to]);
        const spacing = this.commands.spacingFor(loose);
        const snapper = this.snapper(event);
        const bounds = loose.map((edge, k) => snapper.snap(edge, k % 2, spacing)) as Bounds;
        return { zones: area(bounds) > 0 ? [{ id: -1, bounds, spacing }] : [] };
      },
      finish: ({ zones: [zone] = [] }) => {
        if (!zone) return;
        this.commands.add(zone.bounds, zone.spacing);
        this.onDrawn();
      },
    };
  }

  private gathering(from: Point): Drag {
    return {
      cursor: "",
      preview: (to) => ({ box: around([from, to]) }),
      finish: ({ box }) => {
        const { zones } = this.editor.selection.value;
        const within = ({ bounds: [west, south, east, north] }: Zone): boolean =>
          box !== undefined && contains(box, [west, south]) && contains(box, [east, north]);
        const all = this.editor.layout.value.zone;
        this.editor.selectZones(all.filter((zone) => zones.has(zone.id) || within(zone)));
      },
    };
  }

  private resizing(zone: Zone, at: Point, reach: number): Drag | undefined {
    const { bounds, spacing } = zone;
    // The middle of a small zone still moves it.
    const inward = (k: number): number => (k < 2 ? at[k] - bounds[k] : bounds[k] - at[k - 2]);
    const sides = [0, 1, 2, 3].filter(
      (k) => inward(k) <= Math.min(reach, (bounds[(k % 2) + 2] - bounds[k % 2]) / 4),
    );
    if (!contains(widened(bounds, reach), at) || sides.length === 0) return undefined;
    const compass = [3, 1, 0, 2].filter((k) => sides.includes(k)).map((k) => "wsen"[k]);
    return {
      cursor: `${compass.join("")}-resize`,
      preview: (to, event) => {
        const snapper = this.snapper(event, new Set([zone.id]));
        const [west, south, east, north] = bounds.map((edge, k) =>
          sides.includes(k) ? snapper.snap(to[k % 2], k % 2, spacing) : edge,
        );
        const resized = around([
          [west, south],
          [east, north],
        ]);
        return { zones: [area(resized) > 0 ? { ...zone, bounds: resized } : zone] };
      },
      finish: ({ zones = [] }) => this.commands.update(zones),
    };
  }

  private moving(zones: Zone[], held: Zone, from: Point): Drag {
    return {
      cursor: "move",
      preview: (to, event) => {
        const snapper = this.snapper(event, this.editor.selection.value.zones);
        const [dx, dy] = [0, 1].map((axis) => {
          const by = to[axis] - from[axis];
          const edges = [held.bounds[axis] + by, held.bounds[axis + 2] + by];
          return by + snapper.shift(edges, axis, held.spacing);
        });
        return {
          zones: zones.map((zone) => ({ ...zone, bounds: shifted(zone.bounds, [dx, dy]) })),
        };
      },
      finish: ({ zones: moved = [] }) => this.commands.update(moved),
    };
  }

  private carrying(footprint: Footprint, from: Point): Drag {
    const free = new Snapper([], undefined, this.resolution);
    return this.placing("move", (to) => {
      const { place } = footprint;
      const x = free.snap(place.x + to[0] - from[0], 0, 1);
      const y = free.snap(place.y + to[1] - from[1], 1, 1);
      return { footprint: footprint.at({ ...place, x, y }) };
    });
  }

  private turning(footprint: Footprint): Drag {
    return this.placing("grab", ([x, y], event) => {
      const { centre, own, place } = footprint;
      const step = event.originalEvent.shiftKey ? 15 : 1;
      const degrees = (Math.atan2(centre[0] - x, y - centre[1]) * 180) / Math.PI;
      const turned = { ...place, yaw_deg: Math.round(degrees / step) * step + 0 };
      return { footprint: footprint.at(placeAt(turned, centreOf(own), centre)) };
    });
  }

  private placing(cursor: string, preview: Drag["preview"]): Drag {
    const finish = ({ footprint }: Preview): void => {
      if (!footprint) return;
      const { source, place } = footprint;
      this.editor.placedByEye.add(source.id);
      this.editor.change(withKeys(this.editor.layout.value, "source", source.id, { place }));
    };
    return { cursor, preview, finish };
  }

  /** The cut runs from the edge that the pointer is nearest. */
  private cutAt(event: MapBrowserEvent): Preview["cut"] {
    const at = pointOf(event);
    const { selectedZones, layout } = this.editor;
    const zone = smallestAt(selectedZones, at) ?? smallestAt(layout.value.zone, at);
    if (!zone) return undefined;
    const { bounds } = zone;
    const offCentre = (axis: number): number =>
      Math.abs(at[axis] - centreOf(bounds)[axis]) / (bounds[axis + 2] - bounds[axis]);
    const axis = offCentre(0) <= offCentre(1) ? 0 : 1;
    const snapper = this.snapper(event, new Set([zone.id]));
    return { zone, axis, at: snapper.snap(at[axis], axis, zone.spacing) };
  }

  private click(event: MapBrowserEvent): void {
    const cut = this.tool === "split" ? this.cutAt(event) : undefined;
    if (cut) this.commands.split(cut.zone, cut.axis, cut.at);
    if (this.tool !== "select") return;
    const { editor, sources, advice } = this;
    const [at, reach] = [pointOf(event), GRIP_REACH_PIXELS * this.resolution];
    editor.selection.value = event.originalEvent.shiftKey
      ? toggledAt(editor, at)
      : pickedAt(editor, advice.value, footprintsOf(editor, sources), at, reach);
  }
}
