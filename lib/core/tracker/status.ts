import type { Observable } from 'rxjs';
import { defer } from 'rxjs/internal/observable/defer';
import { merge } from 'rxjs/internal/observable/merge';
import { distinctUntilChanged } from 'rxjs/internal/operators/distinctUntilChanged';
import { filter } from 'rxjs/internal/operators/filter';
import { map } from 'rxjs/internal/operators/map';
import { startWith } from 'rxjs/internal/operators/startWith';
import type { Tracker } from './tracker.js';

/** What the buttons of an editor show. */
export interface HistoryStatus {
  /** Whether `undo` would take something back. */
  readonly canUndo: boolean;
  /** Whether `redo` would make something again. */
  readonly canRedo: boolean;
}

/** @internal Nothing can be undone inside a checkpoint, but to say so would make buttons flicker, unless the checkpoint waits. */
export function statusOf(tracker: Tracker, isWaiting: () => boolean): Observable<HistoryStatus> {
  return defer(() => {
    const edits = tracker.context.changes$.pipe(filter(({ origin }) => origin === 'edit'));
    return merge(tracker.events$, edits).pipe(
      filter(() => tracker.depth === 0 || isWaiting()),
      startWith(undefined),
      map(() => ({ canUndo: tracker.canUndo, canRedo: tracker.canRedo })),
      distinctUntilChanged((left, right) => left.canUndo === right.canUndo && left.canRedo === right.canRedo),
    );
  });
}
