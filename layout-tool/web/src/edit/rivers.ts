// The layout's rivers on the map; or without any, those that the compiler last found.

import type { App } from "../app";
import { CanvasLayer, type Pen } from "../canvas_layer";
import { runJob } from "../job";
import type { Editor } from "./editor";
import { type Sources, problemsOf } from "./sources";
import { ServerTiles } from "./tile_layer";

/** A line or a ring is x, y, x, y and so on. */
interface Shapes {
  lines: number[][];
  lakes: number[][][];
  has_cells: boolean;
}

const WATER = [58, 120, 190];
const NONE: Shapes = { lines: [], lakes: [], has_cells: false };

function tinted(bytes: ArrayBuffer): Uint8ClampedArray {
  const pixels = new Uint8ClampedArray(4 * bytes.byteLength);
  new Uint8Array(bytes).forEach((share, k) => {
    if (share > 0) pixels.set([...WATER, 60 + share * 0.7], 4 * k);
  });
  return pixels;
}

export class Rivers {
  private shapes = NONE;
  private shown = true;
  private key = "";
  private readonly drawing = new CanvasLayer(2, (pen) => this.draw(pen));
  private readonly cells = new ServerTiles(1, {
    path: "api/river-cells",
    query: () => ({}),
    pixels: tinted,
    smooth: true,
  });

  constructor(
    app: App,
    private readonly editor: Editor,
    private readonly sources: Sources,
  ) {
    app.map.addLayer(this.cells);
    app.map.addLayer(this.drawing);
    for (const signal of [sources.scene, app.session]) signal.watch(() => void this.load());
  }

  setShown(shown: boolean): void {
    this.shown = shown;
    this.drawing.redraw();
    this.cells.show(shown && this.shapes.has_cells ? this.sources.scene.value?.bounds : undefined);
  }

  private async load(): Promise<void> {
    const [scene, sent] = [this.sources.scene.value, this.editor.sent.value];
    const mapped = sent.layout.river.length > 0;
    const from = mapped ? sent.layout.river : this.editor.state.value.compiled?.content_hash;
    const key = scene && !scene.sketch && from ? JSON.stringify([scene.version, from]) : "";
    if (key === this.key) return;
    this.key = key;
    const status = key ? await runJob<Shapes>("api/rivers") : undefined;
    if (key !== this.key) return;
    this.shapes = status?.result ?? NONE;
    this.editor.setProblems("rivers", problemsOf(status, sent));
    this.setShown(this.shown);
  }

  private draw(pen: Pen): boolean {
    const { lines, lakes } = this.shapes;
    const bounds = this.sources.scene.value?.bounds;
    if (!this.shown || !bounds) return false;
    const { context } = pen;
    const trace = (numbers: number[]): void => {
      context.moveTo(pen.x(numbers[0]), pen.y(numbers[1]));
      for (let k = 2; k < numbers.length; k += 2) {
        context.lineTo(pen.x(numbers[k]), pen.y(numbers[k + 1]));
      }
    };
    context.rect(...pen.rect(bounds));
    context.clip();
    context.strokeStyle = context.fillStyle = `rgb(${WATER.join(" ")} / 0.85)`;
    context.lineWidth = pen.resolution > 5 ? 1 : 1.6;
    for (const line of lines) {
      context.beginPath();
      trace(line);
      context.stroke();
    }
    context.globalAlpha = 0.7;
    for (const rings of lakes) {
      context.beginPath();
      rings.forEach(trace);
      context.fill("evenodd");
    }
    return lines.length + lakes.length > 0;
  }
}
