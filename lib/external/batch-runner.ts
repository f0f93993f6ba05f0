/* Asking an outside tool about many subjects: in few processes, and about no state twice. */
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { ToolError } from './run-tool.js';

/** What a tool is asked about one subject, in the state that it has now. */
export interface Question {
  /** A digest of all that the tool is shown for the subject. */
  readonly key: string;
  /** The length of the subject's own text, which is a fair guide to how long the tool takes over it. */
  readonly weight: number;
  /** Whether the tool's answer would depend on the other subjects of a batch, so that there must be none. */
  readonly isSolitary?: boolean;
}

export function digestOf(text: string): string {
  return createHash('sha1').update(text).digest('base64');
}

/** The question that is put by showing a tool this text. */
export function questionOf(text: string): Question {
  return { key: digestOf(text), weight: text.length };
}

/** A tool whose answer for a subject follows from the question alone, whatever else shares its process. */
export interface BatchTool<Subject, Answer> {
  /** How many processes may run at once. */
  readonly jobs: number;
  questionFor(subject: Subject): Question;
  /**
   * Runs the tool once, and throws a `ToolError` if that fails. A subject that gets no answer is asked about again, in a
   * smaller batch. One that is alone may go without an answer only if its question has changed.
   */
  run(batch: readonly Subject[]): Promise<ReadonlyMap<Subject, Answer>>;
  /** As `run`, in two steps, of which only the first reads the subjects. */
  prepare?(batch: readonly Subject[]): () => Promise<ReadonlyMap<Subject, Answer>>;
  /** Runs the tool on no more than what every subject beside this one is shown with. It throws as `run` does. */
  runOnSharedPart?(subject: Subject): Promise<unknown>;
}

/** Where answers and failures are kept, by key. It may forget any of them. */
export interface Memory<Answer> {
  get(key: string): Answer | ToolError | undefined;
  set(key: string, answer: Answer | ToolError): unknown;
}

interface Request<Subject> extends Question {
  readonly subject: Subject;
}

/** The states that were asked about least recently are forgotten, so that a long search does not fill the memory. */
const MAX_REMEMBERED = 100_000;
/** Less text than this is dealt with sooner than another process starts. */
const LEAST_BATCH_WEIGHT = 20_000;
/** More than this might not end within the time limit, which is meant for a tool that hangs. */
const MOST_BATCH_WEIGHT = 1_000_000;

/** The subjects must not be edited while an answer is awaited. */
export class BatchRunner<Subject, Answer extends NonNullable<unknown>> {
  private readonly limit: LimitFunction;

  constructor(
    private readonly tool: BatchTool<Subject, Answer>,
    private readonly memory: Memory<Answer> = new LRUCache<string, Answer | ToolError>({ max: MAX_REMEMBERED }),
  ) {
    this.limit = pLimit(tool.jobs);
  }

  /** The answer for a subject, if that takes no process. */
  remembered(subject: Subject): Answer | ToolError | undefined {
    return this.memory.get(this.tool.questionFor(subject).key);
  }

  /** For each subject, the tool's answer, or how it fails on that subject alone. */
  async answers(subjects: readonly Subject[]): Promise<(Answer | ToolError)[]> {
    const inquiry = new Inquiry(this.tool, this.memory, this.limit);
    await inquiry.ask([...new Set(subjects)]);
    return subjects.map((subject) => inquiry.found.get(subject)!);
  }

  /**
   * The same, for a tool that can `prepare`, and a caller that goes on editing the subjects at once. It takes half of the
   * jobs' worth of batches, since such a caller has two questions under way. If the tool fails, it gives undefined, and
   * `answers` must find out why.
   */
  async answersLater(subjects: readonly Subject[]): Promise<(Answer | ToolError)[] | undefined> {
    const { tool, memory, limit } = this;
    const requests = subjects.map((subject) => ({ ...tool.questionFor(subject), subject }));
    const found = new Map(requests.map(({ subject, key }) => [subject, memory.get(key)]));
    const open = requests.filter(({ subject }) => found.get(subject) === undefined);
    const running = batchesOf(open, Math.ceil(tool.jobs / 2)).map(async (batch) => {
      const answers = await limit(tool.prepare!(batch.map(({ subject }) => subject)));
      for (const { subject, key } of batch.filter((each) => answers.has(each.subject))) {
        found.set(subject, answers.get(subject));
        memory.set(key, answers.get(subject)!);
      }
    });
    for (const outcome of await Promise.allSettled(running))
      if (outcome.status === 'rejected' && !(outcome.reason instanceof ToolError)) throw outcome.reason;
    const answers = subjects.flatMap((subject) => found.get(subject) ?? []) as (Answer | ToolError)[];
    return answers.length === subjects.length ? answers : undefined;
  }

  /** The answer for one subject. It throws if the tool fails. */
  async answer(subject: Subject): Promise<Answer> {
    const [answer] = await this.answers([subject]);
    if (answer instanceof ToolError) throw answer;
    return answer;
  }
}

/** For a tool that takes one text in each run. Its runs take turns, and it is asked about no text twice. */
export function oncePerText<Answer extends NonNullable<unknown>>(
  ask: (text: string) => Promise<Answer>,
): (text: string) => Promise<Answer> {
  const run = async ([text]: readonly string[]): Promise<Map<string, Answer>> => new Map([[text, await ask(text)]]);
  const runner = new BatchRunner({ jobs: 1, questionFor: questionOf, run });
  return (text) => runner.answer(text);
}

/** One call of `answers`. It halves a batch that fails, until the failure is down to the subjects that cause it. */
class Inquiry<Subject, Answer> {
  readonly found = new Map<Subject, Answer | ToolError>();
  /** How the tool fails on what the subjects share, if it does. It is tried once a batch has failed. */
  private sharedFailure: Promise<ToolError | undefined> | undefined;
  /** Set by an error that is not the tool's, such as an interruption. No process starts after that. */
  private isAbandoned = false;

  constructor(
    private readonly tool: BatchTool<Subject, Answer>,
    private readonly memory: Memory<Answer>,
    private readonly limit: LimitFunction,
  ) {}

  async ask(subjects: readonly Subject[]): Promise<void> {
    await this.settleAll(batchesOf(this.recall(subjects), this.tool.jobs));
  }

  /** Takes what is remembered, and gives the requests for the rest. */
  private recall(subjects: readonly Subject[]): Request<Subject>[] {
    const open: Request<Subject>[] = [];
    for (const subject of subjects) {
      const question = this.tool.questionFor(subject);
      const known = this.memory.get(question.key);
      if (known === undefined) open.push({ ...question, subject });
      else this.found.set(subject, known);
    }
    return open;
  }

  /** Every run ends before an error is thrown, since the caller may then edit what the others have yet to read. */
  private async settleAll(batches: readonly (readonly Request<Subject>[])[]): Promise<void> {
    const running = batches.filter((batch) => batch.length > 0).map((batch) => this.settle(batch));
    for (const outcome of await Promise.allSettled(running)) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async settle(batch: readonly Request<Subject>[]): Promise<void> {
    const answers = await this.attempt(() => this.tool.run(batch.map(({ subject }) => subject)));
    if (answers === undefined) return;
    if (answers instanceof ToolError) return this.recover(batch, answers);
    for (const request of batch) if (answers.has(request.subject)) this.record(request, answers.get(request.subject)!);
    const open = this.recall(batch.map(({ subject }) => subject).filter((subject) => !answers.has(subject)));
    await this.settleAll(open.length === batch.length ? halvesOf(open) : [open]);
  }

  private async recover(batch: readonly Request<Subject>[], error: ToolError): Promise<void> {
    this.sharedFailure ??= this.trySharedPart(batch[0].subject);
    const shared = await this.sharedFailure;
    if (shared === undefined && batch.length > 1) return this.settleAll(halvesOf(batch));
    for (const request of batch) this.record(request, shared ?? error);
  }

  private async trySharedPart(subject: Subject): Promise<ToolError | undefined> {
    const outcome = await this.attempt(async () => this.tool.runOnSharedPart?.(subject));
    return outcome instanceof ToolError ? outcome : undefined;
  }

  /** What a run gives or how it fails, once there is room for it. It is undefined if the inquiry has been abandoned. */
  private attempt<T>(run: () => Promise<T>): Promise<T | ToolError | undefined> {
    return this.limit(async () => {
      try {
        return this.isAbandoned ? undefined : await run();
      } catch (error) {
        if (error instanceof ToolError) return error;
        this.isAbandoned = true;
        throw error;
      }
    });
  }

  private record({ subject, key }: Request<Subject>, answer: Answer | ToolError): void {
    this.found.set(subject, answer);
    if (!this.isAbandoned) this.memory.set(key, answer);
  }
}

function batchesOf<Item extends Question>(requests: readonly Item[], jobs: number): Item[][] {
  const solitary = requests.filter(({ isSolitary }) => isSolitary).map((request) => [request]);
  const sociable = requests.filter(({ isSolitary }) => !isSolitary);
  return [...divide(sociable, jobs), ...solitary];
}

/** Batches of about equal weight: each request, heaviest first, joins the lightest batch. */
function divide<Item extends Question>(requests: readonly Item[], jobs: number): Item[][] {
  const total = requests.reduce((sum, { weight }) => sum + Math.max(weight, 1), 0);
  const rounds = Math.ceil(total / (MOST_BATCH_WEIGHT * jobs));
  const count = Math.min(rounds * jobs, Math.ceil(total / LEAST_BATCH_WEIGHT), requests.length);
  const batches = Array.from({ length: count }, () => ({ requests: [] as Item[], weight: 0 }));
  for (const request of requests.toSorted((left, right) => right.weight - left.weight)) {
    const lightest = batches.reduce((least, batch) => (batch.weight < least.weight ? batch : least));
    lightest.requests.push(request);
    lightest.weight += request.weight;
  }
  return batches.map((batch) => batch.requests);
}

function halvesOf<Item>(items: readonly Item[]): Item[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}
