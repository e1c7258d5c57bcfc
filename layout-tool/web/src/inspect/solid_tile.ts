// One square of the 3D view, from the bytes that server/inspect/solid_tile.cpp sends.

import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
} from "three";

import { mix, ramp, type Rgb } from "./colours";
import type { CompiledTerrain } from "./compiled";

export interface Look {
  colour: "material" | "height" | "spacing";
  /** Heights are multiplied by it. */
  exaggeration: number;
  outlines: boolean;
}

const HEADER_WORDS = 7;
const [VERTEX_BYTES, NORMAL, FLAGS, COLOUR, LEVEL] = [20, 12, 15, 16, 19];
const [BURNED, PATCHED, COVERED, WALL] = [1, 2, 4, 8];

const SUN = [-0.68, -0.34, 0.65];
const LOW_TO_HIGH: readonly Rgb[] = [
  [122, 160, 118],
  [165, 188, 134],
  [211, 209, 158],
  [205, 178, 134],
  [184, 154, 128],
  [228, 222, 214],
];
const ASH: Rgb = [74, 50, 42];
const PATCH: Rgb = [150, 90, 220];
const EARTH: Rgb = [176, 164, 148];
const WHITE: Rgb = [255, 255, 255];
const [SHALLOW, DEEP]: Rgb[] = [
  [70, 160, 235],
  [14, 62, 160],
];

// Pushed back, so that outlines and thin water lie on it.
const GROUND = new MeshBasicMaterial({
  vertexColors: true,
  side: DoubleSide,
  polygonOffset: true,
  polygonOffsetFactor: 1,
  polygonOffsetUnits: 2,
});
const WATER = new MeshBasicMaterial({ vertexColors: true, transparent: true, opacity: 0.82 });
const OUTLINE = new LineBasicMaterial({ color: 0x2a1a5e, transparent: true, opacity: 0.3 });

/** The first three of every `stride` floats. */
function places(floats: Float32Array, stride: number): BufferAttribute {
  return new BufferAttribute(
    floats.filter((_, k) => k % stride < 3),
    3,
  );
}

function waterMesh(vertices: Float32Array, triangles: Uint32Array): Mesh {
  const colours = new Uint8Array((vertices.length / 4) * 3);
  for (let k = 0; 4 * k < vertices.length; ++k) {
    const depth = vertices[4 * k + 3];
    colours.set(mix(SHALLOW, DEEP, depth / (depth + 2)), 3 * k);
  }
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(triangles, 1));
  geometry.setAttribute("position", places(vertices, 4));
  geometry.setAttribute("color", new BufferAttribute(colours, 3, true));
  return new Mesh(geometry, WATER);
}

export class SolidTile extends Group {
  /** A finer tile than this would show nothing new. */
  readonly finestLevel: number;
  /** It has a deck or an edge that only a finer tile can follow. */
  readonly hasFinerEdges: boolean;
  readonly triangles: number;
  readonly ground: Mesh;
  private readonly outlines: LineSegments;
  private readonly vertices: Uint8Array;
  private painted: Look | undefined;

  constructor(bytes: ArrayBuffer) {
    super();
    const header = new Int32Array(bytes, 0, HEADER_WORDS);
    let end = header.byteLength;
    const take = (size: number): ArrayBuffer => bytes.slice(end, (end += size));
    this.finestLevel = header[0];
    this.hasFinerEdges = header[1] !== 0;
    this.triangles = header[3] / 3;
    this.vertices = new Uint8Array(take(header[2] * VERTEX_BYTES));

    const solid = new BufferGeometry();
    solid.setIndex(new BufferAttribute(new Uint32Array(take(header[3] * 4)), 1));
    solid.setAttribute(
      "position",
      places(new Float32Array(this.vertices.buffer), VERTEX_BYTES / 4),
    );
    solid.setAttribute("color", new BufferAttribute(new Uint8Array(header[2] * 3), 3, true));
    solid.computeBoundingBox();
    this.ground = new Mesh(solid, GROUND);

    const water = new Float32Array(take(header[4] * 16));
    const waterTriangles = new Uint32Array(take(header[5] * 4));
    if (water.length > 0) this.add(waterMesh(water, waterTriangles));
    const ends = new BufferAttribute(new Float32Array(take(header[6] * 12)), 3);
    this.outlines = new LineSegments(new BufferGeometry().setAttribute("position", ends), OUTLINE);
    this.add(this.ground, this.outlines);
  }

  /** The sun stands still, so each vertex is lit once, here, and not in every frame. */
  paint(look: Look, terrain: CompiledTerrain): void {
    if (look === this.painted) return;
    this.painted = look;
    this.outlines.visible = look.outlines;
    const { color, position } = this.ground.geometry.attributes;
    const lit = new Uint8ClampedArray(color.array.buffer);
    const signed = new Int8Array(this.vertices.buffer);
    const relief = Math.max(terrain.highest - terrain.lowest, 1);

    const unlit = (k: number, at: number, flags: number): Rgb => {
      if (flags & WALL) return EARTH;
      if (flags & PATCHED) return PATCH;
      if (flags & BURNED) return ASH;
      if (look.colour === "height") return ramp(LOW_TO_HIGH, position.getZ(k) / relief);
      if (look.colour === "spacing") {
        const spacing = terrain.base_spacing * 2 ** signed[at + LEVEL];
        return mix(terrain.colours.get(spacing) ?? EARTH, WHITE, 0.4);
      }
      const first = at + COLOUR;
      return [this.vertices[first], this.vertices[first + 1], this.vertices[first + 2]];
    };
    for (let k = 0, at = 0; k < position.count; ++k, at += VERTEX_BYTES) {
      const flags = this.vertices[at + FLAGS];
      const x = signed[at + NORMAL] * look.exaggeration;
      const y = signed[at + NORMAL + 1] * look.exaggeration;
      const z = signed[at + NORMAL + 2];
      const length = Math.sqrt(x * x + y * y + z * z);
      const facing = (x * SUN[0] + y * SUN[1] + z * SUN[2]) / length;
      const sun = flags & COVERED ? 0 : Math.max(0, facing);
      // A wall is seen from both sides, and a mesh's may face either way.
      const light =
        flags & WALL ? 0.56 + 0.4 * Math.abs(facing) : 0.42 + (0.1 * z) / length + 0.74 * sun;
      const colour = unlit(k, at, flags);
      for (let channel = 0; channel < 3; ++channel) lit[3 * k + channel] = colour[channel] * light;
    }
    color.needsUpdate = true;
  }

  dispose(): void {
    for (const child of this.children) (child as Mesh).geometry.dispose();
  }
}
