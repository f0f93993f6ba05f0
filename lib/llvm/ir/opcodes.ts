/* The vocabulary of LLVM's instructions. */
import { words } from '../../ir/text/words.js';

const INTEGER_BINARY_LIST = [
  'add',
  'sub',
  'mul',
  'udiv',
  'sdiv',
  'urem',
  'srem',
  'shl',
  'lshr',
  'ashr',
  'and',
  'or',
  'xor',
] as const;
const FLOAT_BINARY_LIST = ['fadd', 'fsub', 'fmul', 'fdiv', 'frem'] as const;
const CAST_LIST = [
  'trunc',
  'zext',
  'sext',
  'fptrunc',
  'fpext',
  'fptoui',
  'fptosi',
  'uitofp',
  'sitofp',
  'ptrtoint',
  'ptrtoaddr',
  'inttoptr',
  'bitcast',
  'addrspacecast',
] as const;
const INTEGER_PREDICATE_LIST = ['eq', 'ne', 'ugt', 'uge', 'ult', 'ule', 'sgt', 'sge', 'slt', 'sle'] as const;
const FLOAT_PREDICATE_LIST = [
  'false',
  'oeq',
  'ogt',
  'oge',
  'olt',
  'ole',
  'one',
  'ord',
  'ueq',
  'ugt',
  'uge',
  'ult',
  'ule',
  'une',
  'uno',
  'true',
] as const;
const FAST_MATH_LIST = ['fast', 'reassoc', 'nnan', 'ninf', 'nsz', 'arcp', 'contract', 'afn'] as const;
const POISON_FLAG_LIST = [
  'inbounds',
  'nusw',
  'nuw',
  'nsw',
  'exact',
  'disjoint',
  'nneg',
  'samesign',
  ...FAST_MATH_LIST,
] as const;
const ORDERING_LIST = ['unordered', 'monotonic', 'acquire', 'release', 'acq_rel', 'seq_cst'] as const;

/**
 * The name of an instruction that takes two operands of one type.
 * @useDeclaredType
 */
export type BinaryOpcode = (typeof INTEGER_BINARY_LIST | typeof FLOAT_BINARY_LIST)[number];
/**
 * The name of a conversion.
 * @useDeclaredType
 */
export type CastOpcode = (typeof CAST_LIST)[number];
/**
 * What `icmp` can ask.
 * @useDeclaredType
 */
export type IntegerPredicate = (typeof INTEGER_PREDICATE_LIST)[number];
/**
 * What `fcmp` can ask.
 * @useDeclaredType
 */
export type FloatPredicate = (typeof FLOAT_PREDICATE_LIST)[number];
/**
 * A flag that promises something about an instruction. On an operation, it is an attribute set to `true`.
 * @useDeclaredType
 */
export type Flag = (typeof POISON_FLAG_LIST)[number];
/**
 * The ordering of an atomic access.
 * @useDeclaredType
 */
export type Ordering = (typeof ORDERING_LIST)[number];

export const INTEGER_BINARY: ReadonlySet<string> = new Set(INTEGER_BINARY_LIST);
export const FLOAT_BINARY: ReadonlySet<string> = new Set(FLOAT_BINARY_LIST);
export const CASTS: ReadonlySet<string> = new Set(CAST_LIST);
export const INTEGER_PREDICATES: ReadonlySet<string> = new Set(INTEGER_PREDICATE_LIST);
export const FLOAT_PREDICATES: ReadonlySet<string> = new Set(FLOAT_PREDICATE_LIST);
export const ORDERINGS: ReadonlySet<string> = new Set(ORDERING_LIST);
export const POISON_FLAGS: readonly Flag[] = POISON_FLAG_LIST;
export const COMMUTATIVE: ReadonlySet<string> = new Set(words('add mul and or xor fadd fmul'));
export const DIVISIONS: ReadonlySet<string> = new Set(words('udiv sdiv urem srem'));
export const SHIFTS: ReadonlySet<string> = new Set(words('shl lshr ashr'));
export const PADS: ReadonlySet<string> = new Set(words('landingpad catchswitch catchpad cleanuppad'));
export const TERMINATORS: ReadonlySet<string> = new Set(
  words('ret br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable'),
);
export const ATOMIC_OPERATIONS: ReadonlySet<string> = new Set(
  words(
    'xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum uinc_wrap udec_wrap usub_cond usub_sat',
  ),
);

/** Every word that can follow an opcode as a flag, by its place in LLVM's order of printing. */
export const FLAG_RANKS: ReadonlyMap<string, number> = new Map(
  [...words('weak volatile inalloca swifterror'), ...POISON_FLAG_LIST].map((flag, rank) => [flag, rank]),
);

const FLAG_TABLE: readonly (readonly [opcodes: string, flags: readonly string[]])[] = [
  ['add sub mul shl trunc', words('nuw nsw')],
  ['udiv sdiv lshr ashr', ['exact']],
  ['or', ['disjoint']],
  ['zext uitofp', ['nneg']],
  ['icmp', ['samesign']],
  ['getelementptr', words('inbounds nusw nuw')],
  ['load store atomicrmw', ['volatile']],
  ['cmpxchg', words('weak volatile')],
  ['alloca', words('inalloca swifterror')],
  ['fneg fadd fsub fmul fdiv frem fcmp fptrunc fpext phi select call', FAST_MATH_LIST],
];

/** The flags that each opcode can have. */
export const FLAGS_OF: ReadonlyMap<string, ReadonlySet<string>> = new Map(
  FLAG_TABLE.flatMap(([opcodes, flags]) => words(opcodes).map((opcode) => [opcode, new Set(flags)] as const)),
);
