// Generate: the options of `underfoot generate`, and its erosion as it runs.

import { getBytes, messageOf, post } from "../api";
import type { App, Mode } from "../app";
import { button, el, fill, row, section, withUnit } from "../dom";
import { count } from "../format";
import { JobView } from "../job";
import { latest } from "../latest";
import { onTyped, parseNumber } from "../typing";
import { LandscapeView } from "./landscape_view";
import { remembered } from "./remembered";
import { ORBIT_HINT } from "./viewport";

interface Progress {
  run: number;
  size: number;
  fallen: number;
  drops: number;
  finished: boolean;
}

/** So that a small landscape too can be watched. */
const LEAST_STEP_MILLISECONDS = 90;

/** Each option's key, label, unit, and default as the empty field shows it. */
const OPTIONS = {
  Ground: [
    ["seed", "Seed", "", "1"],
    ["size", "Size", "m", "4096"],
    ["spacing", "Spacing", "m", "4"],
    ["mountains", "Mountains", "0 to 10", "0.85"],
    ["relief", "Relief", "m", "by mountains"],
    ["smoothing", "Smoothing", "cells", "16"],
  ],
  Erosion: [
    ["erode", "Rain", "drops", "one a post"],
    ["erodibility", "Erodibility", "0 to 1", "0.5"],
    ["uplift", "Uplift", "m", "0"],
    ["climate", "Climate", "-1 to 1", "0"],
  ],
  "Shares of the area": [
    ["water", "Lakes", "0 to 0.95", "0.2"],
    ["rivers", "Rivers", "0 to 0.5", "0.02"],
    ["forest", "Forest", "0 to 1", "0.3"],
  ],
};

export class GenerateMode implements Mode {
  readonly id = "generate";
  readonly title = "Generate";
  readonly panel: HTMLElement;

  private readonly inputs = new Map<string, HTMLInputElement>();
  private readonly options = remembered<Record<string, number | undefined>>("generator", {});
  private readonly problem = el("p", { className: "error", role: "alert", hidden: true });
  private readonly bar = el("progress", { value: 0 });
  private readonly status = el("p", { className: "muted", role: "status" });
  private readonly pause = button("Pause", () => this.setPaused(!this.paused));
  private readonly save = button("Save and open", () => this.saveAndOpen(), {
    className: "primary",
  });
  private readonly job = new JobView();
  private view: LandscapeView | undefined;
  /** Unset until the landscape of the present options has been begun. */
  private progress: Progress | undefined;
  private edits = 0;
  private paused = false;

  private readonly advance = latest(
    () => this.step(),
    (error) => this.showProblem(messageOf(error)),
  );

  constructor(private readonly app: App) {
    const groups = Object.entries(OPTIONS).map(([title, options]) =>
      section(title, ...options.map((option) => this.optionField(option))),
    );
    const another = button("Another seed", () => {
      this.setOption("seed", 1 + Math.floor(Math.random() * 99999));
    });
    const run = section(
      "Landscape",
      row(this.bar, this.pause),
      this.status,
      this.problem,
      row(
        this.save,
        another,
        button("Replay", () => this.restart()),
      ),
      this.job.element,
    );
    this.panel = el("div", { className: "generate" }, run, ...groups);
    app.generate = () => app.show(this.id);
  }

  enter(): void {
    try {
      this.view ??= new LandscapeView();
      this.app.stage.append(this.view.element);
      this.app.hint(ORBIT_HINT);
    } catch (error) {
      this.app.report(error);
    }
    this.setPaused(this.paused);
  }

  leave(): void {
    this.view?.element.remove();
  }

  private optionField([key, label, unit, placeholder]: string[]): HTMLElement {
    const input = el("input", { className: "number", placeholder });
    const show = (): string => (input.value = String(this.options.value[key] ?? ""));
    const take = (): void =>
      this.setOption(key, input.value.trim() === "" ? undefined : parseNumber(input.value, unit));
    onTyped(input, take, show);
    this.options.watch(show);
    this.inputs.set(key, input);
    return withUnit(label, input, unit);
  }

  private setOption(key: string, value: number | undefined): void {
    this.options.value = { ...this.options.value, [key]: value };
    this.restart();
  }

  private restart(): void {
    ++this.edits;
    this.progress = undefined;
    this.setPaused(false);
  }

  private setPaused(paused: boolean): void {
    this.paused = paused;
    if (paused) this.view?.rest();
    this.showProgress();
    this.advance();
  }

  private async step(): Promise<void> {
    if (this.paused || this.progress?.finished || this.app.modeId !== this.id) return;
    const { edits } = this;
    const pace = new Promise((resolve) => setTimeout(resolve, LEAST_STEP_MILLISECONDS));
    const progress = await (this.progress
      ? post<Progress>("api/generator/step", { run: this.progress.run })
      : post<Progress>("api/generator/begin", this.options.value));
    const frame = await getBytes("api/generator/frame", { run: progress.run });
    if (edits !== this.edits) return;
    this.progress = progress;
    this.view?.show(frame, progress.size, progress.finished || this.paused);
    this.showProgress();
    await pace;
    this.advance();
  }

  private showProgress(): void {
    const { fallen = 0, drops = 0, finished = false } = this.progress ?? {};
    this.problem.hidden = true;
    for (const input of this.inputs.values()) input.ariaInvalid = null;
    this.bar.value = finished ? 1 : fallen / Math.max(drops, 1);
    this.pause.textContent = this.paused ? "Resume" : "Pause";
    this.pause.disabled = finished;
    this.save.disabled = !finished;
    let text = `${count(fallen)} of ${count(drops, "drop")} have fallen`;
    if (fallen === drops) text = "Filling lakes and rivers";
    if (finished) text = `Finished, after ${count(drops, "drop")}`;
    fill(this.status, this.progress ? text : "Raising peaks");
  }

  /** Names the options in a message as the panel does, and marks their fields. */
  private showProblem(message: string): void {
    const named = message.replaceAll(/(?:--|the request: )(\w+)/g, (word, key) => {
      const input = this.inputs.get(key);
      if (input) input.ariaInvalid = "true";
      const options = Object.values(OPTIONS).flat();
      return options.find(([each]) => each === key)?.[1] ?? word;
    });
    fill(this.problem, named);
    this.problem.hidden = false;
    fill(this.status, "Stopped");
  }

  private async saveAndOpen(): Promise<void> {
    this.save.disabled = true;
    const run = this.progress?.run;
    const saved = await this.job.run<{ layout: string }>("api/generator/save", { run });
    this.showProgress();
    if (!saved) return;
    fill(this.status, `Saved as ${saved.layout}`);
    await this.app.openLayout(saved.layout).catch((error) => this.app.report(error));
  }
}
