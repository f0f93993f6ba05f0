import type { Context } from '../../core/stream/context.js';
import { AttributeGroup } from '../ir/metadata.js';
import { ATTRIBUTES, isCallingConvention } from './keywords.js';
import type { Lexer } from './lexer.js';

/** A node in a tree of lists. The items on the way to it make up its list. */
interface ListNode {
  list: readonly (string | AttributeGroup)[] | undefined;
  readonly longer: Map<string | AttributeGroup, ListNode>;
}

/** Reads the attributes of functions, calls and parameters. They hold no reference to a value, so each stays text. */
export class AttributeReader {
  private readonly groups = new Map<number, AttributeGroup>();
  /** Thousands of parameters have the same few attributes. */
  private readonly texts = new Map<string, string>();
  private readonly lists: ListNode = { list: undefined, longer: new Map() };

  constructor(
    private readonly context: Context,
    private readonly lexer: Lexer,
  ) {}

  callingConvention(): string | undefined {
    const { lexer } = this;
    const { word, start } = lexer;
    if (word === '' || !isCallingConvention(word)) return undefined;
    lexer.advance();
    if (word === 'cc') lexer.expectCount();
    else if (word === 'riscv_vls_cc') lexer.skipGroup();
    return lexer.since(start);
  }

  /** The attributes of a parameter or a result; empty if there are none. */
  parameterAttributes(): string {
    const { start, word } = this.lexer;
    if (!this.skipAttribute('inline')) return '';
    while (this.skipAttribute('inline'));
    const isOneWord = this.lexer.previousEnd === start + word.length;
    if (isOneWord) return word;
    const source = this.lexer.text.slice(start, this.lexer.previousEnd);
    let text = this.texts.get(source);
    if (text === undefined) {
      text = this.lexer.since(start);
      this.texts.set(source, text);
    }
    return text;
  }

  /** Undefined if there are none. The `align` of a global is its own alignment, and is left for the caller. */
  functionAttributes(owner: 'call' | 'global'): readonly (string | AttributeGroup)[] | undefined {
    const { lexer } = this;
    const list: (string | AttributeGroup)[] = [];
    for (;;) {
      const { start, name } = lexer;
      if (lexer.take('#0')) list.push(this.group(name as number));
      else if ((owner === 'call' || lexer.word !== 'align') && this.skipAttribute('inline'))
        list.push(lexer.since(start));
      else return list.length === 0 ? undefined : this.frozen(list);
    }
  }

  /** A frozen list with these items. Equal lists are one, since to freeze each would take longer than to read it. */
  frozen<Item extends string | AttributeGroup>(items: readonly Item[]): readonly Item[] {
    let node = this.lists;
    for (const item of items) {
      let next = node.longer.get(item);
      if (next === undefined) {
        next = { list: undefined, longer: new Map() };
        node.longer.set(item, next);
      }
      node = next;
    }
    node.list ??= Object.freeze(items.slice());
    return node.list as readonly Item[];
  }

  /** What follows `attributes`. LLVM merges the definitions of a group that has several. */
  defineGroup(): void {
    const { lexer } = this;
    const group = this.group(lexer.expectName('#0', 'the number of an attribute group') as number);
    const attributes = [...group._attributes];
    lexer.expect('=');
    lexer.expect('{');
    for (let { start } = lexer; this.skipAttribute('group'); { start } = lexer) attributes.push(lexer.since(start));
    if (!lexer.take('}')) lexer.unexpected("an attribute or '}'");
    group._attributes = attributes;
  }

  /** Every group, in order. As in LLVM, one that is never defined is empty. */
  finish(): AttributeGroup[] {
    return [...this.groups.values()].sort((left, right) => left.number! - right.number!);
  }

  private group(number: number): AttributeGroup {
    let group = this.groups.get(number);
    if (group === undefined) {
      group = new AttributeGroup(this.context, number);
      this.groups.set(number, group);
    }
    return group;
  }

  private skipAttribute(place: 'inline' | 'group'): boolean {
    const { lexer } = this;
    if (lexer.take('string')) {
      if (lexer.take('=')) lexer.expectString();
      return true;
    }
    const word = lexer.takeOneOf(ATTRIBUTES);
    if (word === undefined) return false;
    if (lexer.at('(')) lexer.skipGroup();
    else if ((place === 'group' && lexer.take('=')) || word === 'align') lexer.expectCount();
    return true;
  }
}
