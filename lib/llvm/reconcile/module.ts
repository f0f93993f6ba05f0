import type { Operation } from '../../ir/operation.js';
import { Editor } from '../../ir/reconcile/editor.js';
import { Matching } from '../../ir/reconcile/matching.js';
import { attributeOf } from '../ir/attributes.js';
import type { MetadataNode } from '../ir/metadata.js';
import { nodesUsedBy } from '../ir/used-metadata.js';
import { NodeEquality } from './node-equality.js';
import { byHash, hashOf } from './node-index.js';
import { NodeMap, type NodeSearch } from './nodes.js';
import { NewTable } from './tables.js';
import { LlvmTranslation } from './translation.js';
import { TypeMap } from './types.js';

/** Edits a module until it equals another. Its tables end up with what the source's have, and no more. */
export function reconcileModule(target: Operation, source: Operation): void {
  const types = new TypeMap(target, source, 'module');
  const nodes = new NodeMap(target.context, new NodeEquality(), searchIn(target, types));
  const translation = new LlvmTranslation(target, types, nodes);
  const matching = new Matching(target, source, translation);
  translation.matchByPlace(matching);

  const structs = attributeOf(source, 'types')?.map((struct) => types.of(struct));
  const groups = translation.groups.tableLike(source);
  const metadata = metadataTable(target, source, nodes);
  const editor = new Editor(matching, translation);
  target.context.batch(() => {
    target.setAttribute('types', structs);
    target.setAttribute('attributeGroups', groups);
    target.setAttribute('metadata', metadata);
    editor.edit();
  });
}

function metadataTable(target: Operation, source: Operation, nodes: NodeMap): MetadataNode[] | undefined {
  const wanteds = attributeOf(source, 'metadata') ?? [];
  // The numbers that stay in use have to be known before a copy takes one.
  for (const wanted of wanteds) nodes.find(wanted);
  const staying = attributeOf(target, 'metadata')?.filter((old) => nodes.equality.isClaimed(old));
  const table = new NewTable(staying ?? [], wanteds);
  nodes.table = table;
  for (const wanted of wanteds) nodes.of(wanted);
  nodes.table = undefined;
  return table.finish();
}

/** Any node of the module can stand for one of the source. The one that has the same number is tried first. */
function searchIn(module: Operation, types: TypeMap): NodeSearch {
  const byNumber = new Map(attributeOf(module, 'metadata')?.map((node) => [node.number, node]));
  let index: Map<number, MetadataNode[]> | undefined;
  return {
    text: (text) => types.inText(text),
    allows: () => true,
    *candidates(wanted) {
      const namesake = byNumber.get(wanted.number);
      if (namesake !== undefined) yield namesake;
      index ??= byHash(nodesUsedBy(module, () => true));
      yield* index.get(hashOf(wanted)) ?? [];
    },
  };
}
