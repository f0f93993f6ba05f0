/* What stands beside the list of attempts: a function, an attempt, or both. */
import type { VNode } from 'preact';
import { linkTo, type Address } from './address.js';
import { Edits } from './code.js';
import { counted, difference, figure } from './format.js';
import { attemptsAround, titleOf, type Attempt, type History, type Part } from './history.js';
import { AttemptLink, classOf, PartLink } from './links.js';

interface Props {
  readonly history: History;
  readonly address: Address;
}

export function FunctionHeading({ history, address, part }: Props & { part: Part }): VNode {
  const { attempts, kept, reverted, saving, cost } = part;
  const { unit } = history.data.cost;
  const sum = saving && `They ${saving < 0 ? 'added' : 'saved'} ${figure(Math.abs(saving))} ${unit}.`;
  const effect = cost ? `It went from ${figure(cost[0])} to ${figure(cost[1])} ${unit}.` : sum;
  return (
    <section id="function">
      <h2>
        <span class="name">{part.label}</span> {part.isErased && <span class="tag">erased</span>}
      </h2>
      {part.demangled && (
        <details>
          <summary>Full and raw name</summary>
          <p class="name">{part.demangled}</p>
          <p class="name">{part.name}</p>
        </details>
      )}
      <p class="dim">
        {counted(attempts, 'attempt')} ran on it: {figure(kept)} kept, {figure(reverted)} reverted. {effect || ''}{' '}
        {address.step && <a href={linkTo({ ...address, step: undefined })}>Show the whole run</a>}
      </p>
      {part.remarks?.map((remark) => (
        <p class="note">{remark}</p>
      ))}
    </section>
  );
}

export function WholeRun({ history, address, part }: Props & { part: Part }): VNode {
  if (part.text === undefined) {
    const why = part === history.whole ? 'Each function has a view of its own.' : 'Its text was left out for size.';
    return <p class="note">{why} Choose an attempt to see what it changed.</p>;
  }
  const [before, after] = part.text;
  return (
    <>
      <h2 id="attempt">Before and after the whole run</h2>
      <Edits key={part.name} history={history} address={address} edits={[{ part, before, after }]} />
    </>
  );
}

export function AttemptDetails({ history, address, attempt }: Props & { attempt: Attempt }): VNode {
  const { cost, events, changeCount, fate } = attempt;
  const around = attemptsAround(attempt);
  const undoer = around.findLast((outer) => outer.fate !== 'kept' && outer.fate !== 'taken back');
  const isInView = ({ part }: { part: Part }): number => Number(part.name === address.function);
  const edits = attempt.edits?.toSorted((a, b) => isInView(b) - isInView(a));
  return (
    <>
      <h2 id="attempt">
        {titleOf(attempt)} on <PartLink part={attempt.part} />:{' '}
        <span class={classOf(fate)}>{fate === 'running' ? 'the run ended in it' : fate}</span>
      </h2>
      <dl>
        <dt>Attempt</dt>
        <dd>
          {figure(attempt.number)} of {figure(history.attempts.length)} listed
          {attempt.parent && (
            <>
              , inside <AttemptLink attempt={attempt.parent} from={address} />
            </>
          )}
        </dd>
        {(attempt.reason || fate === 'taken back') && (
          <>
            <dt>Why</dt>
            <dd id="reason">
              {fate === 'taken back' && (
                <>
                  It was undone with <AttemptLink attempt={undoer!} from={address} />
                  {undoer!.reason && ` (${history.reasonOf(undoer!)})`}.{' '}
                </>
              )}
              {history.reasonOf(attempt)}
            </dd>
          </>
        )}
        {attempt.named.length > 0 && (
          <>
            <dt>See also</dt>
            <dd>
              {attempt.named.map((part) => (
                <>
                  <PartLink part={part} />{' '}
                </>
              ))}
            </dd>
          </>
        )}
        {fate !== 'failed' && (
          <>
            <dt>Cost</dt>
            <dd id="attempt-cost">
              {cost
                ? `${figure(cost[0])} → ${figure(cost[1])} ${history.data.cost.unit}, ${difference(cost)}`
                : 'not measured'}
            </dd>
          </>
        )}
      </dl>
      {events !== undefined && changeCount > 0 && (
        <details id="events">
          <summary>{counted(changeCount, 'change')}</summary>
          <pre>
            {events.join('\n')}
            {changeCount > events.length && `\n… and ${figure(changeCount - events.length)} more`}
          </pre>
        </details>
      )}
      {edits?.length ? (
        <Edits history={history} address={address} edits={edits} />
      ) : (
        <p class="note">{whyNoDiff(history, attempt)}</p>
      )}
    </>
  );
}

function whyNoDiff({ data }: History, { fate, edits, changeCount }: Attempt): string {
  if (fate === 'running') return 'All that it had changed was rolled back.';
  if (edits === undefined) return ['The diff of this attempt was left out.', ...data.notes].join(' ');
  return changeCount === 0 ? 'It left no change.' : 'Its changes leave the text as it was.';
}
