import { Signal } from "../signal";

/** A signal whose value outlasts a reload of this window, for as long as the tool runs. */
export function remembered<T>(name: string, initial: T): Signal<T> {
  const key = `${location.pathname} ${name}`;
  const kept = sessionStorage.getItem(key);
  const signal = new Signal<T>(kept === null ? initial : JSON.parse(kept));
  signal.watch((value) => sessionStorage.setItem(key, JSON.stringify(value)));
  return signal;
}
