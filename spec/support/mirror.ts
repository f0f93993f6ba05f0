/** A copy of the IR's structure that, after its start, learns of edits from events alone. */
export class Mirror {
  #records = new Map();

  constructor(root) {
    this.root = root;
    this.#learn(root);
    // A new node is read just before its first event, when it is still as it was created.
    root.context.before$.subscribe((change) =>
      [change.node, change.to?.parent, change.to].forEach((each) => this.#learn(each)),
    );
    root.context.changes$.subscribe((change) => this.#follow(change));
  }

  /** The first node under the root of which the mirror has another picture than the IR. */
  findDifference(node = this.root) {
    const [mirrored, real] = [this.#records.get(node), read(node)];
    const same = (left, right) => left.length === right.length && left.every((each, at) => each === right[at]);
    const flat = (record) =>
      Object.values(record).flatMap((field) => (field instanceof Map ? [...field].sort().flat() : [field].flat()));
    if (!same(flat(mirrored), flat(real))) return node;
    return children(real)
      .map((child) => this.findDifference(child))
      .find(Boolean);
  }

  #learn(node) {
    if (!(node?.kind || node?.blocks) || this.#records.has(node)) return;
    this.#records.set(node, read(node));
    for (const child of children(read(node))) this.#learn(child);
  }

  #follow({ kind, target, node, from, to, index, name, uses }) {
    const record = (each) => this.#records.get(each);
    if (target === 'uses') for (const use of uses) record(use.user)[use.role][use.index] = to;
    else if (target === 'operand' || target === 'successor')
      record(node)[target].splice(index, kind === 'insert' ? 0 : 1, ...(to ? [to] : []));
    else if (target === 'name' || target === 'type') record(node)[target] = to;
    else if (target === 'attribute') record(node).attributes[to === undefined ? 'delete' : 'set'](name, to);
    else if (target !== 'erased') {
      if (from) record(from.parent)[target].splice(record(from.parent)[target].indexOf(node), 1);
      const list = to && record(to.parent)[target];
      list?.splice(to.index ?? (to.next ? list.indexOf(to.next) : list.length), 0, node);
    }
  }
}

function read(node) {
  if (node.blocks) return { block: node.blocks };
  if (node.kind === 'block') return { name: node.name, argument: [...node.arguments], operation: node.operations };
  if (node.kind !== 'operation') return { name: node.name, type: node.type, attributes: node.attributes };
  return {
    operand: node.operands,
    successor: node.successors,
    attributes: node.attributes,
    parts: [...node.results, ...node.regions],
  };
}

const children = (record) =>
  [record.block, record.argument, record.operation, record.parts].flatMap((list) => list ?? []);
