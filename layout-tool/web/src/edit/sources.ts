// Follows the server as it opens the layout's sources and estimates the database.

import type { App, Bounds, TerrainState } from "../app";
import { type JobStatus, runJob } from "../job";
import { Signal } from "../signal";
import { type Layout, keysOf } from "./document";
import type { Editor } from "./editor";
import { Lattice, type Point } from "./geometry";
import { type Located, type Problem, locate } from "./problems";

type Message = Pick<Problem, "kind" | "text">;

interface OpenSource {
  own_bounds: Bounds;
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

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
  ) {
    editor.layout.watch(() => this.showEstimate());
    editor.sent.watch((sent) => void this.follow(sent));
  }

  get lattice(): Lattice | undefined {
    return this.scene.value?.lattice;
  }

  private async follow(sent: Located & { opened: number }): Promise<void> {
    if (sent.opened !== this.opened) {
      [this.opened, this.openKeys, this.estimated] = [sent.opened, undefined, {}];
      this.scene.value = this.app.terrain.value = null;
      this.showEstimate();
    }
    if (!sent.file) return;
    const keys = this.editor.state.value.error ? "" : keysOf(sent.layout);
    if (keys !== this.openKeys) {
      [this.openKeys, this.sources] = [keys, "opening"];
      const run = ++this.runs;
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
    if (reply) {
      const ids = sent.layout.source.map(({ id }) => id);
      const byId = new Map(reply.sources.map((source, k) => [ids[k], source]));
      for (const [id, { messages }] of byId) {
        for (const { kind, text } of messages) {
          problems.push({ ...locate(sent, kind, text), list: "source", id });
        }
      }
      problems.push(...reply.messages.map(({ kind, text }) => locate(sent, kind, text)));
      const lattice = reply.sketch ? undefined : new Lattice(reply.origin, reply.spacing);
      const isNew = reply.version !== this.scene.value?.version;
      this.scene.value = { ...reply, byId, lattice };
      if (isNew) this.app.terrain.value = reply;
    }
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
