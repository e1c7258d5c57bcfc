// The zones as a table under the map. Only the rows in sight exist.

import type { App } from "../app";
import { button, el, fill, swatch } from "../dom";
import { count } from "../format";
import { commitTyping } from "../typing";
import type { Zone } from "./document";
import type { Editor } from "./editor";
import { Form } from "./form";
import { wordsOf } from "./problems";
import type { Sources } from "./sources";
import type { ZoneCommands } from "./zone_commands";
import { colourOf } from "./zone_drawing";
import { SIDES, ZoneFields } from "./zone_fields";

const ROW_PIXELS = 26;
const ROWS_IN_SIGHT = 4;
const SPARE_ROWS = 4;

type SortKey = (zone: Zone) => number | string;

interface Row {
  element: HTMLElement;
  swatch: HTMLElement;
  form: Form;
  zone: Zone;
}

export class ZoneTable {
  readonly element = el("div", { className: "zones", role: "table", ariaLabel: "Zones" });
  private readonly title = button("", () => this.toggle(), { className: "quiet", title: "T" });
  private readonly filter = el("input", { type: "search", placeholder: "Filter by name" });
  private readonly head = el("div", { className: "line", role: "row" });
  private readonly sheet = el("div", { className: "sheet" });
  private readonly scroller = el("div", { className: "scroller" }, this.sheet);
  private readonly rows = new Map<number, Row>();
  private listed: readonly Zone[] = [];
  private sorting: { key: SortKey; sign: number } | undefined;
  private anchor = 0;

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
    private readonly sources: Sources,
    private readonly commands: ZoneCommands,
  ) {
    const columns: [string, SortKey][] = [
      ["Name", ({ name }) => name ?? ""],
      ["Spacing (m)", ({ spacing }) => spacing],
      ...SIDES.map((side, k): [string, SortKey] => [side, ({ bounds }) => bounds[k]]),
      ["Posts", (zone) => sources.lattice?.posts(zone) ?? 0],
    ];
    const headings = columns.map(([label, key]) => {
      const heading = button(label, () => this.sort(key, heading), { role: "columnheader" });
      return heading;
    });
    fill(this.head, el("span"), ...headings);
    const bar = el("div", { className: "row bar" }, this.title, this.filter);
    fill(this.element, bar, this.head, this.scroller);
    this.scroller.style.height = `${ROWS_IN_SIGHT * ROW_PIXELS}px`;
    this.scroller.onscroll = () => this.draw();
    // No zone that the filter hides is ever selected, so that Delete takes only what is in sight.
    this.filter.oninput = () => {
      const selected = editor.selectedZones;
      if (selected.length > 0) editor.selectZones(selected.filter((zone) => this.passes(zone)));
      this.list();
    };
    editor.layout.watch(() => this.list());
    editor.selection.watch(() => {
      if (!editor.selectedZones.every((zone) => this.passes(zone))) this.list();
      this.reveal();
    });
    for (const signal of [editor.problems, sources.scene]) signal.watch(() => this.draw());
  }

  /** Of those that the filter lets through. */
  selectAll(): void {
    this.editor.selectZones(this.listed);
  }

  toggle(): void {
    this.head.hidden = this.filter.hidden = this.scroller.hidden = !this.scroller.hidden;
    this.list();
  }

  /** Call it when the table is shown again, which puts it back at its top. */
  draw(): void {
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / ROW_PIXELS) - SPARE_ROWS);
    const zones = this.listed.slice(first, first + ROWS_IN_SIGHT + 2 * SPARE_ROWS);
    for (const [id, row] of this.rows) {
      if (zones.some((zone) => zone.id === id)) continue;
      this.rows.delete(id);
      row.element.remove();
    }
    zones.forEach((zone, k) => {
      const row = this.rows.get(zone.id) ?? this.addRow(zone, this.sheet.children[k]);
      const problem = this.editor.problems.value.find(
        ({ list, id }) => list === "zone" && id === zone.id,
      );
      row.zone = zone;
      row.form.update();
      row.swatch.style.background = colourOf(zone.spacing, this.sources.lattice);
      row.element.style.top = `${(first + k) * ROW_PIXELS}px`;
      row.element.ariaSelected = String(this.editor.selection.value.zones.has(zone.id));
      row.element.title = problem ? wordsOf(problem) : "";
      row.element.dataset.problem = problem?.kind ?? "";
    });
  }

  private sort(key: SortKey, heading: HTMLElement): void {
    const sign = this.sorting?.key === key ? -this.sorting.sign : 1;
    this.sorting = { key, sign };
    for (const other of this.head.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    this.list();
  }

  private passes({ name = "" }: Zone): boolean {
    return name.toLowerCase().includes(this.filter.value.trim().toLowerCase());
  }

  private list(): void {
    if (!this.editor.selectedZones.every((zone) => this.passes(zone))) this.filter.value = "";
    const all = this.editor.layout.value.zone;
    const zones = all.filter((zone) => this.passes(zone));
    if (this.sorting) {
      const { key, sign } = this.sorting;
      const { compare } = new Intl.Collator(undefined, { numeric: true });
      zones.sort((a, b) => {
        const [first, second] = [key(a), key(b)];
        const byName = typeof first === "string";
        return sign * (byName ? compare(first, String(second)) : first - Number(second));
      });
    }
    this.listed = zones;
    const share = zones.length < all.length ? `${count(zones.length)} of ` : "";
    const arrow = this.scroller.hidden ? "▸" : "▾";
    this.title.textContent = `${arrow} ${share}${count(all.length, "zone")}`;
    this.sheet.style.height = `${zones.length * ROW_PIXELS}px`;
    this.draw();
  }

  private reveal(): void {
    const { zones } = this.editor.selection.value;
    const place = zones.size === 1 ? this.listed.findIndex(({ id }) => zones.has(id)) : -1;
    if (place >= 0) {
      const least = (place + 1 - ROWS_IN_SIGHT) * ROW_PIXELS;
      const top = Math.min(place * ROW_PIXELS, Math.max(least, this.scroller.scrollTop));
      this.scroller.scrollTop = top;
    }
    this.draw();
  }

  private addRow(zone: Zone, before: Element | undefined): Row {
    const form = new Form();
    const element = el("div", { className: "line", role: "row" });
    const row = { element, swatch: swatch(), form, zone };
    const fields = new ZoneFields(this.commands, () => [row.zone]);
    const show = (): void => this.app.zoomTo(row.zone.bounds, 250);
    const posts = (): string => {
      const { lattice } = this.sources;
      return lattice ? count(lattice.posts(row.zone)) : "";
    };
    fill(
      row.element,
      button(row.swatch, show, { title: "Show on the map", ariaLabel: "Show on the map" }),
      form.input("Name", fields.name),
      form.input("Spacing", fields.spacing),
      ...SIDES.map((side, k) => form.input(side, fields.side(k))),
      form.output(posts),
    );
    row.element.onmousedown = (event) => this.pick(row.zone, event);
    this.sheet.insertBefore(row.element, before ?? null);
    this.rows.set(zone.id, row);
    return row;
  }

  /** The first click selects a row, and the next edits a cell. */
  private pick(zone: Zone, event: MouseEvent): void {
    const zones = new Set(this.editor.selection.value.zones);
    const adds = event.ctrlKey || event.metaKey;
    if (zones.size === 1 && zones.has(zone.id) && !adds) return;
    event.preventDefault();
    commitTyping();
    const place = this.listed.findIndex(({ id }) => id === zone.id);
    if (event.shiftKey) {
      const [from, to] = [Math.min(place, this.anchor), Math.max(place, this.anchor)];
      return this.editor.selectZones(this.listed.slice(from, to + 1));
    }
    this.anchor = place;
    if (!adds) zones.clear();
    if (!zones.delete(zone.id)) zones.add(zone.id);
    this.editor.selection.value = { zones };
  }
}
