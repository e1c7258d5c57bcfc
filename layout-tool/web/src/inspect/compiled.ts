// The compiled terrain, which Inspect and Run both show.

import { get, getBytes } from "../api";
import type { App, Bounds } from "../app";
import { button, el, fill } from "../dom";
import { Signal } from "../signal";
import { type Rgb, spacingColours } from "./colours";
import { Notice } from "./notice";

/** Rectangles come from the server as five numbers each: their bounds, and their spacing. */
export const TILING_STRIDE = 5;

export function spacingsOf(tiling: Float64Array): Float64Array {
  return tiling.filter((_, k) => k % TILING_STRIDE === TILING_STRIDE - 1);
}

interface Description {
  content_hash: string;
  bounds: Bounds;
  origin: [number, number];
  base_spacing: number;
  finest_tile_level: number;
  lowest: number;
  highest: number;
  zones: number;
  pages: number;
  bytes: number;
}

export interface CompiledTerrain extends Description {
  tiling: Float64Array;
  /** By spacing, from the finest. */
  colours: Map<number, Rgb>;
}

/** Ground that a crater or a berm has moved, and the spacing at which its shape shows. */
export interface Earthwork {
  bounds: number[];
  spacing: number;
}

export class Compiled {
  /** It follows the session from the first call of `need` on. */
  readonly terrain = new Signal<CompiledTerrain | null>(null);
  /** Grows whenever a run's events change what queries of the terrain give. */
  readonly events = new Signal(0);
  earthworks: Earthwork[] = [];
  private following = false;
  /** Why the database cannot be shown. */
  readonly notice = new Notice();

  constructor(private readonly app: App) {}

  need(): void {
    if (this.following) return;
    this.following = true;
    this.app.session.watch(this.notice.latest(() => this.load()));
  }

  /** Offers to compile while there is no database or it is out of date, and is empty otherwise. */
  prompt(): HTMLElement {
    const element = el("section", { ariaLabel: "Compile" });
    const compile = async (): Promise<void> => {
      const from = this.app.modeId;
      // Its progress and its errors are shown there.
      this.app.show("edit");
      if ((await this.app.compile()) && from) this.app.show(from);
    };
    this.app.session.watch(({ file, compiled, database_fault: fault }) => {
      element.hidden = compiled !== null && !compiled.stale;
      const text = compiled
        ? `${compiled.file} may be older than the layout.`
        : (fault ?? `${file ? "This layout has no database" : "No layout is open yet"}.`);
      const label = compiled ? "Compile again" : "Compile now";
      fill(
        element,
        el("p", { className: compiled || fault ? "warning" : "muted" }, text),
        file !== null && button(label, compile, { className: compiled ? "" : "primary" }),
      );
    });
    return element;
  }

  /** Of the top surface, or of the lowest post where there is none. */
  async heightAt(at: readonly number[]): Promise<number> {
    const { surfaces } = await get<{ surfaces: { z: number }[] }>("api/inspect/probe", { at });
    return surfaces.at(-1)?.z ?? this.terrain.value?.lowest ?? 0;
  }

  private async load(): Promise<void> {
    const hash = this.app.session.value.compiled?.content_hash;
    if (hash === this.terrain.value?.content_hash) return;
    let terrain: CompiledTerrain | null = null;
    try {
      if (hash === undefined) return;
      const description = await get<Description>("api/inspect/terrain");
      const tiling = new Float64Array(await getBytes("api/inspect/zones"));
      terrain = { ...description, tiling, colours: spacingColours(spacingsOf(tiling)) };
    } finally {
      this.terrain.value = terrain;
    }
  }
}
