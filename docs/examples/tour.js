// Transforms a file from clang inside a transaction, watches the edits, and gets the original back.
import { readFileSync } from 'node:fs';
import { runPipeline, Tracker } from 'rewind-ir';
import { asProgram, parse, print } from 'rewind-ir/llvm';

const module = parse(readFileSync(new URL('shapes.ll', import.meta.url)));
const original = print(module);
module.context.changes$.subscribe(({ origin, kind, target, node }) => console.log(origin, kind, target, String(node)));

const checkpoint = new Tracker(module.context).checkpoint();
[...module.walk()].find((op) => op.name === 'store').erase();
runPipeline(asProgram(module), 'dce');
checkpoint.revert();
console.log('The original is back:', print(module) === original);
