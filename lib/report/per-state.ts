import type { Context } from '../core/stream/context.js';

/** Remembers the answers of `ask` until anything in the context changes. Most attempts change nothing. */
export function perState<Key, Answer>(context: Context, ask: (key: Key) => Answer): (key: Key) => Answer {
  const clock = context.store(createClock);
  const answers = new Map<Key, Answer>();
  let askedAt = clock.changes;
  return (key) => {
    if (askedAt !== clock.changes) answers.clear();
    askedAt = clock.changes;
    if (!answers.has(key)) answers.set(key, ask(key));
    return answers.get(key)!;
  };
}

function createClock(context: Context): { readonly changes: number } {
  const clock = { changes: 0 };
  context.watch(() => {
    clock.changes++;
  });
  return clock;
}
