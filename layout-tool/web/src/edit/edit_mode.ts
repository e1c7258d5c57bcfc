// Edit: draw zones, add sources, scan, save and compile.

import "./edit.css";

import DragPan from "ol/interaction/DragPan";

import type { App, Mode } from "../app";
import { button, checkbox, el, fill, row } from "../dom";
import { ToolBar } from "../tool_bar";
import { BaseMap } from "./base_map";
import { BuildPanel } from "./build_panel";
import { Editor, NOTHING } from "./editor";
import { OPENABLE, fileList } from "./file_list";
import { Filing } from "./filing";
import { selectedFootprint } from "./footprints";
import { type Point, around, cornersOf } from "./geometry";
import { Gestures, type ToolId } from "./gestures";
import { Overlays } from "./overlays";
import { ScanPanel } from "./scan_panel";
import { type Shortcut, listShortcuts, runShortcut } from "./shortcuts";
import { Sources } from "./sources";
import { SourcesPanel } from "./sources_panel";
import { ZoneCommands } from "./zone_commands";
import { ZonePanel } from "./zone_panel";
import { ZoneTable } from "./zone_table";

const HINTS: Record<ToolId, string> = {
  select: "Click to select, and again for what lies beneath. Drag the selection or its grips.",
  draw: "Drag out a rectangle. Hold Alt to draw without snapping.",
  split: "Click a zone to cut it, from the edge that the pointer is nearest.",
};
const ARROWS: Record<string, Point> = {
  arrowleft: [-1, 0],
  arrowright: [1, 0],
  arrowdown: [0, -1],
  arrowup: [0, 1],
};

export class EditMode implements Mode {
  readonly id = "edit";
  readonly title = "Edit";
  readonly panel = el("div", { className: "edit" });
  readonly tools = el("div", { className: "row" });

  private readonly editor: Editor;
  private readonly sources: Sources;
  private readonly commands: ZoneCommands;
  private readonly gestures: Gestures;
  private readonly overlays: Overlays;
  private readonly scan: ScanPanel;
  private readonly table: ZoneTable;
  private readonly zonePanel: ZonePanel;
  private readonly sourcesPanel: SourcesPanel;
  private readonly shortcuts = this.allShortcuts();
  private readonly switches = el("div");
  private readonly welcome = el("div", { className: "card welcome" });
  private readonly middlePan = new DragPan({
    condition: ({ originalEvent }) => (originalEvent as PointerEvent).buttons === 4,
  });
  private readonly toolBar = new ToolBar<ToolId>(
    [
      { id: "select", label: "Select", key: "v" },
      { id: "draw", label: "Draw zone", key: "d" },
      { id: "split", label: "Split", key: "s" },
    ],
    (tool) => this.take(tool),
  );

  constructor(private readonly app: App) {
    const editor = (this.editor = new Editor(app));
    const sources = (this.sources = new Sources(app, editor));
    const commands = (this.commands = new ZoneCommands(editor, sources));
    const filing = new Filing(app, editor);
    const build = new BuildPanel(app, editor, sources);
    const scan = (this.scan = new ScanPanel(app, editor, sources));
    const onDrawn = (): void => this.toolBar.choose("select");
    this.gestures = new Gestures(editor, sources, commands, scan.pending, onDrawn);
    const marks = [scan.marks, build.marks];
    this.overlays = new Overlays(editor, sources, this.gestures.preview, scan, marks);
    this.table = new ZoneTable(app, editor, sources, commands);
    this.zonePanel = new ZonePanel(app, editor, sources, commands);
    this.sourcesPanel = new SourcesPanel(app, editor, sources);
    const sections = [this.sourcesPanel.element, this.zonePanel.element, scan.element];
    fill(
      this.panel,
      ...filing.banners,
      el("div", { className: "sections" }, ...sections),
      build.element,
    );
    new BaseMap(app, editor, sources).switches.append(this.switches);
    this.buildTools();
    this.showProgress();

    app.openLayout = (name) => filing.open(name);
    app.compile = () => {
      app.show(this.id);
      return build.compile();
    };
    let opened = 0;
    editor.sent.watch((sent) => {
      if (sent.opened !== opened && app.modeId === this.id) this.arrange();
      opened = sent.opened;
    });
    editor.open().catch((error) => app.report(error));
  }

  enter(): void {
    const { map } = this.app;
    const { still, lively } = this.overlays;
    for (const layer of [this.scan.heat.layer, still, lively]) map.addLayer(layer);
    for (const interaction of [this.middlePan, this.gestures]) map.addInteraction(interaction);
    this.switches.hidden = false;
    this.scan.fadeMap(true);
    this.arrange();
  }

  leave(): void {
    const { map } = this.app;
    const { still, lively } = this.overlays;
    this.gestures.abandon();
    for (const layer of [this.scan.heat.layer, still, lively]) map.removeLayer(layer);
    for (const interaction of [this.middlePan, this.gestures]) map.removeInteraction(interaction);
    map.getViewport().style.cursor = "";
    this.switches.hidden = true;
    this.scan.fadeMap(false);
    this.welcome.remove();
  }

  key(event: KeyboardEvent): boolean {
    return !this.panel.inert && (this.toolBar.key(event) || runShortcut(this.shortcuts, event));
  }

  private take(tool: ToolId): void {
    this.gestures.tool = tool;
    this.gestures.abandon();
    this.app.hint(HINTS[tool]);
  }

  /** Shows the tools if a layout is open, and else the ways to get one. */
  private arrange(): void {
    const { file, opened, folder } = this.editor.sent.value;
    this.tools.hidden = this.panel.inert = !file;
    fill(this.app.dock, file !== "" && this.table.element);
    this.table.draw();
    this.welcome.remove();
    if (file) return this.toolBar.choose("select");
    if (opened === 0) return;
    const report = (error: unknown): void => this.app.report(error);
    fileList(OPENABLE, ({ name }) => this.app.openLayout(name).catch(report)).then((files) => {
      const generate = (): void => this.app.generate?.();
      fill(
        this.welcome,
        el("h3", {}, "Start from a layout or a source"),
        el("p", { className: "muted" }, folder),
        files,
        el("h3", {}, "Or from nothing"),
        row(button("Generate a terrain", generate, { className: "primary" })),
      );
    }, report);
    this.app.stage.append(this.welcome);
  }

  private buildTools(): void {
    const { editor, overlays } = this;
    const undo = button("Undo", () => editor.undo(), { title: "Ctrl+Z" });
    const redo = button("Redo", () => editor.redo(), { title: "Ctrl+Shift+Z" });
    editor.layout.watch(
      () => ([undo.disabled, redo.disabled] = [!editor.canUndo, !editor.canRedo]),
    );
    const snap = checkbox("Snap", true, (checked) => (this.gestures.snapping = checked));
    snap.title = "To the lattice, and to the edges of zones and sources";
    const fit = button("Fit", () => this.fit(), { title: "Show the selection, or everything (F)" });
    const keys = button("Keys", () => listShortcuts(this.shortcuts), { title: "?" });
    const others = el("div", { className: "toolbar" }, undo, redo, snap, fit, keys);
    fill(this.tools, this.toolBar.element, others);
    const toggle = (key: keyof Overlays["shown"], label: string): HTMLElement =>
      checkbox(label, true, (checked) => {
        overlays.shown[key] = checked;
        overlays.still.redraw();
      });
    fill(this.switches, toggle("footprints", "Footprints"), toggle("zones", "Zones"));
  }

  private showProgress(): void {
    const [bar, stage] = [el("progress"), el("span")];
    const card = el("div", { className: "card row opening" }, stage, bar);
    this.app.stage.append(card);
    this.sources.progress.watch((status) => {
      card.hidden = !status;
      const sketch = this.sources.scene.value?.sketch ? "This is a sketch. " : "";
      stage.textContent = sketch + (status?.stage || "Opening the sources");
      if (status?.total) bar.value = (status.done ?? 0) / status.total;
      else bar.removeAttribute("value");
    });
  }

  private fit(): void {
    const corners =
      selectedFootprint(this.editor, this.sources)?.corners ??
      this.editor.selectedZones.flatMap(({ bounds }) => cornersOf(bounds));
    const bounds = corners.length > 0 ? around(corners) : this.sources.scene.value?.bounds;
    if (bounds) this.app.zoomTo(bounds, 250);
  }

  private escape(): void {
    if (this.gestures.abandon()) return;
    if (this.toolBar.current === "select") this.editor.selection.value = NOTHING;
    this.toolBar.choose("select");
  }

  /** Moves the selected zones, or else the map. */
  private arrow({ key, shiftKey }: KeyboardEvent): void {
    const [x, y] = ARROWS[key.toLowerCase()].map((way) => (shiftKey ? 10 * way : way));
    if (this.editor.selectedZones.length > 0) return this.commands.nudge([x, y]);
    const view = this.app.map.getView();
    const step = 64 * (view.getResolution() ?? 1);
    view.adjustCenter([x * step, y * step]);
  }

  private allShortcuts(): Shortcut[] {
    const on = (keys: string, run: Shortcut["run"], help?: Shortcut["help"]): Shortcut => ({
      keys: keys.split(" "),
      run,
      help,
    });
    const undo: Shortcut["run"] = ({ shiftKey }) => this.editor[shiftKey ? "redo" : "undo"]();
    const remove = (): unknown => this.sourcesPanel.removeSelected() || this.commands.remove();
    const compile = (): unknown => this.app.compile().catch((error) => this.app.report(error));
    const zoom = (by: number) => (): void => this.app.map.getView().adjustZoom(by);
    return [
      on("ctrl+z", undo, ["Ctrl+Z", "Undo; with Shift, redo"]),
      on("ctrl+y", () => this.editor.redo()),
      on("ctrl+a", () => this.table.selectAll(), ["Ctrl+A", "Select all zones in the table"]),
      on("ctrl+d", () => this.commands.duplicate(), ["Ctrl+D", "Duplicate"]),
      on("ctrl+enter", compile, ["Ctrl+Enter", "Compile"]),
      on("delete backspace", remove, ["Delete", "Delete the selection"]),
      on("f2 n", () => this.zonePanel.rename(), ["N, F2", "Name the selected zones"]),
      on("[", () => this.commands.stepSpacing(-1), ["[ and ]", "Finer and coarser"]),
      on("]", () => this.commands.stepSpacing(1)),
      on(Object.keys(ARROWS).join(" "), (event) => this.arrow(event), [
        "Arrows",
        "Move the selected zones by a cell, or the map; with Shift, by ten",
      ]),
      on("a", () => this.scan.decide(true), ["A and R", "Accept and reject the selected advice"]),
      on("r", () => this.scan.decide(false)),
      on("+ =", zoom(1), ["+ and −", "Zoom"]),
      on("-", zoom(-1)),
      on("f", () => this.fit(), ["F", "Show the selection, or everything"]),
      on("t", () => this.table.toggle(), ["T", "Show or hide the table"]),
      on("escape", () => this.escape(), ["Escape", "Drop the drag, the tool or the selection"]),
      on("?", () => listShortcuts(this.shortcuts)),
    ];
  }
}
