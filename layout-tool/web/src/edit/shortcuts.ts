// Keys, and the list of them that the user can call up.

import { ask, facts } from "../dom";

export interface Shortcut {
  /** As keyName() gives them. */
  keys: string[];
  /** What the list calls them, and what they do. One without this is not listed. */
  help?: [string, string];
  /** Returns false to leave the key to the browser. */
  run(event: KeyboardEvent): unknown;
}

const ALSO: [string, string][] = [
  ["V, D, S", "Select, draw, split"],
  ["Shift", "Click or drag to select more zones; turn by 15°"],
  ["Alt", "Drag without snapping"],
  ["Ctrl+S", "Save"],
];

function keyName(event: KeyboardEvent): string {
  // AltGr, which some keyboards need for brackets, is reported as Ctrl and Alt.
  const control = (event.ctrlKey && !event.altKey) || event.metaKey;
  return `${control ? "ctrl+" : ""}${event.key.toLowerCase()}`;
}

export function runShortcut(shortcuts: readonly Shortcut[], event: KeyboardEvent): boolean {
  const shortcut = shortcuts.find(({ keys }) => keys.includes(keyName(event)));
  return shortcut !== undefined && shortcut.run(event) !== false;
}

export function listShortcuts(shortcuts: readonly Shortcut[]): void {
  const listed = shortcuts.flatMap(({ help }) => (help ? [help] : []));
  void ask("Keys", facts([...ALSO, ...listed]), ["Close"]);
}
