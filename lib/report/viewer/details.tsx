/* What stands beside the list of attempts: a function, a step, or both. */
import type { VNode } from 'preact';
import { ABSENT } from '../report-data.js';
import { linkTo, type Address } from './address.js';
import { Edits } from './code.js';
import { counted, difference, figure } from './format.js';
import { stepsAround, type History, type Part, type Step } from './history.js';
import { classOf, PartLink, StepLink } from './links.js';

interface Props {
  readonly history: History;
  readonly address: Address;
}

export function FunctionHeading({ history, address, part }: Props & { part: Part }): VNode {
  const { attempts, kept, reverted, saving } = part;
  const effect =
    saving && `They ${saving < 0 ? 'added' : 'saved'} ${figure(Math.abs(saving))} ${history.data.cost.unit}.`;
  return (
    <section id="function">
      <h2>
        <span class="name">{part.label}</span> {part.text?.[1] === ABSENT && <span class="tag">erased</span>}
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
      <h2 id="step">Before and after the whole run</h2>
      <Edits key={part.name} history={history} address={address} edits={[{ part, before, after }]} />
    </>
  );
}

export function StepDetails({ history, address, step }: Props & { step: Step }): VNode {
  const { cost, events, changeCount, fate } = step;
  const around = stepsAround(step);
  const undoer = around.findLast((outer) => outer.fate !== 'kept' && outer.fate !== 'taken back');
  const isInView = ({ part }: { part: Part }): number => Number(part.name === address.function);
  const edits = step.edits?.toSorted((a, b) => isInView(b) - isInView(a));
  return (
    <>
      <h2 id="step">
        {step.pass} on <PartLink part={step.part} />:{' '}
        <span class={classOf(fate)}>{fate === 'running' ? 'the run ended in it' : fate}</span>
      </h2>
      <dl>
        <dt>Step</dt>
        <dd>
          {figure(step.number)} of {figure(history.steps.length)}
          {step.parent && (
            <>
              , inside <StepLink step={step.parent} from={address} />
            </>
          )}
        </dd>
        {(step.reason || fate === 'taken back') && (
          <>
            <dt>Why</dt>
            <dd id="reason">
              {fate === 'taken back' && (
                <>
                  It was undone with <StepLink step={undoer!} from={address} />
                  {undoer!.reason && ` (${history.reasonOf(undoer!)})`}.{' '}
                </>
              )}
              {history.reasonOf(step)}
            </dd>
          </>
        )}
        {step.named.length > 0 && (
          <>
            <dt>See also</dt>
            <dd>
              {step.named.map((part) => (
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
            <dd id="step-cost">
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
        <p class="note">{whyNoDiff(history, step)}</p>
      )}
    </>
  );
}

function whyNoDiff({ data }: History, { fate, edits, changeCount }: Step): string {
  if (fate === 'running') return 'All that it had changed was rolled back.';
  if (edits === undefined) return ['The diff of this step was left out.', ...data.notes].join(' ');
  return changeCount === 0 ? 'It left no change.' : 'Its changes leave the text as it was.';
}
