import { EditError } from '../../core/stream/edit-error.js';
import type { Operation } from '../../ir/operation.js';
import { blocksOf, rootOf } from '../../ir/walk.js';
import { LOCATION, PROPERTIES, symbolNameOf } from '../dialect.js';
import { SYMBOL_OR_STRING, symbolsUsedBy } from '../extract.js';
import { textsReachedFrom } from './aliases.js';
import { keysIn } from './resources.js';
import { findSymbol } from './symbols.js';

/** The attributes that two symbols of equal content may differ in. */
const NOT_CONTENT: ReadonlySet<string> = new Set(['sym_name', LOCATION, PROPERTIES]);
/** Where `memref.global` and the globals of other dialects have their first value. */
const VALUE_ATTRIBUTES = ['initial_value', 'value'];

const uses = (user: Operation, symbol: Operation): boolean => symbolsUsedBy(user).includes(symbolNameOf(symbol)!);

/**
 * Finds the target's symbol for each one beside the source that a function needs, or else plans to copy it. A tool that
 * has seen only a part of the module may have given a new private symbol a name that is in use, so that gets another.
 */
export class Imports {
  /** What is to be copied. */
  readonly missing = new Map<Operation, undefined>();
  /** The target's name for each symbol of the source that has been settled. */
  private readonly names = new Map<string, string>();
  private isRenaming = false;

  /** If the source `keepsSymbols`, a symbol of its that has the name of one of the module's is that one. */
  constructor(
    private readonly target: Operation,
    private readonly source: Operation,
    private readonly keepsSymbols: boolean,
  ) {
    const users = [source];
    // The loop also reaches what it adds.
    for (const user of users) {
      for (const name of symbolsUsedBy(user)) {
        const symbol = this.names.has(name) ? undefined : findSymbol(source.block!, name);
        if (symbol === undefined || symbol === source) continue;
        this.settle(symbol, name);
        if (this.missing.has(symbol)) users.push(symbol);
      }
    }
  }

  /** The text of an attribute of the source, with the target's names for the symbols in it. */
  inAttribute(attribute: string, text: string): string {
    if (!this.isRenaming) return text;
    const isChanged = (name: string): boolean => (this.names.get(name) ?? name) !== name;
    if (attribute === 'sym_name') return isChanged(text.slice(1, -1)) ? `"${this.names.get(text.slice(1, -1))}"` : text;
    return text.replace(SYMBOL_OR_STRING, (word, quoted?: string, bare?: string) => {
      const name = quoted ?? bare;
      return name !== undefined && isChanged(name) ? word.replace(name, () => this.names.get(name)!) : word;
    });
  }

  private settle(symbol: Operation, wanted: string): void {
    for (let count = 0; ; count++) {
      const name = count === 0 ? wanted : `${wanted}_${count}`;
      if (count > 0 && (findSymbol(this.source.block!, name) || [...this.names.values()].includes(name))) continue;
      const old = findSymbol(this.target.block!, name);
      if (old !== undefined && !this.isSame(symbol, old)) continue;
      if (count > 0 && wanted === symbolNameOf(this.target))
        throw new EditError('conflict', `cannot reconcile @${wanted}: the source has another symbol of that name`);
      if (old === undefined) this.missing.set(symbol, undefined);
      this.names.set(wanted, name);
      this.isRenaming ||= count > 0;
      return;
    }
  }

  private isSame(symbol: Operation, old: Operation): boolean {
    if (this.keepsSymbols || !isPrivateDefinition(symbol)) return true;
    if (isPlainConstant(symbol)) return contentOf(symbol) === contentOf(old);
    if (this.haveSameUser(symbol, old)) return true;
    const isOldUsed = old.block!.operations.some((user) => uses(user, old));
    return !isOldUsed && contentOf(symbol) === contentOf(old);
  }

  /** Whether something uses the one in the source, and the other in the module, or did through what the tool has inlined. */
  private haveSameUser(symbol: Operation, old: Operation): boolean {
    const { source, target } = this;
    if (uses(target, old) && uses(source, symbol)) return true;
    const twinOf = (user: Operation): Operation[] | Operation =>
      user === source ? target : (findSymbol(target.block!, symbolNameOf(user) ?? '') ?? []);
    const users = new Set(source.block!.operations.filter((user) => uses(user, symbol)).flatMap(twinOf));
    // The loop also reaches what it adds.
    for (const user of users) {
      if (uses(user, old)) return true;
      const gone = symbolsUsedBy(user).filter((name) => findSymbol(source.block!, name) === undefined);
      for (const each of gone.flatMap((name) => findSymbol(target.block!, name) ?? [])) users.add(each);
    }
    return false;
  }
}

/** A declaration is private too, but it stands for what has that name in another module. */
function isPrivateDefinition(symbol: Operation): boolean {
  const isPrivate =
    symbol.attribute('sym_visibility') === '"private"' ||
    /<(private|internal)>/.test(String(symbol.attribute('linkage')));
  const hasValue = VALUE_ATTRIBUTES.some((name) => symbol.attribute(name) !== undefined);
  return isPrivate && (hasValue || blocksOf(symbol).length > 0);
}

/** Whether its attributes say all about it, so that a needless copy of it does no harm. */
function isPlainConstant(symbol: Operation): boolean {
  const standsAlone = blocksOf(symbol).length === 0 && symbolsUsedBy(symbol).length === 0;
  return symbol.attribute('constant') === true && standsAlone && keysIn(symbol).length === 0;
}

/** A text that is the same for two symbols only if they hold the same. */
function contentOf(symbol: Operation): string {
  const operations = [symbol, ...symbol.walk()];
  const values = operations.flatMap((op) => [...op.results, ...blocksOf(op).flatMap((block) => block.arguments)]);
  const numbers = new Map(values.map((value, number) => [value, number]));
  const texts = operations.map((op) => {
    const attributes = [...op.attributes].filter(([name]) => !NOT_CONTENT.has(name)).map(String);
    const operands = op.operands.map((value) => numbers.get(value as (typeof values)[number]));
    return [op.name, ...attributes.sort(), ...operands, ...op.results.map(({ type }) => type.text)].join(' ');
  });
  return [...textsReachedFrom([texts.join('\n')], rootOf(symbol))].join('\n');
}
