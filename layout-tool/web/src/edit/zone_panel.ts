// The side panel's section on the selected zones.

import type { App } from "../app";
import { button, el, field, fill, row, section } from "../dom";
import { count, metres } from "../format";
import { nameOfZone } from "./document";
import type { Editor } from "./editor";
import { Form } from "./form";
import { problemView } from "./problems";
import type { Sources } from "./sources";
import type { ZoneCommands } from "./zone_commands";
import { SIDES, ZoneFields } from "./zone_fields";

const MOST_PROBLEMS = 4;

export class ZonePanel {
  readonly element: HTMLElement;
  private readonly body = el("div", { className: "stack" });
  private readonly problems = el("div");
  private form = new Form();
  private name: HTMLInputElement | undefined;
  private shown = "";

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
    private readonly sources: Sources,
    private readonly commands: ZoneCommands,
  ) {
    this.element = section("Zone", this.body, this.problems);
    for (const signal of [editor.layout, editor.selection, editor.problems, sources.scene]) {
      signal.watch(() => this.update());
    }
  }

  rename(): void {
    this.name?.focus();
    this.name?.select();
  }

  private update(): void {
    const zones = this.editor.selectedZones;
    const shown = `${zones.length} ${zones[0]?.id}`;
    if (shown !== this.shown) this.build(zones.length);
    this.shown = shown;
    this.form.update();
    this.showProblems();
  }

  private build(selected: number): void {
    const form = (this.form = new Form());
    this.name = undefined;
    if (selected === 0) {
      const advice = "Draw a zone where the terrain needs a spacing of its own, or click one.";
      return fill(this.body, el("p", { className: "muted" }, advice));
    }
    const fields = new ZoneFields(this.commands, () => this.editor.selectedZones);
    const several = selected > 1 ? "several" : "";
    this.name = form.input("Name", fields.name, several);
    const sides = [0, 2, 1, 3].map((side) => form.text(SIDES[side], fields.side(side)));
    fill(
      this.body,
      field("Name", this.name),
      field(
        "Spacing (m)",
        form.input("Spacing", fields.spacing, several),
        button("Finer", () => this.commands.stepSpacing(-1), { title: "Halve the spacing ([)" }),
        button("Coarser", () => this.commands.stepSpacing(1), { title: "Double the spacing (])" }),
      ),
      selected === 1 && el("div", { className: "pairs" }, ...sides),
      el(
        "p",
        { className: "muted" },
        form.output(() => this.summary()),
      ),
      row(
        selected === 1 && button("Halve", () => this.commands.halve(this.editor.selectedZones[0])),
        button("Duplicate", () => this.commands.duplicate(), { title: "Ctrl+D" }),
        button("Delete", () => this.commands.remove(), { title: "Delete" }),
      ),
    );
    this.element.scrollIntoView({ block: "nearest" });
  }

  private summary(): string {
    const zones = this.editor.selectedZones;
    const { lattice } = this.sources;
    if (!lattice || zones.length === 0) return "";
    const posts = count(
      zones.reduce((sum, zone) => sum + lattice.posts(zone), 0),
      "post",
    );
    if (zones.length > 1) return `${count(zones.length, "zone")}, ${posts}`;
    const [{ bounds, spacing }] = zones;
    const effective = lattice.effective(spacing);
    const size = `${metres(bounds[2] - bounds[0])} × ${metres(bounds[3] - bounds[1])}`;
    const exact = Math.abs(effective / spacing - 1) < 1e-6;
    return `${size}, ${posts}${exact ? "" : `, rounded down to ${metres(effective)}`}`;
  }

  /** Those of the selected zones, or else of all. */
  private showProblems(): void {
    const { zones } = this.editor.selection.value;
    const problems = this.editor.problems.value.filter(
      ({ list, id = -1 }) => list === "zone" && (zones.size === 0 || zones.has(id)),
    );
    const views = problems.slice(0, MOST_PROBLEMS).map((problem) => {
      const view = problemView(problem);
      const zone = this.editor.layout.value.zone.find(({ id }) => id === problem.id);
      const show = (): void => {
        if (!zone) return;
        this.editor.selectZones([zone]);
        this.app.zoomTo(zone.bounds, 250);
      };
      if (zone && zones.size !== 1) {
        view.prepend(button(nameOfZone(zone), show, { className: "link" }), ": ");
      }
      return view;
    });
    const more = problems.length - views.length;
    fill(this.problems, ...views, more > 0 && el("p", { className: "muted" }, `And ${more} more.`));
  }
}
