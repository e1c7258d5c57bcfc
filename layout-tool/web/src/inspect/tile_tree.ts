// Chooses the tiles of the 3D view. They form a quadtree on the terrain's lattice, which is split
// where cells look largest, and only where the terrain has finer ones.

import { intersects } from "ol/extent";
import { Box3, Frustum, Group, Matrix4, type PerspectiveCamera, Vector3 } from "three";

import { getBytes } from "../api";
import type { CompiledTerrain, Earthwork } from "./compiled";
import { type Look, SolidTile } from "./solid_tile";

const CELLS = 64;
/** A tile whose cells look smaller than this is fine enough. */
const CELL_PIXELS = 4;
/** An edge that a tile cannot follow is a staircase of cells, so it gets this much finer ones. */
const EDGE_WEIGHT = 3;
/** What a tile costs beside its triangles, and what one is guessed to have before it has come. */
const [TILE_COST, USUAL_TRIANGLES] = [500, 2 * CELLS * CELLS];
const [MOST_KEPT, MOST_AT_ONCE] = [500, 24];

interface Node {
  level: number;
  i: number;
  j: number;
  tile?: SolidTile;
  /** Of the events, when the tile was asked for. */
  version: number;
  lastUsed: number;
}

export class TileTree extends Group {
  /** Tiles of another version are shown until they have been fetched again. */
  version = 0;
  earthworks: readonly Earthwork[] = [];
  private readonly nodes = new Map<string, Node>();
  private wanted: Node[] = [];
  private frame = 0;

  constructor(readonly terrain: CompiledTerrain) {
    super();
  }

  get shown(): SolidTile[] {
    return this.children as SolidTile[];
  }

  get complete(): boolean {
    return this.wanted.length === 0;
  }

  /** Shows the best of the tiles that have come, and notes those that would be better. */
  choose(camera: PerspectiveCamera, rows: number, triangles: number, look: Look): void {
    ++this.frame;
    this.scale.z = look.exaggeration;
    const frustum = new Frustum().setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
    );
    const pixelsAtOneMetre = rows / 2 / Math.tan((camera.fov * Math.PI) / 360);
    const open: { node: Node; tile: SolidTile; pixels: number }[] = [];
    let spent = 0;
    const consider = (node: Node): void => {
      const { tile, level } = node;
      const box = this.boxOf(node);
      if (!tile || !frustum.intersectsBox(box)) return;
      const isFinest = level <= tile.finestLevel && !this.hasFinerEarthwork(box, level);
      const weight = isFinest ? 0 : tile.hasFinerEdges ? EDGE_WEIGHT : 1;
      const distance = Math.max(box.distanceToPoint(camera.position), camera.near);
      open.push({
        node,
        tile,
        pixels: (weight * this.spacing(level) * pixelsAtOneMetre) / distance,
      });
      spent += tile.triangles + TILE_COST;
    };

    const roots = this.roots();
    this.wanted = roots.filter((node) => !node.tile);
    roots.forEach(consider);
    this.clear();
    for (let next; (next = open.sort((a, b) => a.pixels - b.pixels).pop()); ) {
      const { node, tile, pixels } = next;
      if (pixels > CELL_PIXELS && spent < triangles) {
        const children = this.within(this.boxOf(node), node.level - 1);
        const missing = children.filter((child) => !child.tile);
        if (missing.length === 0) {
          spent -= tile.triangles + TILE_COST;
          children.forEach(consider);
          continue;
        }
        this.wanted.push(...missing);
        spent += (missing.length - 1) * USUAL_TRIANGLES;
      }
      if (node.version !== this.version) this.wanted.push(node);
      tile.paint(look, this.terrain);
      this.add(tile);
    }
    this.forget(MOST_KEPT);
  }

  /** Fetches the most needed of the tiles that `choose` noted. */
  async load(): Promise<void> {
    const version = this.version;
    const fetchTile = async (node: Node): Promise<void> => {
      const { level, i, j } = node;
      const tile = new SolidTile(await getBytes("api/inspect/tile", { level, i, j }));
      tile.position.set(this.edge(0, level, i), this.edge(1, level, j), 0);
      node.tile?.dispose();
      Object.assign(node, { tile, version });
    };
    const needed = this.wanted.filter((node) => !node.tile || node.version !== version);
    await Promise.all(needed.slice(0, MOST_AT_ONCE).map(fetchTile));
  }

  dispose(): void {
    ++this.frame;
    this.forget(0);
    this.removeFromParent();
  }

  private hasFinerEarthwork({ min, max }: Box3, level: number): boolean {
    const needs = ({ bounds, spacing }: Earthwork): boolean =>
      spacing < this.spacing(level) && intersects(bounds, [min.x, min.y, max.x, max.y]);
    return level > this.terrain.finest_tile_level && this.earthworks.some(needs);
  }

  private spacing(level: number): number {
    return this.terrain.base_spacing * 2 ** level;
  }

  private edge(axis: number, level: number, index: number): number {
    return this.terrain.origin[axis] + index * CELLS * this.spacing(level);
  }

  private roots(): Node[] {
    const {
      bounds: [xmin, ymin, xmax, ymax],
      base_spacing: base,
      colours,
    } = this.terrain;
    const [finest] = colours.keys();
    const spacing = Math.max(finest, Math.max(xmax - xmin, ymax - ymin) / CELLS);
    const all = new Box3(new Vector3(xmin, ymin), new Vector3(xmax, ymax));
    return this.within(all, Math.ceil(Math.log2(spacing / base) - 1e-6));
  }

  /** The nodes of a level that overlap `box`. */
  private within({ min, max }: Box3, level: number): Node[] {
    const index = (axis: number, value: number, nudge: number): number =>
      Math.floor((value - this.terrain.origin[axis]) / CELLS / this.spacing(level) + nudge);
    const found: Node[] = [];
    for (let j = index(1, min.y, 1e-6); j <= index(1, max.y, -1e-6); ++j) {
      for (let i = index(0, min.x, 1e-6); i <= index(0, max.x, -1e-6); ++i) {
        const key = `${level}/${i}/${j}`;
        const node = this.nodes.get(key) ?? { level, i, j, version: -1, lastUsed: 0 };
        node.lastUsed = this.frame;
        this.nodes.set(key, node);
        found.push(node);
      }
    }
    return found;
  }

  /** A coarse tile may miss a narrow road, and then says nothing of its height. */
  private boxOf({ level, i, j, tile }: Node): Box3 {
    const { bounds, lowest, highest } = this.terrain;
    const box = new Box3(
      new Vector3(bounds[0], bounds[1], 0),
      new Vector3(bounds[2], bounds[3], 0),
    );
    const own = tile?.triangles ? tile.ground.geometry.boundingBox : null;
    box.min.max(new Vector3(this.edge(0, level, i), this.edge(1, level, j), 0));
    box.max.min(new Vector3(this.edge(0, level, i + 1), this.edge(1, level, j + 1), 0));
    box.min.z = (own?.min.z ?? 0) * this.scale.z;
    box.max.z = (own ? own.max.z + this.spacing(level) : highest - lowest) * this.scale.z;
    return box;
  }

  private forget(kept: number): void {
    if (this.nodes.size <= kept) return;
    const oldest = [...this.nodes].sort(([, a], [, b]) => a.lastUsed - b.lastUsed);
    for (const [key, node] of oldest.slice(0, this.nodes.size - kept)) {
      if (node.lastUsed === this.frame) break;
      node.tile?.dispose();
      this.nodes.delete(key);
    }
  }
}
