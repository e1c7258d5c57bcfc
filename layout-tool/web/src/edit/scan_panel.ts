// The side panel's section on scanning, and taking the scanner's advice.

import type { App } from "../app";
import { button, el, field, fill, row, section, select } from "../dom";
import { bytes, count, metres, rounded } from "../format";
import { type JobSource, JobView } from "../job";
import { Signal } from "../signal";
import { parsePositive } from "../typing";
import { withAdvice } from "./advice";
import { type Zone, keysOf } from "./document";
import { type Editor, NOTHING } from "./editor";
import { Form } from "./form";
import { area, centreOf, contains, overlap, roundNumber } from "./geometry";
import { HeatMap } from "./heat_map";
import type { Mark } from "./overlays";
import { problemView } from "./problems";
import { type Forecast, type Sources, problemsOf } from "./sources";
import { adviceColours } from "./zone_drawing";

interface Scan {
  tolerance: number;
  /** Of the scene that was scanned. */
  version: number;
  /** The coarsest first. They overlap, and the finer wins. */
  zones: Zone[];
  steps: { x: number; y: number }[];
  step_count: number;
  forecast: Forecast;
}

const MESH_TOLERANCE = 0.01;
/** Below the noise of a survey, a scan is slow and its advice is a very large database. */
const CLOUD_TOLERANCE = 0.2;

/**
 * A spacing whose errors show why most of the posts are needed: twice theirs, or as much more as it
 * takes for its cells to be seen.
 */
function tellingSpacing(zones: readonly Zone[], resolution: number): number {
  const posts = new Map<number, number>();
  for (const { spacing, bounds } of zones) {
    posts.set(spacing, (posts.get(spacing) ?? 0) + area(bounds) / spacing ** 2);
  }
  const [usual] = [...posts].reduce((most, each) => (each[1] > most[1] ? each : most));
  let spacing = 2 * usual;
  while (spacing < 1.5 * resolution && spacing <= zones[0].spacing) spacing *= 2;
  return spacing;
}

export class ScanPanel {
  readonly element: HTMLElement;
  readonly heat = new HeatMap();
  /** The advice that is neither taken nor rejected. */
  readonly pending = new Signal<readonly Zone[]>([]);
  readonly marks = new Signal<readonly Mark[]>([]);
  /** Of the advice, by spacing. */
  colours = new Map<number, string>();

  private readonly form = new Form();
  private readonly job = new JobView();
  private readonly result = el("div", { className: "stack" });
  private readonly choices = el("div", { className: "stack" });
  private scan: Scan | undefined;
  private readonly rejected = new Set<number>();
  private typedTolerance: number | undefined;
  private heatOf = "";

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
    private readonly sources: Sources,
  ) {
    const { form } = this;
    const tolerance = form.input("Tolerance to scan for", {
      read: () => (sources.lattice ? String(this.tolerance) : ""),
      write: (text) => (this.typedTolerance = parsePositive(text, "m")),
    });
    const run = (source: JobSource): unknown =>
      this.run(source).catch((error) => app.report(error));
    const start = button("Scan", () => run("api/scan"));
    const first = field("Tolerance (m)", tolerance, start);
    this.element = section("Scan", first, this.result, this.choices, this.job.element);

    let version: number | undefined;
    sources.scene.watch((scene) => {
      if (!scene) {
        this.typedTolerance = undefined;
        this.job.abandon();
      }
      if (scene?.version !== version) this.close();
      version = scene?.version;
      start.disabled = !scene?.lattice;
      form.update();
      const { scan } = editor.inherited;
      if (scan && scene?.lattice) {
        editor.inherited = {};
        run(scan);
      }
    });
    editor.layout.watch(() => {
      if (!this.scan) this.job.clear();
      this.update();
      form.update();
    });
    editor.selection.watch(() => this.showChoices());
    sources.estimate.watch(({ current }) => {
      if (current && this.heatOf === "layout") this.showHeat("layout");
    });
  }

  /** Accepts or rejects the selected advice, and goes on to the next. Returns whether it did. */
  decide(accepted: boolean): boolean {
    const pending = this.pending.value;
    const place = pending.findIndex(({ id }) => id === this.editor.selection.value.advice);
    if (place < 0) return false;
    const zone = pending[place];
    if (accepted) {
      // Alone, it would make coarse what the scanner wants finer within it.
      const within = ({ spacing, bounds }: Zone): boolean =>
        spacing < zone.spacing && overlap(bounds, zone.bounds);
      this.accept([zone, ...pending.filter(within)], false);
    } else {
      this.rejected.add(zone.id);
      this.update();
    }
    this.pick(this.pending.value[Math.min(place, this.pending.value.length - 1)]);
    return true;
  }

  /** The map turns grey under the heat map, while that is in sight. */
  fadeMap(inSight: boolean): void {
    this.app.stage.classList.toggle("heated", inSight && this.heated);
  }

  get heated(): boolean {
    return this.heatOf !== "";
  }

  private get tolerance(): number {
    const sources = this.sources.scene.value?.sources ?? [];
    const meshes = sources.length === 0 || sources.some(({ spacing }) => spacing === 0);
    const ofGround = meshes ? MESH_TOLERANCE : roundNumber(sources[0].spacing / 20);
    const usual = Math.max(ofGround, sources.some(({ cloud }) => cloud) ? CLOUD_TOLERANCE : 0);
    return this.typedTolerance ?? (Number(this.editor.layout.value.tolerance) || usual);
  }

  private async run(source: JobSource): Promise<void> {
    const { tolerance } = this;
    const revision = await this.editor.inStep(async (current) => current);
    const sent = this.editor.sent.value;
    this.show(undefined);
    const scan = await this.job.run<Scan>(source, { revision, tolerance });
    const problems = problemsOf(this.job.status, sent).map(problemView);
    if (this.job.status?.state === "failed") fill(this.job.element, ...problems);
    if (!scan) return;
    const sameFiles = scan.version === this.sources.scene.value?.version;
    if (!sameFiles || keysOf(sent.layout) !== keysOf(this.editor.layout.value)) {
      const text = "The sources or the settings changed meanwhile. Scan again.";
      return fill(this.job.element, problemView({ kind: "warning", text }));
    }
    fill(this.job.element, ...problems);
    this.typedTolerance = scan.tolerance;
    this.form.update();
    this.show({ ...scan, zones: scan.zones.map((zone) => ({ ...zone, id: this.editor.newId() })) });
  }

  private show(scan: Scan | undefined): void {
    this.scan = scan;
    this.rejected.clear();
    this.colours = adviceColours(scan?.zones ?? []);
    this.marks.value = (scan?.steps ?? []).map(({ x, y }) => ({ at: [x, y], colour: "#1e2629" }));
    this.update();
    const resolution = this.app.map.getView().getResolution() ?? 0;
    this.showHeat(scan?.zones.length ? String(tellingSpacing(scan.zones, resolution)) : "");
    if (!scan) return fill(this.result);

    const offered: number[] = [];
    const finest = scan.zones.at(-1)?.spacing ?? Infinity;
    for (let each = 2 * scan.zones[0]?.spacing; each >= finest; each /= 2) offered.push(each);
    const options: [string, string][] = [
      ...offered.map((each): [string, string] => [String(each), `if all were ${metres(each)}`]),
      ["advice", "with the advice"],
      ["layout", "with the layout as it is"],
      ["", "none"],
    ];
    const key = [...this.colours].map(([spacing, colour]) => {
      const swatch = el("i", { className: "swatch hollow" });
      swatch.style.borderColor = colour;
      return el("span", {}, swatch, metres(spacing));
    });
    const steps = `; ${count(scan.step_count, "rough place")} (dots), which no spacing holds`;
    const { posts, bytes: size } = scan.forecast;
    const hold = scan.zones.length === 1 ? "holds" : "hold";
    const summary =
      `${count(scan.zones.length, "zone")} ${hold} ${metres(scan.tolerance)} with ` +
      `${count(posts, "post")}, about ${bytes(size)}${scan.step_count > 0 ? steps : ""}.`;
    fill(
      this.result,
      el("p", {}, summary),
      el("div", { className: "chips" }, ...key),
      field(
        "Error map",
        select(options, this.heatOf, (of) => this.showHeat(of)),
      ),
      HeatMap.legend(scan.tolerance),
    );
    this.element.scrollIntoView({ block: "nearest" });
  }

  private close(): void {
    this.show(undefined);
    this.job.clear();
  }

  private showHeat(of: string): void {
    this.heatOf = of;
    this.fadeMap(this.app.modeId === "edit");
    this.pending.value = [...this.pending.value];
    this.heat.show(of, this.scan?.tolerance ?? 1, this.sources.scene.value?.bounds);
  }

  private update(): void {
    const taken = new Set(this.scan ? this.editor.layout.value.zone.map(({ id }) => id) : []);
    const open = ({ id }: Zone): boolean => !taken.has(id) && !this.rejected.has(id);
    this.pending.value = this.scan?.zones.filter(open) ?? [];
    this.showChoices();
  }

  private showChoices(): void {
    const pending = this.pending.value;
    const close = (): void => this.close();
    if (!this.scan) return fill(this.choices);
    if (pending.length === 0) return fill(this.choices, row(button("Close the scan", close)));
    const place = pending.findIndex(({ id }) => id === this.editor.selection.value.advice);
    const step = (by: number): void => this.pick(pending.at((place + by) % pending.length));
    const all = pending.length < this.scan.zones.length ? "the rest" : "all";
    const chosen = `${count(place + 1)} of ${count(pending.length)}`;
    fill(
      this.choices,
      row(
        button(`Accept ${all}`, () => this.accept(pending, true), { className: "primary" }),
        button(`Reject ${all}`, close),
        place < 0 && button("One by one", () => step(1), { title: "Or click one on the map" }),
      ),
      place >= 0 &&
        row(
          button("‹", () => step(-1), { ariaLabel: "Previous" }),
          button("›", () => step(1), { ariaLabel: "Next" }),
          el("span", { className: "grow" }, `${chosen}: ${rounded(pending[place].spacing)} m`),
          button("Accept", () => this.decide(true), { title: "With the finer ones in it (A)" }),
          button("Reject", () => this.decide(false), { title: "R" }),
        ),
    );
  }

  private pick(zone: Zone | undefined): void {
    this.editor.selection.value = { ...NOTHING, advice: zone?.id };
    const view = this.app.map.getView();
    if (zone && !contains(view.calculateExtent() as Zone["bounds"], centreOf(zone.bounds))) {
      view.animate({ center: centreOf(zone.bounds), duration: 250 });
    }
  }

  private accept(zones: readonly Zone[], last: boolean): void {
    const terrain = this.sources.scene.value?.bounds;
    if (!this.scan || !terrain) return;
    this.editor.change(withAdvice(this.editor.layout.value, this.scan, zones, terrain));
    if (last) this.close();
  }
}
