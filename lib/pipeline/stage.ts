import { PipelineError, type Pass, type PassTools, type Pipeline, type Stage } from './pass.js';
import type { Run } from './run.js';
import { awaited, finishNow, type Work } from './work.js';

/** Gives every form of pipeline one shape. Passes on units that follow each other finish one unit before the next. */
export function toStage<Root, Unit>(pipeline: Pipeline<Root, Unit>): Stage<Root, Unit> {
  if (!isList(pipeline))
    return 'execute' in Object(pipeline) ? (pipeline as Stage<Root, Unit>) : passStage(pipeline as Pass<Root, Unit>);
  const stages = pipeline.map(toStage);
  if (stages.length === 1) return stages[0];
  if (stages.every((stage) => stage.scope === 'unit')) return inTurn('unit', stages);
  const groups: Stage<Root, Unit>[][] = [];
  for (const stage of stages) {
    if (stage.scope === 'unit' && groups.at(-1)?.[0].scope === 'unit') groups.at(-1)!.push(stage);
    else groups.push([stage]);
  }
  return inTurn(
    'root',
    groups.map((group) => onRoot(toStage(group))),
  );
}

/** The stage, made to take the whole program. */
export function onRoot<Root, Unit>(stage: Stage<Root, Unit>): Stage<Root, Unit> {
  if (stage.scope === 'root') return stage;
  return {
    name: stage.name,
    scope: 'root',
    *execute(_, run) {
      let changed = false;
      for (const unit of [...run.program.units()])
        if (run.admits(unit) && (yield* stage.execute(unit, run))) changed = true;
      return changed;
    },
  };
}

export function checkPass(pass: unknown): void {
  const { name, run, scope = 'unit' } = Object(pass) as Partial<Pass<unknown, unknown>>;
  if (typeof name === 'string' && typeof run === 'function' && (scope === 'unit' || scope === 'root')) return;
  if (typeof pass === 'string')
    throw new PipelineError(`'${pass}' is text, which must be the whole pipeline: here, give the pass itself`);
  const which = typeof name === 'string' ? `'${name}'` : 'this';
  throw new PipelineError(
    `${which} is not a pass, which is an object with a name, a function run, and optionally scope: 'root'`,
  );
}

function isList<Root, Unit>(pipeline: Pipeline<Root, Unit>): pipeline is readonly Pipeline<Root, Unit>[] {
  return Array.isArray(pipeline);
}

function inTurn<Root, Unit>(scope: 'unit' | 'root', stages: readonly Stage<Root, Unit>[]): Stage<Root, Unit> {
  return {
    name: stages.map((stage) => stage.name).join(),
    scope,
    *execute(subject, run) {
      let changed = false;
      for (const stage of stages) if (yield* stage.execute(subject, run)) changed = true;
      return changed;
    },
  };
}

function passStage<Root, Unit>(pass: Pass<Root, Unit>): Stage<Root, Unit> {
  checkPass(pass);
  const options = Object.entries(pass.options ?? {}).map(([name, value]) => `${name}=${value}`);
  const spelling = options.length === 0 ? pass.name : `${pass.name}<${options.join(';')}>`;
  return {
    name: pass.name,
    scope: pass.scope ?? 'unit',
    *execute(subject, run) {
      if (pass.scope !== 'root' && run.program.isLive?.(subject as Unit) === false) return false;
      const edit = (): unknown => pass.run(subject as Root & Unit, toolsFor(pass, subject, run));
      return yield* run.guarded(
        pass.name,
        subject,
        edit,
        !(run.focus && 'isTrusted' in pass && pass.isTrusted),
        spelling,
      );
    },
  };
}

function toolsFor<Root, Unit>(pass: Pass<Root, Unit>, subject: Root | Unit, run: Run<Root, Unit>): PassTools<Root> {
  const { context, root } = run.program;
  return {
    context,
    root,
    options: pass.options ?? {},
    get recent() {
      return run.focus?.changes;
    },
    speculate(name, body) {
      let keep = false;
      const decide = function* (): Work<{ keep: boolean }> {
        keep = yield* awaited(body());
        if (typeof keep !== 'boolean')
          throw new TypeError(`the body of speculate() must return true or false, not ${keep}`);
        return { keep };
      };
      finishNow(
        run.attempt(name, subject, decide, { withinPass: true }),
        'speculate() cannot wait: use transactAsync()',
      );
      return keep;
    },
  };
}
