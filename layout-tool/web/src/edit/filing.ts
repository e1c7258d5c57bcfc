// Opening and saving, in the header, with the questions that keep work from being lost.

import { post } from "../api";
import type { App } from "../app";
import { ask, button, el } from "../dom";
import { latest } from "../latest";
import { commitTyping } from "../typing";
import type { Editor, ServerState } from "./editor";
import { OPENABLE, chooseFile } from "./file_list";
import { locate, wordsOf } from "./problems";

type Saved = ServerState & { conflict: string | null };

const LOOK_MILLISECONDS = 1000;

export class Filing {
  /** Says which layout was opened for a source, and that the file has changed on disk. */
  readonly banners: HTMLElement[];

  constructor(
    private readonly app: App,
    private readonly editor: Editor,
  ) {
    const guarded = (work: () => Promise<unknown>) => (): Promise<unknown> =>
      work().catch((error) => app.report(error));
    const name = el("b", { className: "file" });
    const state = el("span", { className: "muted saving" });
    const open = button(
      "Open…",
      guarded(() => this.choose()),
    );
    const save = button(
      "Save",
      guarded(() => this.save()),
      { title: "Ctrl+S" },
    );
    app.headerEnd.append(name, state, open, save);
    const reload = guarded(() => this.open(editor.state.value.file ?? ""));
    const changed = el("p", { className: "warning banner" }, "The file has changed on disk. ");
    changed.append(button("Reload it", reload, { className: "link" }));
    const notice = el("p", { className: "notice banner", role: "status" });
    this.banners = [notice, changed];

    const update = (): void => {
      const { file, has_file, change_on_disk } = editor.state.value;
      const wanting = editor.unsaved || !has_file;
      name.textContent = file;
      state.textContent =
        file && (editor.unsaved ? "edited" : has_file ? "saved" : "not saved yet");
      save.disabled = !file;
      save.className = file && wanting ? "primary" : "";
      changed.hidden = !change_on_disk;
      notice.textContent = editor.state.value.notice ?? "";
      notice.hidden = notice.textContent === "";
      document.title = `${editor.unsaved ? "• " : ""}${file ? `${file} – ` : ""}Underfoot`;
    };
    for (const signal of [editor.layout, editor.state, editor.sent]) signal.watch(update);

    addEventListener("beforeunload", (event) => {
      if (editor.unsaved) event.preventDefault();
    });
    // Other programs may change the layout, its sources and the database at any time.
    const look = latest(
      () => editor.refresh(),
      (error) => app.report(error),
    );
    addEventListener("focus", look);
    setInterval(() => document.hidden || look(), LOOK_MILLISECONDS);
    addEventListener("keydown", (event) => {
      if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      commitTyping();
      if (!document.querySelector("dialog")) save.click();
    });
  }

  /** Asks first if that would lose work. */
  async open(name: string): Promise<void> {
    if (this.editor.unsaved) {
      const { file } = this.editor.state.value;
      const answers = ["Save", "Discard", "Cancel"] as const;
      const answer = await ask(
        "Unsaved changes",
        `${file} has changes that are not saved.`,
        answers,
      );
      if (answer !== "Discard" && !(answer === "Save" && (await this.save()))) return;
    }
    await this.editor.open(name);
    this.app.show("edit");
  }

  private async choose(): Promise<void> {
    const file = await chooseFile("Open a layout or a source", OPENABLE);
    if (file) await this.open(file.name);
  }

  /** Gives whether it was saved. */
  private async save(how: object = {}): Promise<boolean> {
    const { conflict, file } = await this.editor.inStep(async (revision) => {
      const { error } = this.editor.state.value;
      const problem = error && locate(this.editor.sent.value, "error", error);
      if (problem) throw new Error(`Not saved: ${wordsOf(problem)}`);
      const reply = await post<Saved>("api/save", { revision, ...how });
      // Only a refresh tells of changed sources.
      this.editor.state.value = { ...reply, inputs: this.editor.state.value.inputs };
      const sent = this.editor.sent.value;
      if (reply.file !== sent.file) this.editor.sent.value = { ...sent, file: reply.file ?? "" };
      return reply;
    });
    if (conflict === null) return true;
    const answer = await ask(
      "The file has changed on disk",
      `Something else has written ${file} since it was opened here. Overwriting loses that.`,
      ["Save mine as a copy", "Overwrite", "Cancel"] as const,
    );
    if (answer === "Overwrite") return this.save({ overwrite: conflict });
    return answer === "Save mine as a copy" && this.save({ apart: true });
  }
}
