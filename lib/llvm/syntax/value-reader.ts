import type { Context } from '../../core/stream/context.js';
import { words, wordSet } from '../../ir/text/words.js';
import type { Value } from '../../ir/value.js';
import {
  aggregateParts,
  Constants,
  whyNotAggregate,
  type ConstantForm,
  type ConstantPart,
  type LlvmConstant,
} from '../ir/constants.js';
import {
  CASTS,
  FLAG_RANKS,
  FLOAT_BINARY,
  FLOAT_PREDICATES,
  INTEGER_BINARY,
  INTEGER_PREDICATES,
} from '../ir/opcodes.js';
import { typeOf, type IntegerType, type LlvmType } from '../ir/types.js';
import type { Lexer } from './lexer.js';
import { normalBytes, quote, spellName } from './strings.js';
import { Symbols, type Name } from './symbols.js';
import { WrongPointerMode, type TypeReader } from './type-reader.js';

const CLOSERS = { struct: '}', array: ']', vector: '>' } as const;

/** Every opcode that some version from 14 to 22 allows in a constant. */
const EXPRESSIONS: ReadonlySet<string> = new Set([
  ...INTEGER_BINARY,
  ...FLOAT_BINARY,
  ...CASTS,
  ...words('getelementptr icmp fcmp fneg select ptrauth'),
  ...words('extractelement insertelement shufflevector extractvalue insertvalue'),
]);
const LITERALS = wordSet('true false null none undef poison zeroinitializer');
const HEXADECIMAL = /^[us]0x[\da-fA-F]+$/;
const ASM_FLAGS = wordSet('sideeffect alignstack inteldialect unwind');

/** Reads operands: names and constants. */
export class ValueReader {
  readonly globals: Symbols;
  /** The names of the function being read; null outside one, and inside a constant. */
  locals: Symbols | null = null;
  readonly constants: Constants;
  /** Each function's names, which a block address anywhere in the file can ask for. */
  private readonly functions = new Map<Name, { readonly symbols: Symbols; readonly offset: number }>();
  private readonly hasBlockAddresses: boolean;
  /** Looking here is faster than the context's weak table. */
  private readonly literals = new Map<LlvmType, Map<string | number, LlvmConstant>>();

  constructor(
    private readonly context: Context,
    private readonly lexer: Lexer,
    private readonly types: TypeReader,
  ) {
    this.globals = new Symbols('@', context, lexer, types);
    this.constants = Constants.of(context);
    this.hasBlockAddresses = lexer.text.includes('blockaddress');
  }

  /** The names of a function. They are kept beyond its end only if a block address could need them. */
  symbolsOf(name: Name, offset: number): Symbols {
    const known = this.functions.get(name)?.symbols;
    if (known) return known;
    const symbols = new Symbols('%', this.context, this.lexer, this.types);
    if (this.hasBlockAddresses) this.functions.set(name, { symbols, offset });
    return symbols;
  }

  finish(): void {
    this.globals.close();
    for (const [name, { symbols, offset }] of this.functions) {
      if (symbols.pending.size > 0) this.lexer.fail(`@${spellName(name)} is not a function with a body`, offset);
    }
  }

  typedValue(): Value {
    return this.value(this.types.valueType());
  }

  value(type: LlvmType): Value {
    const { lexer } = this;
    const { token, name, start } = lexer;
    if (token === '%name' || token === '@name') {
      const symbols =
        token === '@name' ? this.globals : (this.locals ?? lexer.fail('a constant cannot use a local value'));
      if (token === '@name' && type.kind !== 'pointer') lexer.fail(`a global is a pointer, not ${type}`);
      lexer.advance();
      return symbols.value(name, type, start);
    }
    const isNumber = token === 'integer' || token === 'float';
    if (isNumber || LITERALS.has(lexer.word) || HEXADECIMAL.test(lexer.word)) return this.literal(type);
    const { locals } = this;
    this.locals = null;
    lexer.enter();
    const constant = this.composite(type);
    lexer.leave();
    this.locals = locals;
    return constant;
  }

  /** Moves past a value whose type is not known yet. */
  skipValue(): void {
    const { lexer } = this;
    if (lexer.word === 'asm') {
      this.inlineAssembly();
      return;
    }
    if (lexer.word === 'no_cfi' || lexer.word === 'dso_local_equivalent') lexer.advance();
    const isExpression = EXPRESSIONS.has(lexer.word) || lexer.word === 'blockaddress';
    if (!lexer.take('word') && !lexer.take('%name') && !lexer.take('@name')) lexer.unexpected('a function to call');
    if (!isExpression) return;
    this.expressionFlags();
    lexer.skipGroup();
  }

  private literal(type: LlvmType): LlvmConstant {
    const { lexer } = this;
    const key = lexer.smallInteger ?? (lexer.word || lexer.source);
    let known = this.literals.get(type);
    if (known === undefined) {
      known = new Map();
      this.literals.set(type, known);
    }
    let constant = known.get(key);
    if (constant === undefined) {
      const text = lexer.word || lexer.source;
      constant = this.newLiteral(type, text) ?? lexer.fail(`'${text}' cannot have type ${type}`);
      known.set(key, constant);
    }
    lexer.advance();
    return constant;
  }

  private newLiteral(type: LlvmType, text: string): LlvmConstant | undefined {
    const { constants } = this;
    if (type.kind === 'label' || type.kind === 'metadata') return undefined;
    if (this.lexer.at('float')) return type.kind === 'float' ? constants.compose(type, 'float', [text]) : undefined;
    switch (text) {
      case 'undef':
      case 'poison':
        return constants.keyword(type, text);
      case 'zeroinitializer':
        return constants.zero(type);
      case 'null':
      case 'none':
        return type.kind === (text === 'null' ? 'pointer' : 'token') ? constants.zero(type) : undefined;
      case 'true':
      case 'false':
        return type === this.types.types.i1 ? constants.boolean(text === 'true') : undefined;
      default:
        return type.kind === 'integer' ? this.integer(type, text) : undefined;
    }
  }

  private integer(type: IntegerType, text: string): LlvmConstant {
    if (!/^[us]/.test(text)) return this.constants.integer(type, BigInt(text));
    const bits = BigInt(text.slice(1));
    // LLVM reads the highest set bit of a signed hexadecimal number as its sign.
    return this.constants.integer(type, text[0] === 's' ? BigInt.asIntN(bits.toString(2).length, bits) : bits);
  }

  private composite(type: LlvmType): LlvmConstant {
    const { lexer } = this;
    const { word, start } = lexer;
    const compose = (form: ConstantForm, ...parts: ConstantPart[]): LlvmConstant =>
      this.constants.compose(type, form, parts);
    if (lexer.at('[') || lexer.at('{') || lexer.at('<')) return this.aggregate(type);
    if (word === 'asm') return compose('asm', this.inlineAssembly());
    if (EXPRESSIONS.has(word)) return this.constants.compose(type, 'expression', this.expression(type));
    if (lexer.takeWord('c')) {
      const [text, length] = normalBytes(lexer.at('string') ? lexer.source : lexer.unexpected('a string'));
      lexer.advance();
      if (type.kind !== 'array' || type.element !== this.types.types.i8 || type.length !== length) {
        lexer.fail(`this string has type [${length} x i8], not ${type}`, start);
      }
      return compose('string', `c${text}`);
    }
    if (lexer.takeWord('splat')) {
      lexer.expect('(');
      const element = this.typedValue();
      lexer.expect(')');
      if (type.kind !== 'vector' || type.element !== element.type)
        lexer.fail(`a splat of ${element.type} cannot have type ${type}`, start);
      return compose('splat', 'splat (', element, ')');
    }
    if (lexer.takeWord('blockaddress')) {
      lexer.expect('(');
      const symbols = this.symbolsOf(lexer.expectName('@name', 'a function'), start);
      lexer.expect(',');
      const block = symbols.block(lexer.expectName('%name', 'a block'), start);
      lexer.expect(')');
      return compose('blockaddress', 'blockaddress(', block, ')');
    }
    if (lexer.takeWord('dso_local_equivalent') || lexer.takeWord('no_cfi')) {
      return compose('alias', `${word} `, lexer.at('@name') ? this.value(type) : lexer.unexpected('a function'));
    }
    return lexer.unexpected('a value');
  }

  private aggregate(type: LlvmType): LlvmConstant {
    const { lexer } = this;
    const { start } = lexer;
    const angled = lexer.take('<');
    let kind: keyof typeof CLOSERS = 'vector';
    if (lexer.take('{')) kind = 'struct';
    else if (!angled && lexer.take('[')) kind = 'array';
    const elements = lexer.list(CLOSERS[kind], () => this.typedValue());
    if (angled && kind === 'struct') lexer.expect('>');
    if (type.kind !== kind || (type.kind === 'struct' && type.packed !== angled))
      lexer.fail(`this ${kind} cannot have type ${type}`, start);
    const cause = whyNotAggregate(type, elements);
    if (cause !== undefined && this.types.mode === 'typed') throw new WrongPointerMode('opaque');
    return cause === undefined
      ? this.constants.compose(type, 'aggregate', aggregateParts(type, elements))
      : lexer.fail(cause, start);
  }

  private inlineAssembly(): string {
    const { lexer } = this;
    let text = 'asm ';
    lexer.advance();
    for (let flag; (flag = lexer.takeOneOf(ASM_FLAGS));) text += `${flag} `;
    text += quote(lexer.expectString());
    lexer.expect(',');
    return `${text}, ${quote(lexer.expectString())}`;
  }

  private expression(type: LlvmType): ConstantPart[] {
    const { lexer } = this;
    const { word: opcode, start } = lexer;
    lexer.advance();
    let text = `${opcode} ${this.expressionFlags()}(`;
    lexer.expect('(');
    if (opcode === 'getelementptr') {
      text += `${this.types.type()}, `;
      lexer.expect(',');
    }
    const parts: ConstantPart[] = [];
    do {
      if (parts.length > 0) text += ', ';
      if (lexer.takeWord('inrange')) text += 'inrange ';
      if (lexer.at('integer') && parts.length > 0) text += lexer.expectCount();
      else {
        parts.push(text, this.typedValue());
        text = '';
      }
    } while (lexer.take(','));
    if (CASTS.has(opcode)) {
      lexer.expectWord('to');
      const target = this.types.type();
      if (target !== type) this.types.mismatch(`this cast gives ${target}, not ${type}`, start, target, type);
      text += ` to ${target}`;
    }
    lexer.expect(')');
    return [...parts, `${text})`];
  }

  /** Flags, a predicate or a range, each with a space after it. */
  private expressionFlags(): string {
    const { lexer } = this;
    let text = '';
    for (let { word, start } = lexer; ; { word, start } = lexer) {
      if (word !== 'inrange' && !FLAG_RANKS.has(word) && !INTEGER_PREDICATES.has(word) && !FLOAT_PREDICATES.has(word))
        return text;
      lexer.advance();
      if (word === 'inrange') lexer.skipGroup();
      text += `${lexer.since(start)} `;
    }
  }

  /** An aliasee may be a cast or an address computation with no type in front. This finds its type. */
  typeOfBareExpression(fallback: LlvmType): LlvmType {
    const { lexer } = this;
    const { start, word } = lexer;
    lexer.advance();
    this.expressionFlags();
    lexer.expect('(');
    if (word === 'getelementptr') {
      this.types.type();
      lexer.expect(',');
    }
    const source = typeOf(this.typedValue());
    const type = lexer.takeWord('to')
      ? this.types.type()
      : this.types.pointerTo(fallback, source.kind === 'pointer' ? source.addressSpace : 0);
    lexer.seek(start);
    return type;
  }
}
