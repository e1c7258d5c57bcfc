// The page's picture of a run, which it keeps up to date by asking.

import { get, messageOf, post } from "../api";
import type { Compiled } from "../inspect/compiled";
import { latest } from "../latest";
import { Signal } from "../signal";
import { Turns } from "../turns";
import { extentOf } from "./event_text";

export interface Vehicle {
  index: number;
  pid: number;
  /** Null before its first query. */
  x: number | null;
  y: number | null;
  /** Of the surface that it is taken to be on. */
  z: number | null;
  vx: number;
  vy: number;
  queries: number;
  late: number;
}

export interface RunState {
  name: string;
  attachment: number;
  content_hash: string;
  loader: "running" | "stalled" | "dead" | "replaced";
  loader_starts: number;
  generation: number;
  memory: number;
  all_resident: boolean;
  pages_resident: number;
  pages_waiting: number;
  pages_loaded: number;
  pages_bad: number;
  vehicles: Vehicle[];
  soil: { tiles: number; steps_lost: number } | null;
  /** The tool's own. */
  server: { running: boolean; end: string; memory: string; soil: boolean } | null;
  /** How many the tool has started, and the last. */
  drives: number;
  drive: { running: boolean; failure: string; reports: number } | null;
}

/** The members of uf_event. `above` gives a level or a crest from the ground. */
export interface RunEvent {
  kind:
    | "flood"
    | "fire"
    | "patch"
    | "weather"
    | "barrier"
    | "crater"
    | "berm"
    | "retreat"
    | "undo"
    | "reset";
  id?: string;
  at?: readonly number[];
  level?: number;
  stage?: number;
  min_density?: number;
  radius?: number;
  fraction?: number;
  bounds?: number[];
  friction?: number;
  material?: string;
  wetness?: number;
  crest?: number;
  line?: number[];
  depth?: number;
  height?: number;
  width?: number;
  above?: number;
}

export interface Hazards {
  /** The latest, and the earlier ones that are still drawn. */
  events: (RunEvent & { time: number; stands: boolean })[];
  /** How many could be taken back. */
  standing: number;
  /** How many more the vehicles feel, which a server that is down cannot list. */
  unseen: number;
  /** The highest of the floods that rise from the rivers by a stage. */
  stage: number;
  floods: number;
  has_other_floods: boolean;
  /** The tool has the served database, so it can draw water and burns and plan routes. */
  mirrored: boolean;
  flooded_area: number;
  burned_area: number;
  wetness: number;
  has_rivers: boolean;
}

const [WATCHED_MILLISECONDS, UNWATCHED_MILLISECONDS] = [125, 1000];
const RETRY_MILLISECONDS = 2000;

/** The cells across a crater's radius, or half a berm's width, in which its shape shows. */
const EARTHWORK_CELLS = 8;

export class RunLink {
  /** Null while it is not attached. */
  readonly state = new Signal<RunState | null>(null);
  /** Changes when a server is attached or left, and when it goes, stalls or comes back. */
  readonly phase = new Signal("");
  readonly hazards = new Signal<Hazards | null>(null);
  /** Why the state or the events cannot be had, or "". */
  readonly trouble = new Signal("");
  private watched = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** All that the events depend on, when they were last asked for. */
  private caughtUp = "";
  private readonly turns = new Turns();

  /** It never ends, because another window may start a server. */
  private readonly poll = latest(
    async () => {
      clearTimeout(this.timer);
      this.take(await get<RunState | null>("api/run/state"));
      const quick = this.watched && !document.hidden;
      this.timer = setTimeout(this.poll, quick ? WATCHED_MILLISECONDS : UNWATCHED_MILLISECONDS);
    },
    (error) => {
      this.trouble.value = messageOf(error);
      this.caughtUp = "later";
      this.timer = setTimeout(this.poll, RETRY_MILLISECONDS);
    },
  );

  private readonly catchUp = latest(
    async () => {
      if (this.state.value) await this.inTurn(() => get<Hazards>("api/run/events"));
      this.trouble.value = "";
    },
    (error) => {
      this.trouble.value = messageOf(error);
      setTimeout(() => (this.caughtUp = "later"), RETRY_MILLISECONDS);
    },
  );

  constructor(private readonly compiled: Compiled) {
    this.poll();
  }

  /** Asks more often while the run is on the screen. */
  watch(watched: boolean): void {
    this.watched = watched;
    this.poll();
  }

  /** Throws the server's refusal. */
  async change(action: string, body: object = {}): Promise<void> {
    await post(`api/run/${action}`, body).finally(this.poll);
  }

  /** The same for events. They go in the order of the calls, and `hazards` has each by its end. */
  apply(action: "event" | "stage", body: object): Promise<void> {
    return this.inTurn(() => post<Hazards>(`api/run/${action}`, body));
  }

  private inTurn(ask: () => Promise<Hazards>): Promise<void> {
    return this.turns.take(async () => {
      const attachment = this.state.value?.attachment;
      const hazards = await ask();
      if (attachment === this.state.value?.attachment) this.setHazards(hazards);
    });
  }

  private setHazards(hazards: Hazards | null): void {
    if (JSON.stringify(hazards) === JSON.stringify(this.hazards.value)) return;
    this.compiled.earthworks = (hazards?.events ?? [])
      .filter(({ kind, stands }) => stands && (kind === "crater" || kind === "berm"))
      .map((event) => ({
        bounds: extentOf(event) ?? [],
        spacing: (event.radius ?? (event.width ?? 0) / 2) / EARTHWORK_CELLS,
      }));
    this.hazards.value = hazards;
    ++this.compiled.events.value;
  }

  private take(state: RunState | null): void {
    const before = this.state.value;
    const phase = state ? String([state.attachment, state.loader_starts, state.loader]) : "";
    if (phase !== this.phase.value) this.phase.value = phase;
    if (state?.attachment !== before?.attachment) this.setHazards(null);
    if (state || before) this.state.value = state;
    const own = this.compiled.terrain.value?.content_hash;
    const key = state ? String([phase, state.generation, own]) : "";
    if (key === this.caughtUp) return;
    this.caughtUp = key;
    this.catchUp();
  }
}
