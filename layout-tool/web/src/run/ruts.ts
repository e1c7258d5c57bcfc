// The ruts of a server that has soft soil, on the map as they form.

import type { App } from "../app";
import { button, el, row, section, swatch } from "../dom";
import { count, metres } from "../format";
import { css, ramp, type Rgb } from "../inspect/colours";
import { Notice } from "../inspect/notice";
import type { Scenery } from "../inspect/scenery";
import type { Place, SketchPen } from "../inspect/sketch";
import { ViewPicture } from "../inspect/view_picture";
import type { RunLink } from "./run_link";

const SHALLOW_TO_DEEP: readonly Rgb[] = [
  [255, 196, 40],
  [226, 88, 10],
  [84, 22, 6],
];
const DEEP_METRES = 0.2;
const LEAST_REST_MILLISECONDS = 300;

function tint(depth: number): Rgb {
  return ramp(SHALLOW_TO_DEEP, Math.sqrt(depth / DEEP_METRES));
}

function colouring(bytes: ArrayBuffer, pixels: number): Uint8ClampedArray {
  const colours = new Uint8ClampedArray(4 * pixels);
  new Float32Array(bytes).forEach((depth, k) => {
    if (depth > 0) colours.set([...tint(depth), 255], 4 * k);
  });
  return colours;
}

export class Ruts {
  readonly element: HTMLElement;
  private readonly notice = new Notice();
  private readonly warning = el("p", { className: "warning" });
  private readonly picture: ViewPicture;

  readonly refresh = this.notice.latest(async () => {
    const state = this.link.state.value;
    if (!state?.soil) this.picture.clear();
    // Only a server that runs can give its ruts.
    if (!state?.soil || state.loader !== "running" || !this.scenery.showsMap) return;
    if (this.app.modeId !== "run") return;
    const started = performance.now();
    await this.picture.fetch().finally(() => this.scenery.update());
    // Each picture copies all the ruts, so the server is left alone for half of the time.
    const rest = Math.max(LEAST_REST_MILLISECONDS, performance.now() - started);
    await new Promise((resolve) => setTimeout(resolve, rest));
  });

  constructor(
    private readonly app: App,
    private readonly scenery: Scenery,
    private readonly link: RunLink,
  ) {
    this.picture = new ViewPicture(app, "api/run/ruts", colouring, 2);
    const keys = [0.01, 0.05, DEEP_METRES].map((depth) =>
      el("span", {}, swatch(css(tint(depth))), metres(depth)),
    );
    const clear = button("Clear ruts", () => this.notice.attempt(link.change("reset-ruts")));
    this.element = section(
      "Ruts",
      row(el("div", { className: "keys grow" }, ...keys), clear),
      this.warning,
      this.notice.element,
    );
    let seen = "";
    link.state.watch((state) => {
      this.element.hidden = !state?.soil;
      const lost = state?.soil?.steps_lost;
      let text = lost ? `${count(lost, "step")} left no rut, because the pool was full.` : "";
      if (state?.loader !== "running") text = "The map gets no ruts while the server is down.";
      Object.assign(this.warning, { textContent: text, hidden: text === "" });
      // Any vehicle may be pressing them, even one that stands.
      const vehicles = state?.vehicles.length;
      const now = JSON.stringify([link.phase.value, state?.soil, vehicles, scenery.showsMap]);
      if (now !== seen || vehicles) this.refresh();
      seen = now;
    });
    app.map.on("moveend", this.refresh);
  }

  paint(pen: SketchPen): void {
    this.picture.paint(pen);
  }

  /** Of the deepest rut in the picture's pixel there, or 0. */
  depthAt(place: Place): number {
    const pixel = this.picture.pixelAt(place);
    return pixel ? new Float32Array(pixel.bytes)[pixel.index] : 0;
  }
}
