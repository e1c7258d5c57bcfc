// A 3D canvas with an orbiting camera, z up. It draws only when something has changed.

import {
  ColorManagement,
  LinearSRGBColorSpace,
  type Object3D,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { el } from "../dom";

// Light is worked into the colours beforehand, as on the map.
ColorManagement.enabled = false;

const SETTLE_MILLISECONDS = 200;
const SOFTWARE_REST_MILLISECONDS = 900;
const CLICK_PIXELS = 4;
/** From the target towards the camera, to begin with. */
const VANTAGE = new Vector3(0.3, -0.8, 0.52).normalize();

export const ORBIT_HINT = "Drag to orbit, right-drag to pan, scroll to zoom.";

/** Throws if the browser has no WebGL. */
function isDrawnInSoftware(): boolean {
  const context = el("canvas", { width: 1, height: 1 }).getContext("webgl2");
  if (!context) throw new Error("This browser has no WebGL 2, which the 3D view needs.");
  const debug = context.getExtension("WEBGL_debug_renderer_info");
  const name = String(context.getParameter(debug?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER));
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software/i.test(name);
}

export class Viewport {
  readonly element = el("div", { className: "viewport" });
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(40);
  /** There is no graphics card, so every triangle and pixel counts. */
  readonly software: boolean;
  /** The user is turning or zooming the view. */
  moving = false;
  /** The scene is still changing, so a rougher frame will do. */
  provisional = false;
  /** How far the scene reaches. */
  span = 1;
  /** What can be clicked and orbited around. */
  ground: () => Object3D[] = () => [];
  beforeDraw: () => void = () => undefined;
  onClick: (place: Vector3) => void = () => undefined;

  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
  private requested = false;
  private later: ReturnType<typeof setTimeout> | undefined;
  private held = false;
  private settling: ReturnType<typeof setTimeout> | undefined;

  /** Throws if the browser has no WebGL. */
  constructor() {
    const canvas = el("canvas");
    this.software = isDrawnInSoftware();
    this.renderer = new WebGLRenderer({ canvas, alpha: true, antialias: !this.software });
    this.renderer.outputColorSpace = LinearSRGBColorSpace;
    this.element.append(canvas);

    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, screenSpacePanning: false, zoomSpeed: 2 });
    Object.assign(this.controls, { maxPolarAngle: 0.495 * Math.PI, minDistance: 0.2 });
    this.controls.addEventListener("change", () => this.onMove());
    this.controls.addEventListener("start", () => (this.held = true));
    this.controls.addEventListener("end", () => {
      this.held = false;
      if (this.moving) this.onMove();
    });
    new ResizeObserver(() => this.draw()).observe(this.element);
    canvas.addEventListener("webglcontextrestored", () => this.draw());

    let pressed = new Vector2();
    canvas.addEventListener("pointerdown", (event) => (pressed = new Vector2(event.x, event.y)));
    canvas.addEventListener("click", (event) => {
      // The second of a double click would place a second fire.
      if (event.detail > 1) return;
      if (pressed.distanceTo(new Vector2(event.x, event.y)) > CLICK_PIXELS) return;
      const [across, down] = [
        event.offsetX / canvas.clientWidth,
        event.offsetY / canvas.clientHeight,
      ];
      const place = this.groundAt(new Vector2(2 * across - 1, 1 - 2 * down));
      if (place) this.onClick(place);
    });
  }

  /** Shows a piece of ground that is `width` wide. */
  look(target: Vector3, width: number): void {
    this.controls.target.copy(target);
    this.controls.maxDistance = 6 * this.span;
    this.camera.position.copy(target).addScaledVector(VANTAGE, 1.75 * width);
    this.controls.update();
    this.moving = false;
    this.draw();
  }

  /** Keeps the camera on its target when the scene's heights are multiplied. */
  stretch(factor: number): void {
    const rise = this.controls.target.z * (factor - 1);
    this.controls.target.z += rise;
    this.camera.position.z += rise;
  }

  /** Asks for one frame. */
  draw(): void {
    if (this.requested) return;
    this.requested = true;
    requestAnimationFrame(() => {
      this.requested = false;
      if (this.element.clientHeight > 0) this.render();
    });
  }

  /** For what changes all the time, which software would draw at the cost of the whole page. */
  drawSoon(): void {
    if (!this.software) return this.draw();
    this.later ??= setTimeout(() => {
      this.later = undefined;
      this.draw();
    }, SOFTWARE_REST_MILLISECONDS);
  }

  private onMove(): void {
    this.moving = true;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => {
      if (this.held) return;
      // Orbit and zoom go by the target, so it is kept on the ground in the middle of the view.
      const middle = this.groundAt(new Vector2());
      if (middle) this.controls.target.copy(middle);
      if (this.moving) this.draw();
      this.moving = false;
    }, SETTLE_MILLISECONDS);
    this.draw();
  }

  private groundAt(onScreen: Vector2): Vector3 | undefined {
    const caster = new Raycaster();
    this.camera.updateMatrixWorld();
    caster.setFromCamera(onScreen, this.camera);
    return caster.intersectObjects(this.ground(), false).at(0)?.point;
  }

  private render(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    const distance = this.controls.getDistance();
    Object.assign(this.camera, { near: distance / 40, far: distance + 3 * this.span });
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    this.beforeDraw();
    // In software, edges are smoothed by more pixels, and only once the view is still.
    const softwareRatio = this.moving ? 0.5 : this.provisional ? 0.8 : 1.5;
    const ratio = this.software ? softwareRatio : Math.min(devicePixelRatio, 2);
    const canvas = this.renderer.domElement;
    if (
      canvas.width !== Math.floor(width * ratio) ||
      canvas.height !== Math.floor(height * ratio)
    ) {
      this.renderer.setDrawingBufferSize(width, height, ratio);
    }
    this.renderer.render(this.scene, this.camera);
  }
}
