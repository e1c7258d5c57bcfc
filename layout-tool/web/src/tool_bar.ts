// A row of tools, chosen by click or key.

import { button, el } from "./dom";

export interface Tool<Id extends string> {
  id: Id;
  label: string;
  /** One lower-case letter. */
  key?: string;
}

/** Tools of which one is in hand. The first is, to begin with. */
export class ToolBar<Id extends string> {
  readonly element = el("div", { className: "toolbar", role: "toolbar" });
  current: Id;
  private readonly buttons = new Map<Id, HTMLButtonElement>();

  constructor(
    private readonly tools: readonly Tool<Id>[],
    private readonly onChange: (id: Id) => void,
  ) {
    for (const { id, label, key } of tools) {
      const title = key ? `${label} (${key.toUpperCase()})` : label;
      this.buttons.set(
        id,
        button(label, () => this.choose(id), { title }),
      );
    }
    this.element.append(...this.buttons.values());
    this.current = tools[0].id;
    this.mark();
  }

  choose(id: Id): void {
    this.current = id;
    this.mark();
    this.onChange(id);
  }

  /** Returns whether the key chose a tool. */
  key(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    const tool = this.tools.find(({ key }) => key === event.key.toLowerCase());
    if (tool) this.choose(tool.id);
    return tool !== undefined;
  }

  private mark(): void {
    for (const [id, each] of this.buttons) each.ariaPressed = String(id === this.current);
  }
}
