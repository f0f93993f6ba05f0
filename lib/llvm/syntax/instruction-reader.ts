import type { AttributeValue } from '../../ir/attributes.js';
import type { Block } from '../../ir/block.js';
import type { Value } from '../../ir/value.js';
import {
  ATOMIC_OPERATIONS,
  CASTS,
  FLAGS_OF,
  FLOAT_BINARY,
  FLOAT_PREDICATES,
  INTEGER_BINARY,
  INTEGER_PREDICATES,
  ORDERINGS,
  TERMINATORS,
} from '../ir/opcodes.js';
import { gepResultType, memberAt, shuffleResultType } from '../ir/result-types.js';
import { typeOf, type LlvmType, type Types } from '../ir/types.js';
import { readCall } from './call-reader.js';
import { DEBUG_RECORDS } from './keywords.js';
import type { Lexer } from './lexer.js';
import type { Readers } from './readers.js';
import { SharedLists } from './shared-lists.js';

/** Each name leads to its one copy, which operations share. */
const DEBUG_RECORD_NAMES: ReadonlyMap<string, string> = new Map([...DEBUG_RECORDS.keys()].map((name) => [name, name]));

/** Reads what follows an opcode and its flags into the reader's lists, and returns the result's type if there is one. */
type Syntax = (reader: InstructionReader) => LlvmType | void;

/** All that the reader needs to know of an opcode, so that it looks each up once. */
interface Grammar {
  readonly syntax: Syntax;
  readonly flags: ReadonlySet<string> | undefined;
  readonly takesAlign: boolean;
  readonly isTerminator: boolean;
}

/** Reads instructions. It gathers the parts of one in lists that it uses again for the next. */
export class InstructionReader {
  readonly lexer: Lexer;
  readonly types: Types;
  readonly operands: Value[] = [];
  private readonly successors: Block[] = [];
  private readonly attributes: AttributeValue[] = [];
  private readonly lists = new SharedLists();
  /** The comma before an attachment was taken by an instruction that looked for more operands. */
  private tookComma = false;

  constructor(readonly readers: Readers) {
    this.lexer = readers.lexer;
    this.types = readers.types.types;
  }

  /** Reads one instruction or debug record to the end of `block`, and says whether it is a terminator. */
  read(block: Block): boolean {
    const { lexer, readers } = this;
    const { start, token } = lexer;
    this.clear();
    if (token === '#name') {
      this.debugRecord(block);
      return false;
    }

    const name = token === '%name' ? lexer.name : undefined;
    if (lexer.take('%name')) lexer.expect('=');
    const isTailCall = this.tailMarker();
    const opcode = lexer.word;
    const { syntax, flags, takesAlign, isTerminator } = GRAMMARS.get(opcode) ?? lexer.unexpected('an instruction');
    if (isTailCall && opcode !== 'call') lexer.unexpected("'call'");
    lexer.advance();
    const isAtomic = (opcode === 'load' || opcode === 'store') && lexer.takeWord('atomic');
    for (let flag = lexer.takeOneOf(flags); flag !== undefined; flag = lexer.takeOneOf(flags)) this.flag(flag);
    const type = syntax(this);
    if (isAtomic) this.ordering();
    this.trailers(takesAlign);

    const hasResult = type !== undefined && type.kind !== 'void';
    if (!hasResult && name !== undefined) lexer.fail('this instruction has no result to name', start);
    const result = hasResult ? readers.values.locals!.defineResult(name, type, start) : null;
    readers.append(block, start, opcode, this.operands, result, this.lists.share(this.attributes), this.successors);
    return isTerminator;
  }

  set(name: string, value: AttributeValue | undefined): void {
    if (value !== undefined) this.attributes.push(name, value);
  }

  flag(name: string): void {
    if (!this.attributes.includes(name)) this.set(name, true);
  }

  type(): LlvmType {
    return this.readers.types.valueType();
  }

  /** Reads an operand of a known type, and returns that. */
  operand(type: LlvmType): LlvmType {
    this.operands.push(this.readers.values.value(type));
    return type;
  }

  /** Reads `count` operands, each after its type, and returns the type of the first. */
  typed(count = 1): LlvmType {
    const first = this.operand(this.type());
    for (let index = 1; index < count; index++) this.operand(this.comma().type());
    return first;
  }

  /** An argument of a call or a pad, which may be metadata. */
  argument(type: LlvmType): void {
    if (type.kind === 'metadata') this.operands.push(this.readers.metadata.operand());
    else this.operand(type);
  }

  block(): void {
    const { start } = this.lexer;
    this.successors.push(this.readers.values.locals!.block(this.lexer.expectName('%name', 'a block'), start));
  }

  label(): void {
    this.word('label').block();
  }

  labels(): void {
    this.lexer.expect('[');
    this.lexer.list(']', () => this.label());
  }

  comma(): this {
    this.lexer.expect(',');
    return this;
  }

  word(word: string): this {
    this.lexer.expectWord(word);
    return this;
  }

  /** Takes a comma, and says whether more of the instruction follows it, and not an attachment. */
  more(): boolean {
    if (!this.tookComma && !this.lexer.take(',')) return false;
    this.tookComma = this.lexer.token === '!name';
    return !this.tookComma;
  }

  choice(name: string, words: ReadonlySet<string>, what: string): void {
    this.set(name, this.lexer.takeOneOf(words) ?? this.lexer.unexpected(what));
  }

  ordering(): void {
    const { lexer } = this;
    if (lexer.takeWord('syncscope')) {
      lexer.expect('(');
      this.set('syncscope', lexer.expectString());
      lexer.expect(')');
    }
    this.choice('ordering', ORDERINGS, 'an atomic ordering');
  }

  indices(aggregate: LlvmType): LlvmType {
    const indices: number[] = [];
    while (this.more()) indices.push(this.lexer.expectCount());
    this.set('indices', Object.freeze(indices));
    return memberAt(aggregate, indices) ?? this.invalid(`these indices do not fit ${aggregate}`);
  }

  /** `to caller` or a label; says whether it was a label. */
  unwindTarget(): boolean {
    const toCaller = this.word('unwind').lexer.takeWord('to');
    if (toCaller) this.word('caller');
    else this.label();
    return !toCaller;
  }

  invalid(reason: string): never {
    return this.lexer.fail(reason, this.lexer.previousEnd - 1);
  }

  /** Setting a length to 0 would give up the list's storage, which the next instruction would have to get again. */
  private clear(): void {
    const { operands, successors, attributes } = this;
    while (operands.length > 0) operands.pop();
    while (successors.length > 0) successors.pop();
    while (attributes.length > 0) attributes.pop();
  }

  /** Reads a word such as `tail`, and says whether there was one. */
  private tailMarker(): boolean {
    const { word } = this.lexer;
    if (word !== 'tail' && word !== 'musttail' && word !== 'notail') return false;
    this.set('tail', word);
    this.lexer.advance();
    return true;
  }

  private trailers(takesAlign: boolean): void {
    const { lexer, readers } = this;
    while (this.more() || this.tookComma) {
      if (this.tookComma) readers.metadata.attachment(this.attributes, 'instruction');
      else if (takesAlign && lexer.takeWord('align')) this.set('align', readers.alignment());
      else lexer.unexpected('a metadata attachment');
      this.tookComma = false;
    }
  }

  private debugRecord(block: Block): void {
    const { lexer, readers } = this;
    const { start } = lexer;
    const name = DEBUG_RECORD_NAMES.get(lexer.source) ?? lexer.unexpected('an instruction');
    lexer.advance();
    lexer.expect('(');
    for (let left = DEBUG_RECORDS.get(name)!; left > 1; left--) {
      this.argument(this.types.metadata);
      this.comma();
    }
    const location = readers.metadata.node();
    lexer.expect(')');
    readers.append(block, start, name, this.operands, null, ['!dbg', location]);
  }
}

const ALIGNED: ReadonlySet<string> = new Set(['load', 'store', 'cmpxchg', 'atomicrmw']);

function binary(reader: InstructionReader): LlvmType {
  const type = reader.typed();
  return reader.comma().operand(type);
}

function cast(reader: InstructionReader): LlvmType {
  reader.typed();
  return reader.word('to').type();
}

function comparison(predicates: ReadonlySet<string>): Syntax {
  return (reader) => {
    reader.choice('predicate', predicates, 'a predicate');
    return reader.types.shapedLike(binary(reader), reader.types.i1);
  };
}

function funcletPad(reader: InstructionReader): LlvmType {
  reader.word('within').operand(reader.types.token);
  reader.lexer.expect('[');
  reader.lexer.list(']', () => reader.argument(reader.type()));
  return reader.types.token;
}

const OTHER_SYNTAX: Readonly<Record<string, Syntax>> = {
  fneg: (reader) => reader.typed(),
  freeze: (reader) => reader.typed(),
  icmp: comparison(INTEGER_PREDICATES),
  fcmp: comparison(FLOAT_PREDICATES),
  select(reader) {
    reader.typed(3);
    return typeOf(reader.operands[1]);
  },
  phi(reader) {
    const type = reader.type();
    if (!reader.lexer.at('[')) return type;
    do {
      reader.lexer.expect('[');
      reader.operand(type);
      reader.comma().block();
      reader.lexer.expect(']');
    } while (reader.more());
    return type;
  },
  va_arg(reader) {
    reader.typed();
    return reader.comma().type();
  },

  extractelement(reader) {
    const vector = reader.typed(2);
    return vector.kind === 'vector' ? vector.element : reader.invalid(`${vector} is not a vector`);
  },
  insertelement: (reader) => reader.typed(3),
  shufflevector: (reader) =>
    shuffleResultType(reader.types, reader.typed(3), typeOf(reader.operands[2])) ??
    reader.invalid('shufflevector takes vectors'),
  extractvalue: (reader) => reader.indices(reader.typed()),
  insertvalue(reader) {
    const aggregate = reader.typed(2);
    reader.indices(aggregate);
    return aggregate;
  },

  alloca(reader) {
    const { lexer, readers } = reader;
    const type = reader.type();
    let space = 0;
    reader.set('allocatedType', type);
    while (reader.more()) {
      if (lexer.takeWord('align')) reader.set('align', readers.alignment());
      else if (lexer.word === 'addrspace') space = readers.types.addressSpace()!;
      else reader.typed();
    }
    return readers.types.pointerTo(type, space);
  },
  load(reader) {
    const type = reader.type();
    reader.comma().typed();
    return type;
  },
  store(reader) {
    reader.typed(2);
  },
  fence: (reader) => reader.ordering(),
  cmpxchg(reader) {
    reader.typed(3);
    reader.ordering();
    reader.choice('failureOrdering', ORDERINGS, 'an atomic ordering');
    return reader.types.struct([typeOf(reader.operands[1]), reader.types.i1]);
  },
  atomicrmw(reader) {
    reader.choice('operation', ATOMIC_OPERATIONS, 'an atomic operation');
    reader.typed(2);
    reader.ordering();
    return typeOf(reader.operands[1]);
  },
  getelementptr(reader) {
    const source = reader.type();
    reader.set('sourceType', source);
    reader.comma().typed();
    while (reader.more()) reader.typed();
    return (
      gepResultType(reader.types, source, reader.operands) ??
      reader.invalid(`this needs a pointer, and indices that fit ${source}`)
    );
  },

  call: readCall,
  invoke(reader) {
    const type = readCall(reader);
    reader.word('to').label();
    reader.word('unwind').label();
    return type;
  },
  callbr(reader) {
    const type = readCall(reader);
    reader.word('to').label();
    reader.labels();
    return type;
  },

  ret(reader) {
    const type = reader.readers.types.type();
    if (type.kind !== 'void') reader.operand(type);
  },
  br(reader) {
    if (reader.lexer.word !== 'label') {
      reader.typed();
      reader.comma().label();
      reader.comma();
    }
    reader.label();
  },
  switch(reader) {
    reader.typed();
    reader.comma().label();
    reader.lexer.expect('[');
    while (!reader.lexer.take(']')) {
      reader.typed();
      reader.comma().label();
    }
  },
  indirectbr(reader) {
    reader.typed();
    reader.comma().labels();
  },
  unreachable() {},

  resume(reader) {
    reader.typed();
  },
  landingpad(reader) {
    const { lexer } = reader;
    const type = reader.type();
    if (lexer.takeWord('cleanup')) reader.flag('cleanup');
    while (lexer.takeWord('catch') || lexer.takeWord('filter')) reader.typed();
    return type;
  },
  catchswitch(reader) {
    reader.word('within').operand(reader.types.token);
    reader.labels();
    if (!reader.unwindTarget()) reader.flag('unwindsToCaller');
    return reader.types.token;
  },
  catchpad: funcletPad,
  cleanuppad: funcletPad,
  catchret(reader) {
    reader.word('from').operand(reader.types.token);
    reader.word('to').label();
  },
  cleanupret(reader) {
    reader.word('from').operand(reader.types.token);
    reader.unwindTarget();
  },
};

const SYNTAX: readonly (readonly [opcode: string, syntax: Syntax])[] = [
  ...[...INTEGER_BINARY, ...FLOAT_BINARY].map((opcode) => [opcode, binary] as const),
  ...[...CASTS].map((opcode) => [opcode, cast] as const),
  ...Object.entries(OTHER_SYNTAX),
];

const GRAMMARS: ReadonlyMap<string, Grammar> = new Map(
  SYNTAX.map(([opcode, syntax]) => [
    opcode,
    { syntax, flags: FLAGS_OF.get(opcode), takesAlign: ALIGNED.has(opcode), isTerminator: TERMINATORS.has(opcode) },
  ]),
);
