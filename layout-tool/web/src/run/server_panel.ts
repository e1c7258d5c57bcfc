// Starting a server or attaching to one, and how it and its vehicles are doing.

import { messageOf } from "../api";
import type { App } from "../app";
import { button, type Child, el, facts, field, fill, row, section } from "../dom";
import { bytes, count } from "../format";
import type { RunLink, RunState, Vehicle } from "./run_link";

/** What is wrong with the server, if anything is. */
function failureOf({ loader, name, server }: RunState): string {
  const still = "Vehicles go on with the pages that are resident, and no event can be applied.";
  if (loader === "stalled") return `The server is stalled. ${still}`;
  if (loader === "replaced") {
    return `“${name}” now serves another database. Vehicles keep the old one, with no loader.`;
  }
  if (loader === "dead")
    return `The server has gone${server?.end ? `: ${server.end}` : ""}. ${still}`;
  return "";
}

/** Leaves the element alone if it reads the same, so that a click or a selection in it lasts. */
function refill(parent: HTMLElement, ...children: Child[]): void {
  const next = el("div", {}, ...children);
  if (next.textContent !== parent.textContent) parent.replaceChildren(...next.childNodes);
}

export class ServerPanel {
  readonly element: HTMLElement;
  /** The cursor that the map keeps in its middle. */
  followed: number | undefined;

  private readonly name = el("input", { value: "site", spellcheck: false });
  private readonly memory = el("input", {
    value: "256M",
    title: "With less than the database needs, pages are loaded ahead of the vehicles",
  });
  private readonly start = button("Start a server", () => this.act("serve"), {
    className: "primary",
  });
  private readonly form = el(
    "fieldset",
    {},
    section(
      "Server",
      el("p", { className: "muted" }, "Serve this layout's database, or watch a running server."),
      field("Name", this.name),
      field("Memory", this.memory),
      row(
        this.start,
        button("Attach", () => this.act("attach")),
      ),
    ),
  );
  private readonly heading = el("div", { className: "row" });
  private readonly notices = el("div", { role: "alert" });
  private readonly figures = el("div");
  private readonly vehicles = el("div", { className: "scroll", ariaLabel: "Vehicles" });
  private readonly status = section(
    "Server",
    this.heading,
    this.notices,
    this.figures,
    this.vehicles,
  );
  private readonly refusal = el("p", { className: "error", role: "alert" });
  private readonly refusalBox = el("section", { hidden: true }, this.refusal);
  private startsAtAttachment = { attachment: 0, starts: 0 };

  constructor(
    private readonly app: App,
    private readonly link: RunLink,
  ) {
    this.element = el("div", {}, this.form, this.status, this.refusalBox);
    app.session.watch(({ compiled }) => (this.start.disabled = compiled === null));
    link.state.watch(() => this.show());
    link.trouble.watch(() => this.show());
  }

  private async act(action: "serve" | "attach" | "leave"): Promise<void> {
    this.form.disabled = this.refusalBox.hidden = true;
    try {
      await this.link.change(action, { name: this.name.value.trim(), memory: this.memory.value });
    } catch (error) {
      fill(this.refusal, messageOf(error));
      this.refusalBox.hidden = false;
    }
    this.form.disabled = false;
  }

  private show(): void {
    const state = this.link.state.value;
    this.form.hidden = state !== null;
    this.status.hidden = state === null;
    if (!state) return;
    this.name.value = state.name;
    const own = state.server !== null;
    const again =
      state.loader === "replaced" ? "attach" : own && state.loader === "dead" && "serve";
    refill(
      this.heading,
      el("i", { className: `lamp ${state.loader}` }),
      el("span", { className: "grow name" }, el("b", {}, state.name), ` ${state.loader}`),
      again && button(again === "serve" ? "Start again" : "Attach again", () => this.act(again)),
      button(own ? "Stop" : "Detach", () => this.act("leave")),
    );
    const errors = [failureOf(state) || this.link.trouble.value];
    if (state.pages_bad > 0) errors.push(`${count(state.pages_bad, "page")} cannot be read.`);
    refill(
      this.notices,
      ...errors.map((text) => text && el("p", { className: "error" }, text)),
      ...this.warnings(state).map((text) => el("p", { className: "warning" }, text)),
    );

    const late = state.vehicles.reduce((sum, vehicle) => sum + vehicle.late, 0);
    const queries = state.vehicles.reduce((sum, vehicle) => sum + vehicle.queries, 0);
    const waiting = state.all_resident ? "all" : `${count(state.pages_waiting)} waiting`;
    const answers = `${count(late)} of ${count(queries)}`;
    refill(
      this.figures,
      facts([
        ["Resident", `${count(state.pages_resident, "page")} (${waiting}), ${bytes(state.memory)}`],
        ["Late answers", el("span", { className: late > 0 ? "late" : "" }, answers)],
      ]),
    );
    const heads = ["Vehicle", "Process", "Speed", "Late"].map((text) => el("th", {}, text));
    const rows = state.vehicles.map((vehicle) => this.vehicleRow(vehicle));
    if (rows.length === 0) fill(this.vehicles);
    else refill(this.vehicles, el("table", { className: "list" }, el("tr", {}, ...heads), ...rows));
  }

  private warnings({ attachment, loader_starts: starts, content_hash: hash }: RunState): string[] {
    if (attachment !== this.startsAtAttachment.attachment) {
      this.startsAtAttachment = { attachment, starts };
    }
    const warnings: string[] = [];
    const restarts = starts - this.startsAtAttachment.starts;
    if (restarts > 0) warnings.push(`The server has restarted ${count(restarts, "time")}.`);
    if (hash !== this.app.session.value.compiled?.content_hash) {
      warnings.push(
        this.link.hazards.value?.mirrored
          ? "The server has an earlier compile. Stop it and start it again for the new one."
          : "The server has another database than this layout's. The map may not match, and " +
              "water, burns and routes cannot be shown.",
      );
    }
    return warnings;
  }

  private vehicleRow({ index, pid, vx, vy, late }: Vehicle): HTMLElement {
    const followed = index === this.followed;
    return el(
      "tr",
      {
        className: followed ? "vehicle followed" : "vehicle",
        title: followed ? "Click to let go" : "Click to follow it on the map",
        onpointerdown: () => (this.followed = followed ? undefined : index),
      },
      el("td", {}, followed ? `${index} (followed)` : index),
      el("td", {}, pid),
      el("td", {}, `${Math.hypot(vx, vy).toFixed(1)} m/s`),
      el("td", { className: late > 0 ? "late" : "" }, count(late)),
    );
  }
}
