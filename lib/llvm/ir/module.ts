import { assertContext, Context } from '../../core/stream/context.js';
import { Block } from '../../ir/block.js';
import { Operation } from '../../ir/operation.js';
import { llvm } from './dialect.js';

/** A new, empty module. Its one block holds its functions and globals, whose names must differ. */
export function createModule(context = new Context()): Operation {
  assertContext(context, 'createModule()');
  const module = Operation.create(context, llvm, 'module', { regions: 1 });
  const body = new Block(context).initAsGlobalScope();
  context.silently(() => body.insertAtEnd(module.regions[0]));
  return module;
}
