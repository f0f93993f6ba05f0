/*
 * The C library. An optimiser knows what these functions do: it folds them, drops them, and turns one into another. So a
 * stand-in that did anything else would raise false alarms.
 */
import type { DataLayout } from '../../analysis/data-layout.js';
import type { Call } from '../../ir/call.js';
import { typeOf, type LlvmType } from '../../ir/types.js';
import { floatRule } from '../arithmetic.js';
import { floatFunction, isGuessed } from '../float-functions.js';
import { stemOf } from '../intrinsics.js';
import { forEachLane, type Rule } from '../rule.js';
import { widthOf } from '../values.js';
import { heapRule, isAllocator } from './heap.js';
import { STRING_FUNCTIONS } from './strings.js';

/** What LLVM may rewrite beyond the functions that have a rule here. */
const REWRITABLE =
  /^(__cxa_(atexit|guard_\w+|(allocate|free)_exception)|atexit|__\w+_chk|(mem|str|stp|wcs)[a-z_]+|__(isoc\d+_)?str\w+|bcmp|bcopy|bzero|l*abs|ato[ilf]l?|f[fl]sl*|is(digit|ascii)|toascii|(f?put[sc]|putchar|fwrite|fread|fgetc|fgets)(_unlocked)?|\w*printf|perror|\w*alloc|posix_memalign|(cabs|erf|a(sin|cos|tan)h|[lt]gamma|i?logb|l+r(int|ound)|frexp|modf|rem(quo|ainder)|scalbl?n|nan|fdim|sincos\w*|nextafter|nexttoward|f(abs|min|max|mod)|sqrt|pow|exp\d*|log\d*|a?(sin|cos|tan)h?)[fl]?)$/;

/** The intrinsics for functions of another name. */
const INTRINSIC_NAMES: Readonly<Record<string, string>> = { fmin: 'minnum', fmax: 'maxnum' };

/** The intrinsics whose rules give just what LLVM does. Only their stems matter. */
const KNOWN_INTRINSICS =
  /^(lifetime|mem(cpy|set|move)|assume|dbg|experimental\.noalias|va_|expect|[su](min|max|cmp|add|sub|mul)|abs|ct(pop|lz|tz)|bswap|bitreverse|fsh[lr]|fabs|copysign|sqrt|floor|ceil|trunc|is\.fpclass|stack(save|restore)|threadlocal|eh\.typeid|vector\.reduce\.(add|mul|and|or|xor|[su]m))/;

/**
 * What a change may have done, if it has touched a call of this function. An `allocation` may be dropped. An `inexact`
 * function is one whose effect a run can only guess at, so the run cannot judge what takes its place.
 */
export function familyOf(name: string, attributes: readonly string[] = []): 'allocation' | 'inexact' | undefined {
  if (name.startsWith('llvm.')) return KNOWN_INTRINSICS.test(stemOf(name)) ? undefined : 'inexact';
  if (isAllocator(name, attributes)) return 'allocation';
  return REWRITABLE.test(name) || isGuessed(name) || isGuessed(name.replace(/f$/, '')) ? 'inexact' : undefined;
}

/** Undefined unless the call is of a function that has a rule, and has the types that C gives that. */
export function libraryRule(call: Call, layout: DataLayout): Rule | undefined {
  const { op, calleeName: name, type } = call;
  if (name === undefined || call.isIntrinsic || type.variadic) return undefined;
  if (type.returnType.kind === 'float') return mathRule(call, name);
  if (!Object.hasOwn(STRING_FUNCTIONS, name)) return heapRule(call, name);
  const { kinds, run } = STRING_FUNCTIONS[name];
  if (kinds !== [type.returnType, ...type.parameters].map(letterOf).join('')) return undefined;
  const width = widthOf(type.returnType, layout);
  return (args, memory) => {
    const result = run({ op, memory }, ...args);
    return typeof result === 'bigint' ? BigInt.asIntN(width, result) : result;
  };
}

/** `p` for a pointer, `i` for an integer, `f` for a float and `v` for void. */
const letterOf = (type: LlvmType): string => type.kind[0];

const OPERAND_COUNTS: Readonly<Record<string, number>> = {
  pow: 2,
  atan2: 2,
  hypot: 2,
  fmod: 2,
  fmin: 2,
  fmax: 2,
  copysign: 2,
  ldexp: 2,
  fma: 3,
};

function mathRule({ op, type, arguments: args }: Call, name: string): Rule | undefined {
  const { returnType } = type;
  const width = widthOf(returnType);
  if (width === 32 && !name.endsWith('f')) return undefined;
  const stem = width === 32 ? name.slice(0, -1) : name;
  const fits = args.every((each, index) =>
    stem === 'ldexp' && index === 1 ? typeOf(each).kind === 'integer' : each.type === returnType,
  );
  if (!fits || args.length !== (OPERAND_COUNTS[stem] ?? 1) || stem === 'fmuladd' || stem === 'powi') return undefined;
  const rule = stem === 'fmod' ? floatRule(op, 'frem', width) : floatFunction(op, INTRINSIC_NAMES[stem] ?? stem, width);
  return rule && forEachLane(returnType, rule);
}
