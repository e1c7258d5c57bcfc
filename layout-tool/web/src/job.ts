// Follows work that the server does in the background.

import { get, messageOf, post } from "./api";
import { button, el, fill, row } from "./dom";

export interface JobStatus<Result> {
  state: "running" | "done" | "failed" | "cancelled";
  stage?: string;
  done?: number;
  total?: number;
  notes?: string[];
  warnings?: string[];
  error?: string;
  result?: Result;
}

/** The path that starts a job, or the id of one that has been started. */
export type JobSource = string | number;

/** Gives a job's last status. A request that is refused counts as a failure. */
export async function runJob<Result>(
  source: JobSource,
  body: object = {},
  onRunning?: (status: JobStatus<Result>, id: number) => void,
): Promise<JobStatus<Result>> {
  try {
    const id =
      typeof source === "number" ? source : (await post<{ job: number }>(source, body)).job;
    for (let status: JobStatus<Result> = { state: "running" }; ; ) {
      onRunning?.(status, id);
      status = await get<JobStatus<Result>>("api/job", { id });
      if (status.state !== "running") return status;
    }
  } catch (error) {
    return { state: "failed", error: messageOf(error) };
  }
}

/** A progress bar with Cancel, and afterwards the job's error and warnings. */
export class JobView {
  readonly element = el("div", { className: "job" });
  /** That of the last run to end. */
  status: JobStatus<unknown> | undefined;
  /** Whether Cancel was pressed in the last run. It may have come too late. */
  cancelPressed = false;
  private runs = 0;
  private running: number | undefined;

  /** Gives the result; undefined if the job failed, or was cancelled, abandoned or run again. */
  async run<Result>(source: JobSource, body: object = {}): Promise<Result | undefined> {
    const run = ++this.runs;
    const bar = el("progress");
    const stage = el("div", { className: "muted" });
    const press = (): void => {
      this.cancelPressed = cancel.disabled = true;
      stage.textContent = "Cancelling";
      this.cancel();
    };
    const cancel = button("Cancel", press, { disabled: true });
    this.cancelPressed = false;
    fill(this.element, row(bar, cancel), stage);
    const status = await runJob<Result>(source, body, ({ stage: name, done, total }, id) => {
      if (run !== this.runs || this.cancelPressed) return;
      [this.running, cancel.disabled] = [id, false];
      stage.textContent = name || "Starting";
      if (total) bar.value = (done ?? 0) / total;
      else bar.removeAttribute("value");
    });
    if (run !== this.runs) return undefined;
    [this.status, this.running] = [status, undefined];
    const warnings = status.state === "cancelled" ? [] : (status.warnings ?? []);
    fill(
      this.element,
      status.state === "cancelled" && el("p", { className: "muted" }, "Cancelled."),
      status.state === "failed" && el("p", { className: "error", role: "alert" }, status.error),
      ...warnings.map((text) => el("p", { className: "warning" }, text)),
    );
    return status.state === "done" ? status.result : undefined;
  }

  /** Takes away what the last run left. A run that is under way stays in sight. */
  clear(): void {
    if (!this.element.querySelector("progress")) fill(this.element);
  }

  /** Cancels the job, if one runs, and shows nothing of it. */
  abandon(): void {
    this.cancel();
    [this.status, this.running] = [undefined, undefined];
    ++this.runs;
    fill(this.element);
  }

  private cancel(): void {
    // If this fails, so does the next question about the job.
    if (this.running) post("api/cancel", { id: this.running }).catch(() => undefined);
  }
}
