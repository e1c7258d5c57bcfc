// Follows the server as it opens the layout's sources and estimates the database.

import type { App, Bounds, TerrainState } from "../app";
import { type JobStatus, runJob } from "../job";
import { latest } from "../latest";
import { Signal } from "../signal";
import { type Input, type Layout, type Place, keysOf, withKeys } from "./document";
import type { Editor } from "./editor";
import { Lattice, type Point } from "./geometry";
import { type Located, type Problem, locate } from "./problems";

type Message = Pick<Problem, "kind" | "text">;

export interface Extent {
  /** Before it is placed. */
  own_bounds: Bounds;
  /** Of a raster or a cloud; 0 for any other source. */
  own_spacing: number;
  georeferenced: boolean;
  cloud: boolean;
}

interface OpenSource extends Extent {
  /** The cubic metres that it took to fit it into the ground, if it is graded or follows. */
  fitted?: { cut: number; fill: number };
  /** 0 in a mesh. */
  spacing: number;
  messages: Message[];
}

interface SceneReply extends TerrainState {
  version: number;
  /** Only some pixels of its large rasters have been read, so its lattice is not the real one. */
  sketch: boolean;
  origin: Point;
  spacing: number;
  survey: { lowest: number; highest: number; steep: number; materials: number[] };
  sources: OpenSource[];
  messages: Message[];
}

export interface Scene extends SceneReply {
  byId: Map<number, OpenSource>;
  lattice: Lattice | undefined;
}

export interface Forecast {
  zones: number;
  pages: number;
  posts: number;
  bytes: number;
}

/** The error and the warnings of a job that ran on `where`. */
export function problemsOf(status: JobStatus<unknown> | undefined, where: Located): Problem[] {
  const problems = (status?.warnings ?? []).map((text) => locate(where, "warning", text));
  if (status?.state === "failed") problems.unshift(locate(where, "error", status.error ?? ""));
  return problems;
}

/** The longest that other work waits for the map. */
const MAP_MILLISECONDS = 1000;

export class Sources {
  /** The last that opened. */
  readonly scene = new Signal<Scene | null>(null);
  /** Set while files are being read. */
  readonly progress = new Signal<JobStatus<unknown> | null>(null);
  /** `current` is false while the layout has changes that it does not count. */
  readonly estimate = new Signal<{ forecast?: Forecast; current: boolean }>({ current: true });

  private opened = 0;
  private openKeys: string | undefined;
  private runs = 0;
  private sources: "opening" | "open" | "unusable" = "unusable";
  private estimating = false;
  /** The last estimate, and the layout that it is of. */
  private estimated: { layout?: Layout; forecast?: Forecast } = {};
  /** The layout as it would be if a fitted source were let go where it is held. */
  private trial: Layout | undefined;
  private readonly showTrial = latest(
    () => this.openTrial(),
    (error) => this.app.report(error),
  );

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
  ) {
    editor.layout.watch((layout) => {
      this.showEstimate();
      // A move that is undone at once is never sent, but the map may show it.
      const sent = editor.sent.value;
      if (!this.openKeys && layout === sent.layout) void this.follow(sent);
    });
    editor.sent.watch((sent) => void this.follow(sent));
    editor.filesChanged.watch(() => void this.follow(editor.sent.value));
  }

  get lattice(): Lattice | undefined {
    return this.scene.value?.lattice;
  }

  /** Of the last of these sources; undefined if it does not open. */
  async extentOf(source: readonly Input[]): Promise<Extent | undefined> {
    return (await this.askAbout<Extent>("api/extent", source)).result ?? undefined;
  }

  /**
   * The height of these sources at a point, or 0 where they have none. The map cannot tell, since
   * it may still show an earlier layout. Throws Error if they do not open.
   */
  async heightOf(source: readonly Input[], [x, y]: Point): Promise<number> {
    if (source.length === 0) return 0;
    const { state, result, error } = await this.askAbout<number>("api/ground", source, { x, y });
    if (state !== "done") throw new Error(error);
    return Number(result?.toFixed(3) ?? 0);
  }

  /** Shows the cuttings and embankments that a source would have at a place. With none, stops. */
  tryOut(held: { source: Input; place: Place } | undefined): void {
    const { layout, sent } = this.editor;
    if (held && this.scene.value?.byId.get(held.source.id)?.fitted) {
      this.trial = withKeys(layout.value, "source", held.source.id, { place: held.place });
      this.showTrial();
    } else if (this.trial) {
      this.trial = this.openKeys = undefined;
      // If it has been moved, sending that opens the sources.
      if (layout.value === sent.value.layout) void this.follow(sent.value);
    }
  }

  /** Runs a job on the layout as it would be with these sources. */
  private async askAbout<Result>(
    path: string,
    source: readonly Input[],
    more: object = {},
  ): Promise<JobStatus<Result>> {
    const document = { ...this.editor.layout.value, source, zone: [] };
    const status = await runJob<Result>(path, { document, ...more }, (running) => {
      this.progress.value = running;
    });
    this.progress.value = null;
    return status;
  }

  /** Each is drawn before the next begins, so the map keeps up however long a fitting takes. */
  private async openTrial(): Promise<void> {
    const { trial } = this;
    if (!trial) return;
    const document = { ...trial, zone: [] };
    const { result } = await runJob<SceneReply>("api/preview", { document });
    if (!result || !this.trial) return;
    const problems = this.takeScene(result, { ...this.editor.sent.value, layout: trial });
    this.editor.setProblems("sources", problems);
    await this.mapDrawn();
  }

  /** Returns what the compiler says of it. */
  private takeScene(reply: SceneReply, sent: Located): Problem[] {
    const byId = new Map(reply.sources.map((source, k) => [sent.layout.source[k].id, source]));
    const lattice = reply.sketch ? undefined : new Lattice(reply.origin, reply.spacing);
    const isNew = reply.version !== this.scene.value?.version;
    this.scene.value = { ...reply, byId, lattice };
    if (isNew) this.app.terrain.value = reply;
    const located = ({ kind, text }: Message): Problem => locate(sent, kind, text);
    const ofSources = [...byId].flatMap(([id, { messages }]) =>
      messages.map((message): Problem => ({ ...located(message), list: "source", id })),
    );
    return [...ofSources, ...reply.messages.map(located)];
  }

  private async follow(sent: Located & { opened: number }): Promise<void> {
    if (sent.opened !== this.opened) {
      [this.opened, this.openKeys, this.estimated] = [sent.opened, undefined, {}];
      this.scene.value = this.app.terrain.value = null;
      this.showEstimate();
    }
    if (!sent.file) return this.takeEstimate(sent, undefined);
    const { error, inputs } = this.editor.state.value;
    const keys = error ? "" : keysOf(sent.layout) + inputs;
    if (keys !== this.openKeys) {
      [this.openKeys, this.sources] = [keys, "opening"];
      const run = ++this.runs;
      if (keys === "") this.editor.setProblems("sources", []);
      const opened = keys !== "" && (await this.openAll(sent, run));
      if (run !== this.runs) return;
      this.sources = opened ? "open" : "unusable";
      this.progress.value = null;
      this.estimating = false;
    }
    if (this.sources === "unusable") this.takeEstimate(this.editor.sent.value, undefined);
    else if (this.sources === "open" && !this.estimating) await this.keepEstimating(this.runs);
  }

  private async openAll(sent: Located, run: number): Promise<boolean> {
    // Reading every pixel and estimating each take every core, so the first map goes before.
    const first = !this.scene.value;
    if (first && (await this.open("api/sketch", sent, run))) await this.mapDrawn();
    if (run !== this.runs || !(await this.open("api/sources", sent, run))) return false;
    this.progress.value = null;
    if (first) await this.mapDrawn();
    return true;
  }

  private mapDrawn(): Promise<unknown> {
    return new Promise((resolve) => {
      this.app.map.once("rendercomplete", resolve);
      setTimeout(resolve, MAP_MILLISECONDS);
    });
  }

  private async open(path: string, sent: Located, run: number): Promise<boolean> {
    const status = await runJob<SceneReply | null>(path, {}, (running) => {
      if (run === this.runs) this.progress.value = running;
    });
    if (run !== this.runs) return false;
    const problems = problemsOf(status, sent);
    const reply = status.result;
    if (reply) problems.push(...this.takeScene(reply, sent));
    this.editor.setProblems("sources", problems);
    return Boolean(reply);
  }

  /** One at a time, since a new one would cancel the scan that all of them share. */
  private async keepEstimating(run: number): Promise<void> {
    this.estimating = true;
    for (let done: Located | undefined; done !== this.editor.sent.value; ) {
      done = this.editor.sent.value;
      const status = await runJob<Forecast>("api/estimate");
      if (run !== this.runs) return;
      this.takeEstimate(done, status);
    }
    this.estimating = false;
  }

  private takeEstimate(of: Located, status: JobStatus<Forecast> | undefined): void {
    this.editor.setProblems("estimate", problemsOf(status, of));
    this.estimated = { layout: of.layout, forecast: status?.result ?? undefined };
    this.showEstimate();
  }

  private showEstimate(): void {
    const { layout, forecast } = this.estimated;
    this.estimate.value = { forecast, current: layout === this.editor.layout.value };
  }
}
