// Puts the server's messages into the words of the page.

/** A key that stands alone, and is no part of a file's name or of a quoted text. */
const KEY = /(?<![\w./"'-])`?([a-z]+(?:_[a-z]+)*)`?(?![\w/"'-]|\.\w)/g;
const VERB = /\b(?:set|give|check|raise|leave out) $/;

/**
 * Calls each key in `message` by the label of its field, and leaves out the command line's flags. A
 * key that is also an ordinary word is replaced only where it begins the message, is in backquotes,
 * has a value, or follows a verb such as "set".
 */
export function withLabels(message: string, labels: Readonly<Record<string, string>>): string {
  const text = message.replace(/^the request: /, "").replaceAll(/ \(--[a-z][^()]*\)/g, "");
  return text.replaceAll(KEY, (found, key: string, at: number) => {
    const isNamed = VERB.test(text.slice(0, at)) || text.startsWith(" = ", at + found.length);
    const isKey = key.includes("_") || found.startsWith("`") || at === 0 || isNamed;
    return isKey && Object.hasOwn(labels, key) ? `“${labels[key]}”` : found;
  });
}
