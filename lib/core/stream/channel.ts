import { Observable } from 'rxjs/internal/Observable';
import type { HeldError } from './held-error.js';

interface Listener<Event> {
  readonly closed: boolean;
  next(event: Event): void;
}

/** Delivers events synchronously, in order of subscription, to RxJS subscribers and plain hooks alike. */
export class Channel<Event> {
  /** The list is replaced and never mutated, so that a delivery in progress does not see who joins. */
  private listeners: readonly Listener<Event>[] = [];

  /** The events, for RxJS. What a subscriber throws takes RxJS's own route, and never reaches `send`. */
  readonly observable = new Observable<Event>((subscriber) => this.add(subscriber));

  /** Whether anyone listens. If not, a sender need not build its event. */
  get isHeard(): boolean {
    return this.listeners.length > 0;
  }

  /** Like `observable`, but the hook is called directly, so that its errors reach `send` and not RxJS. */
  hook(next: (event: Event) => void): Observable<never> {
    return new Observable<never>((subscriber) =>
      this.add({
        get closed() {
          return subscriber.closed;
        },
        next,
      }),
    );
  }

  /** Every listener gets the event, whatever the others throw. The first error goes to `held`. */
  send(event: Event, held: HeldError): void {
    const { listeners } = this;
    for (let index = 0; index < listeners.length; index++) {
      const listener = listeners[index];
      try {
        if (!listener.closed) listener.next(event);
      } catch (error) {
        // This is `held.keep`, written out: if the error is that the stack has run out, there is no room for a call.
        if (held.isSet) continue;
        held.isSet = true;
        held.error = error;
      }
    }
  }

  /** Returns the function that takes the listener off again. */
  private add(listener: Listener<Event>): () => void {
    this.listeners = [...this.listeners, listener];
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }
}
