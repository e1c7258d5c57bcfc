// The database's exact edges on the map: its steps and rims, and the borders of its materials.

import { getBytes } from "../api";
import type { App } from "../app";
import { checkbox, el, swatch } from "../dom";
import type { Compiled } from "./compiled";
import { Notice } from "./notice";
import { sketchLayer } from "./sketch";

const [STEP, BORDER] = ["#111111", "#9a5b00"];

export class EdgeLayer {
  readonly element: HTMLElement;
  private readonly remark = el("p", { className: "muted", role: "status" });
  private readonly notice = new Notice();
  private readonly layer = sketchLayer(20, (pen) => {
    pen.segments(this.borders, { stroke: BORDER, width: 1 });
    pen.segments(this.steps, { stroke: STEP, width: 1.5 });
  });
  /** Both ends of each segment. */
  private steps = new Float64Array();
  private borders = new Float64Array();
  private wanted = true;
  private open = false;

  private readonly refresh = this.notice.latest(async () => {
    let numbers = new Float64Array([0]);
    try {
      if (!this.open || !this.wanted || !this.compiled.terrain.value) return;
      const bounds = this.app.map.getView().calculateExtent(this.app.map.getSize());
      numbers = new Float64Array(await getBytes("api/inspect/edges", { bounds }));
    } finally {
      const end = 1 + 4 * Math.max(numbers[0], 0);
      [this.steps, this.borders] = [numbers.subarray(1, end), numbers.subarray(end)];
      this.remark.textContent = numbers[0] < 0 ? "Zoom in to see the edges." : "";
      this.remark.hidden = numbers[0] >= 0;
      this.layer.redraw();
    }
  });

  constructor(
    private readonly app: App,
    private readonly compiled: Compiled,
  ) {
    const toggle = checkbox("Its edges", true, (wanted) => {
      this.wanted = wanted;
      this.refresh();
    });
    const keys = el(
      "div",
      { className: "keys" },
      el("span", {}, swatch(STEP), "step or rim"),
      el("span", {}, swatch(BORDER), "border"),
    );
    const line = el("div", { className: "edges" }, toggle, keys);
    this.element = el("div", {}, line, this.remark, this.notice.element);
    compiled.terrain.watch(this.refresh);
    app.map.on("moveend", this.refresh);
  }

  enter(): void {
    this.open = true;
    this.app.map.addLayer(this.layer);
    this.refresh();
  }

  leave(): void {
    this.open = false;
    this.app.map.removeLayer(this.layer);
  }
}
