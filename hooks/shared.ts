// What both of our plugins use.

// The link takes this refusal back. The model would read it only if the two were loaded in the wrong order.
export const ENDED = "The user has answered from agent-cockpit, but this call was not made. Make it again.";

export type Later<T> = { promise: Promise<T>; resolve(value: T): void };

export function later<T>(): Later<T> {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((each) => {
    resolve = each;
  });
  return { promise, resolve };
}
