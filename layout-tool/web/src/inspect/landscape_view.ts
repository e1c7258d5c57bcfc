// A landscape in 3D while it erodes, from the frames of server/inspect/landscape_preview.cpp.

import {
  BufferGeometry,
  DataTexture,
  DoubleSide,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Vector3,
} from "three";

import { Viewport } from "./viewport";

/** Of the block under the landscape, as a share of its side. */
const PLINTH = 0.012;

/** The walls of the block under a square of heights. */
function wallsOf(top: BufferGeometry, posts: number, floor: number): BufferGeometry {
  const last = posts - 1;
  const points: Vector3[] = [];
  for (const [first, stride] of [
    [0, 1],
    [last * posts, 1],
    [0, posts],
    [last, posts],
  ]) {
    for (let k = 0; k < last; ++k) {
      const [a, b] = [k, k + 1].map((n) =>
        new Vector3().fromBufferAttribute(top.attributes.position, first + n * stride),
      );
      const [underA, underB] = [a.clone().setZ(floor), b.clone().setZ(floor)];
      points.push(a, underA, underB, a, underB, b);
    }
  }
  return new BufferGeometry().setFromPoints(points);
}

export class LandscapeView {
  private readonly viewport = new Viewport();
  readonly element = this.viewport.element;
  private readonly top = new Mesh(new BufferGeometry(), new MeshBasicMaterial());
  private readonly walls = new Mesh(
    new BufferGeometry(),
    new MeshBasicMaterial({ color: 0x857a6c, side: DoubleSide }),
  );
  private shape = "";

  /** Throws if the browser has no WebGL. */
  constructor() {
    this.element.ariaLabel = "Landscape";
    this.viewport.scene.add(this.top, this.walls);
    this.viewport.ground = () => [this.top];
  }

  /** No frame will follow for a while. */
  rest(): void {
    this.viewport.provisional = false;
    this.viewport.draw();
  }

  /** `size` is a side in metres. */
  show(frame: ArrayBuffer, size: number, last: boolean): void {
    this.viewport.provisional = !last;
    const [posts, pixels] = new Int32Array(frame, 0, 2);
    const heights = new Float32Array(frame, 8, posts * posts);
    if (this.shape !== `${posts} ${size}`) {
      this.shape = `${posts} ${size}`;
      this.top.geometry.dispose();
      this.top.geometry = new PlaneGeometry(size, size, posts - 1, posts - 1);
      this.viewport.span = size;
      this.viewport.look(new Vector3(0, 0, -0.04 * size), size);
    }
    const { position } = this.top.geometry.attributes;
    heights.forEach((z, k) => position.setZ(k, z));
    position.needsUpdate = true;
    this.top.geometry.computeBoundingSphere();
    this.walls.geometry.dispose();
    this.walls.geometry = wallsOf(this.top.geometry, posts, -PLINTH * size);

    const picture = new DataTexture(new Uint8Array(frame, 8 + heights.byteLength), pixels, pixels);
    Object.assign(picture, { flipY: true, generateMipmaps: true, needsUpdate: true });
    Object.assign(picture, { magFilter: LinearFilter, minFilter: LinearMipmapLinearFilter });
    picture.anisotropy = this.viewport.software ? 1 : 8;
    this.top.material.map?.dispose();
    Object.assign(this.top.material, { needsUpdate: this.top.material.map === null, map: picture });
    this.viewport.draw();
  }
}
