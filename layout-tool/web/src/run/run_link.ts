// The page's picture of a run, which it keeps up to date by asking.

import { get, messageOf, post } from "../api";
import type { Compiled } from "../inspect/compiled";
import { latest } from "../latest";
import { Signal } from "../signal";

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

/** A child of the tool. */
interface Process {
  running: boolean;
  end: string;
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
  server: Process | null;
  drive: Process | null;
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
  /** The tool has the served database, so it can draw water and burns and plan routes. */
  mirrored: boolean;
  flooded_area: number;
  burned_area: number;
  wetness: number;
  has_rivers: boolean;
}

const [WATCHED_MILLISECONDS, UNWATCHED_MILLISECONDS] = [125, 1000];
const RETRY_MILLISECONDS = 2000;

export class RunLink {
  /** Null while it is not attached. */
  readonly state = new Signal<RunState | null>(null);
  readonly hazards = new Signal<Hazards | null>(null);
  /** Why the state or the events cannot be had, or "". */
  readonly trouble = new Signal("");
  private watched = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** All that the events depend on, when they were last asked for. */
  private caughtUp = "";

  private readonly poll = latest(
    async () => {
      clearTimeout(this.timer);
      if (!document.hidden) this.take(await get<RunState | null>("api/run/state"));
      const wait = this.watched ? WATCHED_MILLISECONDS : UNWATCHED_MILLISECONDS;
      if (this.state.value) this.timer = setTimeout(this.poll, wait);
    },
    (error) => {
      this.trouble.value = messageOf(error);
      this.caughtUp = "later";
      if (this.state.value) this.timer = setTimeout(this.poll, RETRY_MILLISECONDS);
    },
  );

  private readonly catchUp = latest(
    async () => {
      const hazards = this.state.value && (await get<Hazards>("api/run/events"));
      this.hazards.value = this.state.value && hazards;
      this.trouble.value = "";
      ++this.compiled.events.value;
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
    await post(`api/run/${action}`, body);
    this.poll();
  }

  private take(state: RunState | null): void {
    const before = this.state.value;
    if (!state && !before) return;
    if (state?.attachment !== before?.attachment) this.hazards.value = null;
    this.state.value = state;
    const own = this.compiled.terrain.value?.content_hash;
    const key = state ? String([state.attachment, state.loader_starts, state.generation, own]) : "";
    // Only a server that runs can list its events.
    if (state && state.loader !== "running") this.caughtUp = "later";
    else if (key !== this.caughtUp) {
      this.caughtUp = key;
      this.catchUp();
    }
  }
}
