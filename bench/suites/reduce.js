// Reducing, against llvm-reduce with the same test script, and with a predicate in the same process.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { instructionCount } from 'rewind-ir';
import { Call, parse, print } from 'rewind-ir/llvm';
import { reduce } from 'rewind-ir/reduce';
import { CLI, file, has, race, report, scratch } from '../support/measure.js';
import { readModule, sitesOf } from '../support/workload.js';

const start = performance.now();
const module = readModule();
print(module);
const readAndPrint = performance.now() - start;

const middleOf = (list) => list[list.length >> 1];
const callee = middleOf(
  [...module.walk()].map((op) => Call.of(op)?.calleeName).filter((name) => /^\w+$/.test(name ?? '-')),
);
const site = middleOf(sitesOf(module).filter((op) => op.operands.every((each) => each.kind !== 'constant')));
const PATTERNS = [`call .*@${callee}(`, `= ${site.name} .*${site.result.type} %.*, %`];

if (has('llvm-reduce-22', 'Reducing against llvm-reduce', 'llvm-22')) {
  const rows = PATTERNS.map((pattern) => {
    const script = join(scratch, 'test.sh');
    writeFileSync(script, `#!/bin/sh\ngrep -q -e '${pattern}' "$1"\n`);
    chmodSync(script, 0o755);
    const commands = [
      [process.execPath, CLI, 'reduce', file, '--test', script, '-o', 'ours.ll'],
      ['llvm-reduce-22', `--test=${script}`, file, '-o', 'theirs.ll'],
    ];
    const [ours, theirs] = race(commands, 5);
    const [ourSize, theirSize] = ['ours.ll', 'theirs.ll'].map((name) =>
      instructionCount(parse(readFileSync(join(scratch, name)))),
    );
    return {
      survives: pattern,
      'our instructions': ourSize,
      'its instructions': theirSize,
      'ours, s': ours,
      'llvm-reduce, s': theirs,
      ratio: ours / theirs,
    };
  });
  report('Reducing with a test script', rows);
}

const reduceStart = performance.now();
const { instructions, tests } = await reduce(module, () =>
  [...module.walk()].some((op) => Call.of(op)?.calleeName === callee),
);
const milliseconds = performance.now() - reduceStart;
report('Reducing with a predicate in the process', [
  {
    instructions,
    tests,
    ms: milliseconds,
    'reading and printing, ms': readAndPrint,
    ratio: milliseconds / readAndPrint,
  },
]);
