/** `p[flags][space][(name)]:width:align[:preferred[:index]]`. The flag `u` is for unstable, `e` for external state. */
const POINTER = /^p([ue]*)(\d*)(?:\(([^)]+)\))?:(\d+):(\d+)(?::\d+(?::(\d+))?)?$/;
const ALIGNMENT = /^[ifv]\d+(:\d+){1,2}$/;
const STRUCT_ALIGNMENT = /^a0?(:\d+){1,2}$/;
const DEFAULT_SPACE = /^[PAG]\d+$/;
const NON_INTEGRAL = /^ni(:\d+)+$/;
/** Byte order, mangling, native integers, and the alignments of the stack, of its objects and of functions. */
const WITHOUT_EFFECT_ON_SIZES = /^([eE]|m:\w|([nsS]|F[in])[\d:]+)$/;

/** What a data layout says of the pointers of one address space. The numbers are in bits. */
export interface PointerRule {
  readonly width: number;
  readonly align: number;
  readonly indexWidth: number;
  /** Whether a pointer's bits are all there is to it, and stay the same while the program runs. */
  readonly integral: boolean;
}

/** What the string after `target datalayout` says, with LLVM's defaults where it is silent. The numbers are in bits. */
export class LayoutString {
  /** The alignments of integers, floats and vectors, by their widths. */
  readonly alignments = {
    i: new Map([8, 16, 32, 64].map((width) => [width, Math.min(width, 32)])),
    f: new Map<number, number>(),
    v: new Map<number, number>(),
  };
  /** The least alignment of a struct that is not packed. */
  structAlign = 0;
  /** Whether a vector without a rule of its own is aligned as its element is, instead of by its size. */
  alignsVectorsByElement = false;
  /** The address spaces by name. `P`, `A` and `G` are those of functions, allocas and globals. */
  readonly spaces = new Map([...'PAG'].map((name) => [name, 0]));
  /** False if there is a part that is not known here, and so might change the meaning of the rest. */
  understood = true;
  private readonly pointers = new Map([[0, { width: 64, align: 64, indexWidth: 64, integral: true }]]);
  private readonly nonIntegralSpaces = new Set<number>();

  constructor(text: string) {
    if (text === '') return;
    for (const part of text.split('-')) this.read(part);
  }

  /** An address space without a rule of its own follows that of space 0. */
  pointer(addressSpace: number): PointerRule {
    const rule = this.pointers.get(addressSpace) ?? this.pointers.get(0)!;
    return this.nonIntegralSpaces.has(addressSpace) ? { ...rule, integral: false } : rule;
  }

  private read(part: string): void {
    const [head, ...fields] = part.split(':');
    const numbers = fields.map(Number);
    if (POINTER.test(part)) this.readPointer(part);
    else if (ALIGNMENT.test(part)) this.alignments[head[0] as 'i' | 'f' | 'v'].set(Number(head.slice(1)), numbers[0]);
    else if (STRUCT_ALIGNMENT.test(part)) this.structAlign = numbers[0];
    else if (DEFAULT_SPACE.test(part)) this.spaces.set(head[0], Number(head.slice(1)));
    else if (NON_INTEGRAL.test(part)) numbers.forEach((space) => this.nonIntegralSpaces.add(space));
    else if (part === 've') this.alignsVectorsByElement = true;
    else if (!WITHOUT_EFFECT_ON_SIZES.test(part)) this.understood = false;
  }

  private readPointer(part: string): void {
    const [, flags, space, name, width, align, indexWidth = width] = POINTER.exec(part)!;
    if (name !== undefined) this.spaces.set(name, Number(space));
    this.pointers.set(Number(space), {
      width: Number(width),
      align: Number(align),
      indexWidth: Number(indexWidth),
      integral: flags === '',
    });
  }
}
