// Inlines a C program by trial inside one transaction, shows what was tried and kept, and then takes it all back.
import { readFileSync } from 'node:fs';
import { runPipeline, Tracker } from 'rewind-ir';
import { asProgram, codeSize, parse, print } from 'rewind-ir/llvm';

const CLEAN_UP = 'fixpoint(instsimplify,early-cse,simplifycfg,dce)';

const module = parse(readFileSync(new URL('shapes.ll', import.meta.url)));
const original = print(module);
const program = asProgram(module);
const events = { edit: 0, revert: 0 };
module.context.changes$.subscribe((change) => events[change.origin]++);

const checkpoint = new Tracker(module.context).checkpoint();
console.log(`shapes.ll, from clang: about ${codeSize(module)} bytes of code`);
runPipeline(program, `mem2reg,${CLEAN_UP}`);
console.log(`After cleaning up: ${codeSize(module)}\n`);

const narrator = {
  settled({ pass, outcome, reason }) {
    if (pass === 'inline') console.log(`${outcome.padEnd(8)}  ${reason}`);
  },
};
runPipeline(program, `inline(${CLEAN_UP}),globaldce`, { observers: [narrator] });
console.log(`\nAfter inlining what paid: ${codeSize(module)}`);
console.log(`The stream carried ${events.edit} edits, and ${events.revert} of them were taken back.`);

checkpoint.revert();
console.log(
  `Reverting the other ${checkpoint.changeCount} gives the original back exactly: ${print(module) === original}`,
);
