// The layout being edited: its history, what is selected, and keeping the server in step.

import { get, post } from "../api";
import type { App, SessionState } from "../app";
import { Signal } from "../signal";
import { Turns } from "../turns";
import { EMPTY_LAYOUT, INPUT_LISTS, type InputList, type Layout, type Zone } from "./document";
import { type Located, type Problem, locate } from "./problems";

export interface ServerState extends SessionState {
  folder: string;
  revision: number;
  has_file?: boolean;
  saved?: boolean;
  /** Empty until another program writes the layout, and different each time that it does. */
  change_on_disk?: string;
  /** Why the layout is not valid. */
  error?: string;
  /** Which layout was opened for a source, and why. */
  notice?: string;
  /** Changes when a file that the layout names does. */
  inputs?: string;
}

interface Edited extends ServerState {
  lines?: Located["lines"];
  /** Of the sources. */
  kinds?: string[];
  document?: Layout;
  jobs?: Editor["inherited"];
}

export interface Selection {
  zones: ReadonlySet<number>;
  input?: { list: InputList; id: number };
  advice?: number;
}

export const NOTHING: Selection = { zones: new Set() };

const ELSEWHERE = "The layout has been changed in another window; reload this page.";
const MOST_UNDOS = 500;
const SEND_DELAY_MILLISECONDS = 120;
/** Above that of any table in a file. */
const FIRST_NEW_ID = 10_000_000;

export class Editor {
  readonly layout = new Signal<Layout>(EMPTY_LAYOUT);
  readonly selection = new Signal<Selection>(NOTHING);
  readonly state = new Signal<ServerState>({ folder: "", file: null, revision: 0, compiled: null });
  /** What the server has. `opened` counts the layouts that have been opened. */
  readonly sent = new Signal<Located & { opened: number }>({
    layout: EMPTY_LAYOUT,
    folder: "",
    file: "",
    lines: {},
    opened: 0,
  });
  readonly problems = new Signal<readonly Problem[]>([]);
  /** Counts the changes that other programs have made to the files that the layout names. */
  readonly filesChanged = new Signal(0);
  /** The kind of each source, by id. */
  readonly kinds = new Map<number, string>();
  /** The ids of the sources whose place the tool chose or the user dragged, and nobody typed. */
  readonly placedByEye = new Set<number>();
  /** The ids of the jobs that were under way when the page was loaded. */
  inherited: { compile?: number; verify?: number; scan?: number } = {};

  private past: Layout[] = [];
  private future: Layout[] = [];
  private lastGroup: string | undefined;
  private lastId = FIRST_NEW_ID;
  private readonly turns = new Turns();
  private timer = 0;
  private readonly problemsByOrigin = new Map<string, Problem[]>();

  constructor(private readonly app: App) {
    this.state.watch(({ file, compiled, database_fault }) => {
      const next = { file, compiled, database_fault };
      if (JSON.stringify(next) !== JSON.stringify(app.session.value)) app.session.value = next;
    });
  }

  get unsaved(): boolean {
    return this.layout.value !== this.sent.value.layout || this.state.value.saved === false;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  get selectedZones(): Zone[] {
    const { zones } = this.selection.value;
    return zones.size === 0 ? [] : this.layout.value.zone.filter(({ id }) => zones.has(id));
  }

  newId(): number {
    return ++this.lastId;
  }

  selectZones(zones: readonly Zone[]): void {
    this.selection.value = { zones: new Set(zones.map(({ id }) => id)) };
  }

  /** Changes in a row that have one `group` are undone together. */
  change(layout: Layout, group?: string): void {
    if (group === undefined || group !== this.lastGroup) {
      this.past = [...this.past.slice(1 - MOST_UNDOS), this.layout.value];
    }
    this.future = [];
    this.show(layout, group);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  /** Takes the server's layout, after opening the file `name` if one is given. */
  open(name?: string): Promise<void> {
    return this.turns.take(async () => {
      const reply = await (name ? post<Edited>("api/open", { name }) : get<Edited>("api/layout"));
      const layout = reply.document ?? EMPTY_LAYOUT;
      for (const list of [...INPUT_LISTS, "zone"] as const) {
        for (const { id } of layout[list]) this.lastId = Math.max(this.lastId, id);
      }
      [this.past, this.future, this.lastGroup] = [[], [], undefined];
      this.problemsByOrigin.clear();
      this.kinds.clear();
      this.placedByEye.clear();
      this.inherited = name ? {} : (reply.jobs ?? {});
      this.selection.value = NOTHING;
      this.layout.value = layout;
      this.accept(layout, reply, this.sent.value.opened + 1);
    });
  }

  /** Runs `work` once the server has every change. No other is sent meanwhile. */
  inStep<Result>(work: (revision: number) => Promise<Result>): Promise<Result> {
    return this.turns.take(async () => {
      const layout = this.layout.value;
      if (layout !== this.sent.value.layout) {
        const { revision } = this.state.value;
        const reply = await post<Edited>("api/edit", { revision, document: layout });
        this.accept(layout, reply, this.sent.value.opened);
      }
      return work(this.state.value.revision);
    });
  }

  /** Asks after the files and the database. */
  refresh(): Promise<void> {
    return this.turns.take(async () => {
      const state = await get<ServerState>("api/state");
      const old = this.state.value;
      const differs = (key: keyof ServerState): boolean =>
        JSON.stringify(state[key]) !== JSON.stringify(old[key]);
      // Another window's revision must not pass for this one's.
      if ((Object.keys(state) as (keyof ServerState)[]).some(differs)) {
        this.state.value = { ...state, revision: old.revision };
      }
      if (differs("revision")) return this.app.report(ELSEWHERE);
      if (differs("inputs")) this.filesChanged.value++;
    });
  }

  /** Replaces the problems that came from `origin`. */
  setProblems(origin: string, problems: Problem[]): void {
    this.problemsByOrigin.set(origin, problems);
    const all = [...this.problemsByOrigin.values()].flat();
    const keyed = all.map((each) => [`${each.list} ${each.id} ${each.text}`, each] as const);
    this.problems.value = [...new Map(keyed).values()];
  }

  private show(layout: Layout, group?: string): void {
    this.lastGroup = group;
    this.layout.value = layout;
    this.deselectMissing(layout);
    this.app.toasts.clear();
    clearTimeout(this.timer);
    const send = (): Promise<void> =>
      this.inStep(async () => undefined).catch((error) => this.app.report(error));
    this.timer = window.setTimeout(send, SEND_DELAY_MILLISECONDS);
  }

  private deselectMissing(layout: Layout): void {
    const { zones, input } = this.selection.value;
    const kept = this.selectedZones;
    if (kept.length < zones.size) this.selectZones(kept);
    if (input && !layout[input.list].some(({ id }) => id === input.id)) {
      this.selection.value = NOTHING;
    }
  }

  private travel(from: Layout[], to: Layout[]): void {
    const layout = from.pop();
    if (!layout) return;
    to.push(this.layout.value);
    this.show(layout);
  }

  private accept(layout: Layout, reply: Edited, opened: number): void {
    reply.kinds?.forEach((kind, k) => this.kinds.set(layout.source[k].id, kind));
    const { folder, file, lines = {}, error } = reply;
    const sent = { layout, folder, file: file ?? "", lines, opened };
    this.state.value = reply;
    this.setProblems("layout", error ? [locate(sent, "error", error)] : []);
    this.sent.value = sent;
  }
}
