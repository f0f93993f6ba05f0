import type { Subscription } from 'rxjs';
import type { Context } from '../core/stream/context.js';

/**
 * @internal Which repeatable passes have found nothing to do on each unit, as it is now. Such a pass writes only the body of its
 * unit, and reads no other body. Any other change may matter to all units.
 */
export class IdlePasses<Unit> {
  private readonly idleOn = new Map<Unit, Set<string>>();
  /** The unit on which a repeatable pass is running. */
  private running: Unit | undefined;
  private watching: Subscription | undefined;

  constructor(private readonly context: Context) {}

  has(spelling: string, unit: Unit): boolean {
    return this.idleOn.get(unit)?.has(spelling) === true;
  }

  /** The pass counts as idle, until a change is heard. */
  start(spelling: string, unit: Unit): void {
    this.watching ??= this.context.watch(() => this.hear());
    this.running = unit;
    this.idleOn.set(unit, (this.idleOn.get(unit) ?? new Set<string>()).add(spelling));
  }

  end(hasFailed: boolean): void {
    if (hasFailed) this.forget();
    this.running = undefined;
  }

  close(): void {
    this.watching?.unsubscribe();
  }

  /** A look back ends in the state that it began in. */
  private hear(): void {
    if (this.context.isObserved) this.forget();
  }

  private forget(): void {
    if (this.running !== undefined) this.idleOn.delete(this.running);
    else if (this.idleOn.size > 0) this.idleOn.clear();
  }
}
