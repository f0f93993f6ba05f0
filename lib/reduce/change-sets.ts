/* Dividing what a pipeline kept into change sets, each with the pass that really made it. */
import type { Change } from '../core/stream/change.js';
import type { Checkpoint } from '../core/tracker/checkpoint.js';
import type { TrackerEvent } from '../core/tracker/events.js';
import { Tracker } from '../core/tracker/tracker.js';
import type { PipelineResult } from '../pipeline/attempt.js';
import type { Pipeline } from '../pipeline/pass.js';
import type { Program } from '../pipeline/program.js';
import type { PipelineOptions } from '../pipeline/run-options.js';
import { runPipelineAsync } from '../pipeline/run-pipeline.js';
import type { Culprit } from './culprit.js';

/** What one run of one pass did. The program is whole before and after it. */
export type ChangeSet = Omit<Culprit, 'diff'>;

/** Runs a pipeline and takes it back, and gives the change sets that it kept, in order. History is left as it was. */
export async function recordPipeline<Root, Unit>(
  program: Program<Root, Unit>,
  pipeline: Pipeline<Root, Unit> | string,
  options?: PipelineOptions<Root | Unit>,
): Promise<{ result: PipelineResult; changeSets: ChangeSet[] }> {
  const tracker = Tracker.of(program.context);
  const checkpoint = tracker.checkpoint('bisect');
  const recorder = new Recorder();
  const subscription = tracker.events$.subscribe((event) => recorder.hear(event));
  try {
    const result = await runPipelineAsync(program, pipeline, options);
    return { result, changeSets: divide(recorder.outermost, checkpoint.changes) };
  } finally {
    subscription.unsubscribe();
    checkpoint[Symbol.dispose]();
  }
}

/** The changes of a settled attempt, whole and divided. */
interface Episode {
  readonly changes: readonly Change[];
  readonly sets: readonly ChangeSet[];
}

/** An open attempt, and the attempts that have ended directly inside it. */
interface Frame {
  readonly pass: string;
  readonly unit: string | undefined;
  readonly kept: Episode[];
  /** A combinator such as `best` may yet make the changes of one of these again. */
  readonly reverted: Episode[];
}

/** Follows the checkpoints of attempts. A pass's own checkpoints divide nothing, since the IR need not be whole there. */
class Recorder {
  readonly outermost: Frame = { pass: 'the pipeline', unit: undefined, kept: [], reverted: [] };
  private readonly open = [this.outermost];

  hear(event: TrackerEvent): void {
    if (!('checkpoint' in event)) return;
    const { pass, unit, withinPass } = event.checkpoint.metadata ?? {};
    if (pass === undefined || withinPass) return;
    if (event.kind === 'checkpoint') this.open.push({ pass, unit, kept: [], reverted: [] });
    else this.settle(event.checkpoint, event.kind);
  }

  private settle({ changes }: Checkpoint, how: 'accept' | 'revert'): void {
    const frame = this.open.pop()!;
    if (changes.length === 0) return;
    const parent = this.open.at(-1)!;
    const isKept = how === 'accept';
    // What an outermost attempt takes back is gone for good, and must not pile up.
    if (!isKept && parent === this.outermost) return;
    const episodes = isKept ? parent.kept : parent.reverted;
    episodes.push({ changes, sets: divide(frame, changes) });
  }
}

/** Between the attempts that it kept lies what an attempt did itself: it edited, or it made a reverted attempt again. */
function divide(frame: Frame, changes: readonly Change[]): ChangeSet[] {
  const kept = new Map(frame.kept.map((episode) => [episode.changes[0], episode]));
  const sets: ChangeSet[] = [];
  let own: Change[] | undefined;
  for (let index = 0; index < changes.length;) {
    const episode = kept.get(changes[index]) ?? (own ? undefined : findRepeated(frame.reverted, changes, index));
    if (episode !== undefined) {
      for (const set of episode.sets) sets.push(set);
      index += episode.changes.length;
      own = undefined;
      continue;
    }
    if (own === undefined) {
      own = [];
      sets.push({ pass: frame.pass, unit: frame.unit, changes: own });
    }
    own.push(changes[index]);
    index++;
  }
  return sets;
}

/** The longest of the episodes whose edits are made again from `start` on, and the first among equals. */
function findRepeated(episodes: readonly Episode[], changes: readonly Change[], start: number): Episode | undefined {
  let longest: Episode | undefined;
  for (const episode of episodes) {
    const { length } = episode.changes;
    if (length <= (longest?.changes.length ?? 0) || start + length > changes.length) continue;
    if (episode.changes.every((change, index) => isSameEdit(change, changes[start + index]))) longest = episode;
  }
  return longest;
}

/** The fields that say what a change does, over all families of changes. */
const FIELDS = ['kind', 'target', 'node', 'index', 'key', 'name', 'from', 'to', 'data'];
/** Their `from` and `to` are a place, or a list of items: a small object that each record makes for itself. */
const PACKED_TARGETS: ReadonlySet<string> = new Set(['array', 'operation', 'block', 'argument']);

/** `tracker.apply` makes new records, which hold the same objects as the old ones. */
function isSameEdit(left: Change, right: Change): boolean {
  return FIELDS.every((field) => {
    const [first, second] = [left, right].map((change) => Reflect.get(change, field) as unknown);
    if (Object.is(first, second)) return true;
    const isPacked = PACKED_TARGETS.has(left.target) && (field === 'from' || field === 'to');
    return isPacked && haveSameParts(Object(first), Object(second));
  });
}

function haveSameParts(left: Record<string, unknown>, right: Record<string, unknown>): boolean {
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((key) => Object.is(left[key], right[key]));
}
