// The side panel's section on the layout's files and keys.

import { get } from "../api";
import type { App } from "../app";
import { button, el, field, fill, row, section } from "../dom";
import { count, metres } from "../format";
import { Turns } from "../turns";
import { parseNumber } from "../typing";
import { ADDITIONS, type Addition, addInput } from "./adding";
import { INPUT_LISTS, type Input, type InputList, type Place } from "./document";
import { nameOfInput, placeOf, withKeys } from "./document";
import { type Editor, NOTHING } from "./editor";
import { KIND_NAMES, chooseFile, pathFrom } from "./file_list";
import { isMovable, selectedFootprint } from "./footprints";
import { Form } from "./form";
import { around } from "./geometry";
import { type Vocabulary, keyFields } from "./key_fields";
import { recombine, reshape, setOnGround } from "./placing";
import { problemView } from "./problems";
import type { Sources } from "./sources";

const ROLES: typeof KIND_NAMES = { ...KIND_NAMES, raster: "DEM", landcover: "land cover" };
const PLACE_LABELS: [keyof Place, string][] = [
  ["x", "x"],
  ["y", "y"],
  ["z", "z"],
  ["yaw_deg", "Yaw (°)"],
];

export class SourcesPanel {
  readonly element: HTMLElement;
  private readonly body = el("div");
  private readonly settings = el("details", { className: "stack" });
  private readonly general = el("div");
  private form = new Form();
  private readonly settingsForm = new Form();
  private problemViews: { list: InputList; id: number; view: HTMLElement; notes: HTMLElement }[] =
    [];
  private vocabulary: Vocabulary | undefined;
  private shown = "";
  private readonly turns = new Turns();

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
    private readonly sources: Sources,
  ) {
    const report = (error: unknown): void => app.report(error);
    const adders = ADDITIONS.map((addition) =>
      button(addition.label, () => this.add(addition).catch(report), {
        className: "link",
        ariaLabel: `Add ${addition.label}`,
      }),
    );
    const add = el("div", { className: "row adders" }, "Add", ...adders);
    this.element = section("Sources", this.body, add, this.settings, this.general);
    get<Vocabulary>("api/vocabulary").then((vocabulary) => {
      this.vocabulary = vocabulary;
      const layout = (): Editor["layout"]["value"] => editor.layout.value;
      const set = (keys: object): void => editor.change({ ...layout(), ...keys });
      const fields = keyFields(this.settingsForm, "layout", vocabulary, layout, set);
      fill(this.settings, el("summary", {}, "Layout settings"), ...fields);
    }, report);
    for (const signal of [editor.layout, editor.selection, editor.problems, sources.scene]) {
      signal.watch(() => this.update());
    }
  }

  /** Returns whether one was selected. */
  removeSelected(): boolean {
    const { input } = this.editor.selection.value;
    if (!input) return false;
    const layout = this.editor.layout.value;
    const kept = layout[input.list].filter(({ id }) => id !== input.id);
    this.editor.change({ ...layout, [input.list]: kept });
    return true;
  }

  /**
   * An edit that places a source waits for the server, which may take seconds. The next one starts
   * from its result, or it would put the old place back.
   */
  private inTurn(edit: () => unknown): void {
    const { opened } = this.editor.sent.value;
    this.turns
      .take(async () => opened === this.editor.sent.value.opened && edit())
      .catch((error) => this.app.report(error));
  }

  private async add({ label, list, kinds }: Addition): Promise<void> {
    const file = await chooseFile(`Add: ${label}`, kinds);
    if (file) this.inTurn(() => addInput(this.app, this.editor, this.sources, list, file));
  }

  private kindOf(list: InputList, id: number): string {
    if (list !== "source") return list;
    const kind = this.editor.kinds.get(id) ?? "";
    return kind === "raster" && this.sources.scene.value?.byId.get(id)?.cloud ? "cloud" : kind;
  }

  private update(): void {
    const layout = this.editor.layout.value;
    const inputs = INPUT_LISTS.flatMap((list) => layout[list].map((input) => ({ list, input })));
    const shown = JSON.stringify([
      inputs.map(({ list, input }) => [input.id, input.path, this.kindOf(list, input.id)]),
      this.editor.selection.value.input,
    ]);
    if (shown !== this.shown) {
      [this.shown, this.form, this.problemViews] = [shown, new Form(), []];
      fill(this.body, ...inputs.map(({ list, input }) => this.entry(list, input)));
    }
    this.form.update();
    this.settingsForm.update();

    const problems = this.editor.problems.value;
    for (const { list, id, view, notes } of this.problemViews) {
      const own = problems.filter((problem) => problem.list === list && problem.id === id);
      fill(view, ...own.filter(({ kind }) => kind !== "note").map(problemView));
      fill(notes, ...own.filter(({ kind }) => kind === "note").map(problemView));
    }
    const general = problems.filter(({ list, kind }) => !list && kind !== "note");
    fill(this.general, ...general.map(problemView));
  }

  private entry(list: InputList, input: Input): HTMLElement {
    const { id } = input;
    const selected = this.editor.selection.value.input;
    const open = selected?.list === list && selected.id === id;
    const kind = this.kindOf(list, id);
    const about = this.form.output(() => {
      const scene = this.sources.scene.value;
      const spacing = list === "source" && !scene?.sketch && scene?.byId.get(id)?.spacing;
      return `${ROLES[kind] ?? kind}${spacing ? `, ${metres(spacing)}` : ""}`;
    });
    about.className = "muted";
    const toggle = (): void => {
      this.editor.selection.value = open ? NOTHING : { ...NOTHING, input: { list, id } };
    };
    const name = el("span", { className: "grow" }, nameOfInput(input));
    const head = button(name, toggle, { className: "quiet entry", title: input.path ?? "" });
    head.append(about);
    head.ariaExpanded = String(open);
    const [view, notes] = [el("div"), el("div")];
    this.problemViews.push({ list, id, view, notes });
    const more = open ? [this.details(list, id, kind), notes] : [];
    return el("div", { className: "input" }, head, view, ...more);
  }

  private pathField(list: InputList, read: () => string, set: (keys: object) => void): HTMLElement {
    const write = (text: string): void => {
      if (text.trim() === "") throw new Error("Name a file, or a pattern such as tiles/*.tif.");
      set({ path: text.trim() });
    };
    const choose = async (): Promise<void> => {
      const kinds = new Set(ADDITIONS.flatMap((each) => (each.list === list ? each.kinds : [])));
      const file = await chooseFile(`In place of ${read()}`, [...kinds]);
      if (file) write(pathFrom(this.editor.state.value.file ?? "", file.name));
    };
    return field(
      "File",
      this.form.input("File", { read, write }),
      button("Choose…", () => choose().catch((error) => this.app.report(error))),
    );
  }

  private details(list: InputList, id: number, kind: string): HTMLElement {
    const { editor, sources, form, app } = this;
    const input = (): Input | undefined => editor.layout.value[list].find((each) => each.id === id);
    // It may have been removed by the time that its turn comes.
    const inTurn = (edit: () => unknown): void => this.inTurn(() => input() && edit());
    const set = (keys: object): void => {
      const reshapes = kind === "mesh" && ("units" in keys || "up" in keys);
      if (reshapes) inTurn(() => reshape(editor, sources, id, keys));
      else if ("combine" in keys) inTurn(() => recombine(editor, sources, id, keys));
      else editor.change(withKeys(editor.layout.value, list, id, keys));
    };
    const place = (): Place => placeOf(input());
    const placeFields = PLACE_LABELS.map(([key, label]) => {
      const read = (): string => String(place()[key] ?? "");
      const write = (text: string): void => {
        const unit = key === "yaw_deg" ? "°" : "m";
        const value = key === "z" && text.trim() === "" ? undefined : parseNumber(text, unit);
        if (key === "x" || key === "y") editor.placedByEye.delete(id);
        set({ place: { ...place(), [key]: value } });
      };
      return form.text(label, { read, write }, key === "z" ? "not set" : "");
    });
    const show = (): void => {
      const footprint = selectedFootprint(editor, sources);
      if (footprint) app.zoomTo(around(footprint.corners), 250);
    };
    const ground = (): void => inTurn(() => setOnGround(editor, sources, id));
    const volumes = form.output(() => {
      const fitted = list === "source" && sources.scene.value?.byId.get(id)?.fitted;
      return fitted ? `Cuts ${count(fitted.cut)} m³ and fills ${count(fitted.fill)} m³` : "";
    });
    volumes.className = "volumes";
    return el(
      "div",
      { className: "stack details" },
      input()?.path !== undefined && this.pathField(list, () => input()?.path ?? "", set),
      isMovable(kind) && el("div", { className: "pairs" }, ...placeFields),
      volumes,
      ...keyFields(form, kind, this.vocabulary, input, set),
      row(
        list === "source" && button("Show", show),
        isMovable(kind) && button("Set on the ground", ground),
        button("Remove", () => this.removeSelected()),
      ),
    );
  }
}
