import { useLayoutEffect, useState } from "preact/hooks";

/** A value that any code may set, and that components follow with `use`. */
export function sharedValue<T>(value: T) {
  const listeners = new Set<(value: T) => void>();
  return {
    get: () => value,
    set: (next: T) => {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    use: () => {
      const [seen, setSeen] = useState(value);
      useLayoutEffect(() => {
        listeners.add(setSeen);
        setSeen(value);
        return () => void listeners.delete(setSeen);
      }, []);
      return seen;
    },
  };
}
