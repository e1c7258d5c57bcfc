// Calls to the server. Paths are relative, so they carry the token that the page's address has.

import { Signal } from "./signal";

export type Query = Record<string, string | number | readonly number[]>;

/** A request that failed. It is cured when that `request` is answered; "" stands for any. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly request: string,
  ) {
    super(message);
  }
}

/** The path and query of the last request that succeeded. */
export const answered = new Signal("");

async function call(path: string, init: RequestInit): Promise<Response> {
  const headers = { "X-Underfoot-Page": "1", "Content-Type": "application/json" };
  const send = (): Promise<Response> => fetch(path, { ...init, headers });
  // The server drops a connection that stays silent for a second, as one may on a busy machine.
  // A question is safe to ask again, and a job must not pass for failed while it runs on.
  const sent = init.method === "POST" ? send() : send().catch(send);
  const response = await sent.catch(() => {
    throw new RequestError("The layout tool does not answer; it may have been stopped.", "");
  });
  if (!response.ok || response.headers.has("X-Underfoot-Error")) {
    throw new RequestError(await response.text(), path);
  }
  answered.value = path;
  return response;
}

function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export async function get<T>(path: string, query: Query = {}): Promise<T> {
  return (await call(withQuery(path, query), {})).json();
}

export async function getBytes(path: string, query: Query = {}): Promise<ArrayBuffer> {
  return (await call(withQuery(path, query), {})).arrayBuffer();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  return (await call(path, { method: "POST", body: JSON.stringify(body) })).json();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
