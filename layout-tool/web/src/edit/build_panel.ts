// The side panel's section on the database: its estimate, compiling it and verifying it.

import type { App } from "../app";
import { button, el, fill, row, section } from "../dom";
import { bytes, count, metres } from "../format";
import { type JobSource, JobView } from "../job";
import { Signal } from "../signal";
import type { Editor } from "./editor";
import { type Point, contains } from "./geometry";
import type { Mark } from "./overlays";
import { type Problem, problemView } from "./problems";
import { type Forecast, type Sources, problemsOf } from "./sources";

interface Check {
  failed: number;
  problems: string[];
}

/** The parts of what `underfoot verify --json` prints that the panel shows. */
interface Verification {
  ok: boolean;
  against: {
    tolerance: number;
    samples: number;
    over_tolerance: number;
    max: number;
    rms: number;
    worst: { x: number; y: number; error: number; over_tolerance: boolean; zone: number }[];
    zones: { name: string }[];
  };
}

function sizeOf({ posts, zones, bytes: size }: Forecast, about = ""): string {
  return `${count(posts, "post")} in ${count(zones, "zone")}, ${about}${bytes(size)}`;
}

export class BuildPanel {
  readonly element: HTMLElement;
  readonly marks = new Signal<readonly Mark[]>([]);
  private readonly job = new JobView();
  private readonly outcome = el("div", { className: "outcome" });
  /** A compile or a verification is under way. They share one progress bar. */
  private readonly busy = new Signal(false);

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
    sources: Sources,
  ) {
    const report = (error: unknown): void => app.report(error);
    const estimate = el("p", { className: "estimate" });
    const database = el("span", { className: "grow muted database" });
    const compile = button("Compile", () => this.compile().catch(report), {
      className: "primary",
      title: "Ctrl+Enter",
    });
    const check = (): unknown => this.alone(() => this.verify("api/verify")).catch(report);
    const verify = button("Verify", check, {
      title: "Check the database, and measure it against the sources",
    });
    const controls = row(compile, verify, database);
    this.element = section("Database", estimate, controls, this.job.element, this.outcome);
    this.element.className = "build";

    sources.estimate.watch(({ forecast, current }) => {
      const missing = current ? "No estimate" : "No estimate yet";
      estimate.textContent = forecast ? sizeOf(forecast, "about ") : missing;
      estimate.ariaBusy = String(!current);
    });
    const enable = (): void => {
      compile.disabled = this.busy.value;
      verify.disabled = compile.disabled || !editor.state.value.compiled;
    };
    for (const signal of [this.busy, editor.state]) signal.watch(enable);
    editor.state.watch(({ compiled }) => {
      const name = compiled?.file.split("/").at(-1);
      database.textContent = compiled ? `${name}${compiled.stale ? ", from before" : ""}` : "";
      database.title = compiled ? `${compiled.file}, content ${compiled.content_hash}` : "";
    });
    // What the panel last said holds only for the layout, the files and the database as they were.
    for (const signal of [editor.layout, editor.sent]) signal.watch(() => this.clear());
    let basis = "";
    editor.state.watch(({ inputs, change_on_disk, compiled }) => {
      const now = JSON.stringify([inputs, change_on_disk, compiled?.content_hash]);
      if (now !== basis) this.clear();
      basis = now;
    });
    sources.scene.watch((scene) => {
      if (!scene) this.job.abandon();
    });
    editor.sent.watch(() => {
      const { compile: compiling, verify: verifying, scan } = editor.inherited;
      editor.inherited = { scan };
      if (compiling) this.alone(() => this.build(compiling)).catch(report);
      else if (verifying) this.alone(() => this.verify(verifying)).catch(report);
    });
  }

  /** Gives whether a database was made. */
  async compile(): Promise<boolean> {
    return (await this.alone(() => this.build("api/compile"))) ?? false;
  }

  private async alone<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    if (this.busy.value) return undefined;
    this.busy.value = true;
    return work().finally(() => (this.busy.value = false));
  }

  private async build(source: JobSource): Promise<boolean> {
    const revision = await this.editor.inStep(async (current) => current);
    const sent = this.editor.sent.value;
    const old = this.editor.state.value.compiled?.file.split("/").at(-1);
    this.clear();
    const result = await this.job.run<Forecast & { tolerance: number }>(source, { revision });
    const { status, cancelPressed } = this.job;
    await this.editor.refresh();
    if (!status) return false;
    this.job.clear();
    const problems = problemsOf(status, sent);
    const failure = problems.find(({ kind }) => kind === "error");
    // A failure that belongs to no source or zone is shown once, here.
    this.editor.setProblems(
      "build",
      problems.filter((each) => each !== failure || each.list),
    );
    const made =
      result && `Compiled ${sizeOf(result)}. Its tolerance is ${metres(result.tolerance)}.`;
    const late = `It was too late to cancel${old ? `, so ${old} has been replaced` : ""}.`;
    fill(
      this.outcome,
      made && el("p", { className: "good" }, made),
      result && cancelPressed && problemView({ kind: "warning", text: late }),
      failure && problemView({ ...failure, text: `Failed: ${failure.text}` }),
      !result && !failure && el("p", { className: "muted" }, "Cancelled."),
      !result && old && el("p", { className: "muted" }, `${old} is as it was.`),
    );
    return result !== undefined;
  }

  private clear(): void {
    fill(this.outcome);
    this.job.clear();
    if (this.marks.value.length > 0) this.marks.value = [];
    this.editor.setProblems("build", []);
  }

  private async verify(source: JobSource): Promise<void> {
    // The server judges the layout that it has. A change on disk must not wipe the verdict later.
    await this.editor.inStep(async () => undefined);
    await this.editor.refresh();
    this.clear();
    const result = await this.job.run<Verification>(source);
    // The sources' own warnings are at the sources already.
    const problems = problemsOf(this.job.status, this.editor.sent.value);
    if (this.job.status?.state !== "cancelled") this.job.clear();
    const unplaced = problems.filter(({ kind, list }) => kind === "error" || !list);
    fill(this.outcome, ...unplaced.map(problemView));
    if (!result) return;
    const { ok: passed, against } = result;
    const { tolerance, max, rms, samples } = against;
    const worst = against.worst
      .filter(({ over_tolerance }) => over_tolerance)
      .map(({ x, y, error, zone }) => ({ at: [x, y] as Point, error, zone }));
    const members = Object.entries({ ...result, ...against }) as [string, Partial<Check> | null][];
    const own = this.editor.layout.value.tolerance === undefined ? "its own tolerance of " : "";
    const limit = `${own}${metres(tolerance)}`;
    const errors = `errors reach ${metres(max)}, RMS ${metres(rms)}, against ${limit}`;
    const share = `${count(against.over_tolerance)} of ${count(samples, "sample")}`;
    const over = worst.length > 0 ? `; ${share} are too far off` : "";
    const verdict = `${passed ? "Verified" : "Not verified"}: ${errors}${over}.`;
    const outdated = "It may be older than the layout or its files: compile again.";
    const places = worst.map(({ at, error, zone }) => {
      const show = (): void => this.app.map.getView().animate({ center: at, duration: 250 });
      const title = `In ${against.zones[zone]?.name}`;
      return button(metres(error), show, { className: "link", title });
    });
    fill(
      this.outcome,
      el("p", { className: passed ? "good" : "error" }, verdict),
      ...this.outcome.children,
      !passed &&
        this.editor.state.value.compiled?.stale &&
        el("p", { className: "muted" }, outdated),
      places.length > 0 && el("p", { className: "chips" }, "Worst:", ...places),
      ...members.map(([name, check]) => {
        if (!check?.failed) return false;
        const text = `${name}: ${count(check.failed)} failed. ${check.problems?.[0]}`;
        return problemView({ kind: "error", text });
      }),
    );
    this.marks.value = worst.map(({ at, error }) => ({
      at,
      colour: "#b3261e",
      label: metres(error),
    }));
    // If the sources have changed since the compile, no zone is to blame.
    if (!this.editor.state.value.compiled?.stale) {
      this.editor.setProblems("build", this.blame(worst, tolerance));
    }
  }

  /** The layout's zones that are too coarse. */
  private blame(worst: { at: Point; error: number }[], tolerance: number): Problem[] {
    const problems = new Map<number, Problem>();
    for (const { at, error } of worst) {
      const zones = this.editor.layout.value.zone.filter(({ bounds }) => contains(bounds, at));
      const [zone] = zones.sort((a, b) => a.spacing - b.spacing);
      if (!zone || problems.has(zone.id)) continue;
      const text = `It is off by ${metres(error)}, against ${metres(tolerance)}; make it finer`;
      problems.set(zone.id, { kind: "error", text, list: "zone", id: zone.id });
    }
    return [...problems.values()];
  }
}
