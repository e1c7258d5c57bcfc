// Finds what in the layout a message of the compiler is about.

import { el } from "../dom";
import { withLabels } from "../wording";
import { INPUT_LISTS, type InputList, type Layout, nameOfInput } from "./document";
import { KEY_LABELS } from "./key_fields";

export interface Problem {
  kind: "error" | "warning" | "note";
  text: string;
  /** Left out if it is about the layout as a whole. */
  list?: InputList | "zone";
  id?: number;
}

/** A layout as the server has it. */
export interface Located {
  layout: Layout;
  folder: string;
  file: string;
  /** Where each table of each list begins in its text. */
  lines: Record<string, number[] | undefined>;
}

function tableAt({ layout, lines }: Located, line: number): Pick<Problem, "list" | "id"> {
  let nearest = { name: "", start: 0, index: 0 };
  for (const [name, starts] of Object.entries(lines)) {
    starts?.forEach((start, index) => {
      if (start <= line && start > nearest.start) nearest = { name, start, index };
    });
  }
  const list = ([...INPUT_LISTS, "zone"] as const).find((name) => name === nearest.name);
  return list ? { list, id: layout[list][nearest.index]?.id } : {};
}

function beginsWithTile(text: string, pattern: string): boolean {
  const parts = pattern.split("*").map((part) => part.replaceAll(/\W/g, "\\$&"));
  return parts.length > 1 && new RegExp(`^${parts.join("[^/]*")}: `).test(text);
}

/** A message begins with a line of the layout or with a file, which the problem then stands for. */
export function locate(where: Located, kind: Problem["kind"], message: string): Problem {
  const folder = where.folder.replace(/\/?$/, "/");
  const text = folder === "/" ? message : message.replaceAll(folder, "");
  const after = (start: string): string | undefined =>
    text.startsWith(start) ? text.slice(start.length) : undefined;

  const inLayout = after(where.file)?.match(/^(?::(\d+))?: (.*)$/s);
  if (inLayout) return { kind, text: inLayout[2], ...tableAt(where, Number(inLayout[1] ?? 0)) };
  const beside = where.file.slice(0, where.file.lastIndexOf("/") + 1);
  for (const list of INPUT_LISTS) {
    for (const input of where.layout[list]) {
      for (const name of [beside + input.path, input.path, nameOfInput(input)]) {
        const rest = after(`${name}: `);
        if (rest) return { kind, text: rest, list, id: input.id };
      }
      if (beginsWithTile(text, beside + input.path)) return { kind, text, list, id: input.id };
    }
  }
  return { kind, text };
}

/** In the words of the page's fields. */
export function wordsOf({ text }: Problem): string {
  return withLabels(text, KEY_LABELS);
}

export function problemView(problem: Problem): HTMLElement {
  const role = problem.kind === "error" ? "alert" : null;
  return el("p", { className: problem.kind, role }, wordsOf(problem));
}
