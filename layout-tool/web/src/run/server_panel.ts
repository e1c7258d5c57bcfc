// Starting a server or attaching to one, and how it and its vehicles are doing.

import type { App } from "../app";
import { ask, button, checkbox, type Child, el, facts, field, fill, row, section } from "../dom";
import { bytes, count } from "../format";
import { Notice } from "../inspect/notice";
import { remembered } from "../inspect/remembered";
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

  private readonly choice = remembered("server", { name: "site", memory: "256M", soil: false });
  private readonly name = el("input", {
    value: this.choice.value.name,
    oninput: () => this.choose({ name: this.name.value.trim() }),
    spellcheck: false,
  });
  private readonly memory = el("input", {
    value: this.choice.value.memory,
    oninput: () => this.choose({ memory: this.memory.value.trim() }),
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
      checkbox("Soft soil, in which vehicles leave ruts", this.choice.value.soil, (soil) =>
        this.choose({ soil }),
      ),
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
  private readonly refusal = new Notice({ memory: "Memory", name: "Name" });
  private startsAtAttachment = { attachment: 0, starts: 0 };

  constructor(
    private readonly app: App,
    private readonly link: RunLink,
  ) {
    this.element = el("div", {}, this.form, this.status, this.refusal.element);
    this.refusal.element.classList.add("refusal");
    app.session.watch(({ compiled }) => (this.start.disabled = compiled === null));
    for (const signal of [link.state, link.trouble, link.hazards]) signal.watch(() => this.show());
    for (const signal of [link.phase, this.choice, app.session]) {
      signal.watch(() => this.refusal.clear());
    }
  }

  private choose(part: Partial<typeof this.choice.value>): void {
    this.choice.value = { ...this.choice.value, ...part };
  }

  private async act(action: "serve" | "attach" | "start-again" | "leave"): Promise<void> {
    const name = this.link.state.value?.name ?? this.choice.value.name;
    this.form.disabled = true;
    await this.refusal.attempt(this.link.change(action, { ...this.choice.value, name }));
    this.form.disabled = false;
  }

  /** Asks first if there is an exercise to lose. */
  private async stop(): Promise<void> {
    const { name, vehicles = [], soil } = this.link.state.value ?? {};
    const events = this.link.hazards.value?.standing;
    const effects = [
      events && `${count(events, "event")} will be lost.`,
      soil?.tiles && "The ruts will be lost.",
      vehicles.length > 0 && `${count(vehicles.length, "vehicle")} will have no server.`,
    ].filter(Boolean);
    const answers = ["Stop the server", "Cancel"];
    const question = (): Promise<unknown> => ask(`Stop “${name}”?`, effects.join(" "), answers);
    if (effects.length === 0 || (await question()) === answers[0]) await this.act("leave");
  }

  private show(): void {
    const state = this.link.state.value;
    this.form.hidden = state !== null;
    this.status.hidden = state === null;
    if (!state) return;
    // Once another has taken the place of the tool's own server, that one is only watched.
    const own = state.server?.running || state.loader === "dead" ? state.server : null;
    refill(
      this.heading,
      el("i", { className: `lamp ${state.loader}` }),
      el("span", { className: "grow name" }, el("b", {}, state.name), ` ${state.loader}`),
      state.loader === "replaced" && button("Attach again", () => this.act("attach")),
      own?.running === false && button("Start again", () => this.act("start-again")),
      own ? button("Stop", () => this.stop()) : button("Detach", () => this.act("leave")),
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
        ["Resident", `${count(state.pages_resident, "page")} (${waiting})`],
        ["Memory", `${bytes(state.memory)}${own ? ` of ${own.memory}` : ""}`],
        ["Late answers", el("span", { className: late > 0 ? "late" : "" }, answers)],
      ]),
    );
    const heads = ["Vehicle", "Process", "Speed", "Late"].map((text) => el("th", {}, text));
    const rows = state.vehicles.map((vehicle) => this.vehicleRow(vehicle));
    if (rows.length === 0) fill(this.vehicles);
    else refill(this.vehicles, el("table", { className: "list" }, el("tr", {}, ...heads), ...rows));
  }

  private warnings(state: RunState): string[] {
    const { attachment, loader_starts: starts, content_hash: hash } = state;
    if (attachment !== this.startsAtAttachment.attachment) {
      this.startsAtAttachment = { attachment, starts };
    }
    const warnings: string[] = [];
    const restarts = starts - this.startsAtAttachment.starts;
    // The tool's own server restarts only when it is asked to, and loses nothing.
    if (restarts > 0 && !state.server?.running) {
      warnings.push(`The server has restarted ${count(restarts, "time")}.`);
    }
    const unseen = state.loader === "running" ? 0 : (this.link.hazards.value?.unseen ?? 0);
    if (unseen > 0) {
      warnings.push(`Vehicles feel ${count(unseen, "later event")}, which the map does not have.`);
    }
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
