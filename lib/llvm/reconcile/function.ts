import { EditError } from '../../core/stream/edit-error.js';
import { withAttribute, type AttributeList } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import { Editor } from '../../ir/reconcile/editor.js';
import { Matching } from '../../ir/reconcile/matching.js';
import type { Value } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { addressTakersOf, isDiscardable, isDeclaration } from '../ir/globals.js';
import { holderOf } from '../ir/holders.js';
import { FunctionMetadata } from './function-metadata.js';
import { Imports } from './imports.js';
import { LlvmTranslation } from './translation.js';
import { TypeMap } from './types.js';

/** Edits a function until it equals one of another module, and gives its own module what the function newly needs. */
export function reconcileFunction(target: Operation, source: Operation): void {
  const module = target.parent!;
  if (module.attribute('typedPointers') !== source.parent!.attribute('typedPointers')) {
    const reason = 'only one of the two modules has typed pointers';
    throw new EditError('conflict', `cannot reconcile one function: ${reason}`, target);
  }
  const types = new TypeMap(module, source.parent!, 'function');
  types.matchNumbered(target, source);
  const metadata = new FunctionMetadata(target, source, types);
  const translation = new LlvmTranslation(module, types, metadata.nodes);
  const matching = new Matching(target, source, translation);
  translation.matchByPlace(matching);

  const imports = new Imports(target, source, types);
  const followers = findFollowers(matching, imports);
  for (const user of [source, ...followers.keys()]) imports.addUsedBy(user);
  metadata.translate(source);
  metadata.refuseOrphans(source);
  // A global can have metadata, and metadata can name a global. The loop also reaches what it adds.
  const addHolders = (): void => {
    for (const node of metadata.nodes.created.keys()) {
      const holder = holderOf(node, source.parent!);
      if (holder !== undefined && !imports.missing.has(holder)) imports.addHolder(holder);
    }
  };
  addHolders();
  for (const op of imports.missing.keys()) {
    metadata.translate(op);
    addHolders();
  }

  const comdats = newComdats(target, source, imports);
  const editor = new Editor(matching, translation, {
    attributes: attributesFor(target, source),
    outside: imports.found,
    imports: imports.missing,
    followers,
  });
  target.context.batch(() => {
    editor.edit();
    append(module, 'types', types.created);
    append(module, 'comdats', comdats);
    append(module, '!llvm.dbg.cu', metadata.newCompileUnits());
    for (const [global, old] of imports.found) raiseAlignment(old, global);
  });
  metadata.finish();
}

/** `extract` makes a function external, so that a tool does not drop it. That is not the tool's doing. */
function attributesFor(target: Operation, source: Operation): AttributeList {
  const wasExposed = isDiscardable(target) && source.attribute('linkage') === undefined && !isDeclaration(source);
  return wasExposed
    ? withAttribute(source.attributeList, 'linkage', target.attribute('linkage'))
    : source.attributeList;
}

/** The variables that hold addresses of the function's blocks, which have to follow those blocks, by their source. */
function findFollowers({ target, surplus }: Matching, imports: Imports): Map<Operation, Operation> {
  const followers = new Map<Operation, Operation>();
  for (const user of addressTakersOf(imports.root)) {
    const old = user.name === 'global' ? imports.counterpartOf(user) : undefined;
    if (old !== undefined) followers.set(user, old);
  }
  const following = new Set(followers.values());
  for (const user of addressTakersOf(target)) {
    const wanted = user.name === 'global' && !following.has(user) ? imports.sourceOf(user) : undefined;
    if (wanted !== undefined && !isDeclaration(wanted)) followers.set(wanted, user);
  }
  for (const old of followers.values()) following.add(old);
  for (const block of surplus.blocks) {
    const user = block.users.find((each) => !target.contains(each) && !following.has(each));
    if (user) throw new EditError('in-use', `cannot reconcile: ${block} is to go, but ${user} has its address`, block);
  }
  return followers;
}

function newComdats(target: Operation, source: Operation, imports: Imports): (readonly [string, string])[] {
  const names = new Set([source, ...imports.missing.keys()].map((op) => attributeOf(op, 'comdat')));
  names.delete(undefined);
  names.delete(attributeOf(target, 'comdat'));
  if (names.size === 0) return [];
  for (const [name] of attributeOf(target.parent!, 'comdats') ?? []) names.delete(name);
  return (attributeOf(source.parent!, 'comdats') ?? []).filter(([name]) => names.has(name));
}

/** A function pass may align a variable more strictly, and the code that it writes then relies on that. */
function raiseAlignment(old: Value | Block, global: Value | Block): void {
  if (old.kind === 'block' || global.kind === 'block' || old.definition!.name !== 'global') return;
  const wanted = attributeOf(global.definition!, 'align') ?? 0;
  if (wanted > (attributeOf(old.definition!, 'align') ?? 0)) old.definition!.setAttribute('align', wanted);
}

function append(module: Operation, name: string, items: AttributeList): void {
  if (items.length > 0) module.setAttribute(name, [...((module.attribute(name) ?? []) as AttributeList), ...items]);
}
