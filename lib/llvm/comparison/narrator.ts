/* Puts the input of a run, and what the two states did on it, into words. */
import type { Difference } from '../../pipeline/comparison.js';
import type { Byte } from '../interpreter/allocation.js';
import { toNumber } from '../interpreter/floats.js';
import type { Halt } from '../interpreter/halt.js';
import { showAddress } from '../interpreter/machine.js';
import type { Choice } from '../interpreter/sources.js';
import { memberTypes, Pointer, type Datum } from '../interpreter/values.js';
import type { LlvmType } from '../ir/types.js';
import type { Subject } from './openings.js';
import type { Divergence, Happening } from './script.js';
import type { OldRun } from './trial.js';

const MAX_VALUES_SHOWN = 12;

export class Narrator {
  /** The pointers into the outside that have been shown. Each is called `p` and its number. */
  private readonly bases: bigint[] = [];

  constructor(
    private readonly run: OldRun,
    private readonly subject: Subject,
  ) {}

  divergence({ index, actual, mismatch }: Divergence, halt: Halt | undefined): Difference {
    const inputs = this.inputs();
    const expected = this.run.recording.events[index].happening;
    const earlier = this.momentOf(index);
    const withMemory = (happening: Happening, bytes: readonly Byte[] | undefined): string =>
      `${this.happening(happening)}${bytes ? `, with [${bytes.join(' ')}] at ${this.pointer(mismatch!.pointer)}` : ''}${earlier}`;
    const before = withMemory(expected, mismatch?.expected);
    return { inputs, before, after: actual ? withMemory(actual, mismatch?.actual) : showHalt(halt!) + earlier };
  }

  strayStore(pointer: Pointer): Difference {
    const inputs = this.inputs();
    return {
      inputs,
      before: `does not write ${this.pointer(pointer)}`,
      after: 'writes it, which races with other threads',
    };
  }

  private momentOf(index: number): string {
    const earlier = this.run.recording.events.slice(0, index);
    if (earlier.some(({ happening }) => happening.kind === 'return')) return ', when it is called a second time';
    return index > 0 ? `, after ${index} other ${index === 1 ? 'effect' : 'effects'}` : '';
  }

  private inputs(): string {
    const { head } = this.subject;
    const { arguments: args, choices, scene } = this.run;
    const shown = head.terms.type.parameters.map((type, index) => this.datum(type, args[index]));
    const others = choices.filter(({ place }) => scene.labelOf(place)?.label !== 'an argument');
    const facts = others.slice(0, MAX_VALUES_SHOWN).flatMap((choice) => this.fact(choice) ?? []);
    if (others.length > MAX_VALUES_SHOWN) facts.push(`and ${others.length - MAX_VALUES_SHOWN} more`);
    return `@${head.name}(${shown.join(', ')})${facts.length > 0 ? `, where ${facts.join(', ')}` : ''}`;
  }

  /** Undefined for a call that did not throw. */
  private fact({ place, need, value }: Choice): string | undefined {
    const { scene, machine } = this.run;
    const { label, offset } = scene.labelOf(place) ?? { label: undefined, offset: 0 };
    const where = label === undefined ? this.address(BigInt(place)) : plus(label, offset);
    let shown = String(value);
    if (need.kind === 'pointer') shown = this.pointer(machine.memory.toPointer(value));
    if (need.kind === 'float') shown = showFloat(need.width, value);
    const callee = label?.startsWith('the result of ') ? label.slice('the result of '.length) : undefined;
    if (callee === undefined) return `${where} holds ${shown}`;
    if (offset < 0 && need.width === 1) return value === 0n ? undefined : `${callee} throws`;
    return `${callee} ${offset >= 0 && offset < 2 ** 12 ? 'returns' : 'writes'} ${shown}`;
  }

  private happening({ kind, name, types, arguments: args, bytes = [] }: Happening): string {
    const list = args.map((each, index) => this.datum(types[index], each)).join(', ');
    switch (kind) {
      case 'call':
        return `calls ${name}(${list})`;
      case 'volatile':
        return `makes a volatile ${name} of [${bytes.join(' ')}] at ${list}`;
      case 'print':
        return `prints ${JSON.stringify(String.fromCharCode(...bytes.map((byte) => (typeof byte === 'number' ? byte : 0x3f))))}`;
      case 'return':
        return list === '' ? 'returns' : `returns ${list}`;
      default:
        return 'unwinds';
    }
  }

  private datum(type: LlvmType, datum: Datum): string {
    if (Array.isArray(datum)) {
      const members = memberTypes(type)!.map((each, index) => this.datum(each, datum[index]));
      return type.kind === 'vector' ? `<${members.join(', ')}>` : `{${members.join(', ')}}`;
    }
    if (datum instanceof Pointer) return this.pointer(datum);
    return type.kind === 'float' && typeof datum === 'bigint' ? showFloat(type.width, datum) : String(datum);
  }

  private pointer({ object, address, offset }: Pointer): string {
    if (object === undefined) return address === 0n ? 'null' : showAddress(address);
    return object.kind === 'outside' ? this.address(address) : plus(object.name, offset);
  }

  private address(address: bigint): string {
    const { addresses } = this.run.machine.memory;
    const reach = BigInt(addresses.roomFor(addresses.pointerWidth) / 2);
    const isNear = (base: bigint): boolean => address >= base - reach && address < base + reach;
    if (!this.bases.some(isNear)) this.bases.push(address);
    const index = this.bases.findIndex(isNear);
    return plus(`p${index + 1}`, Number(address - this.bases[index]));
  }
}

function plus(name: string, offset: number): string {
  return offset === 0 ? name : `${name}${offset > 0 ? '+' : ''}${offset}`;
}

function showFloat(width: number, bits: bigint): string {
  const value = toNumber(width, bits);
  return Object.is(value, -0) ? '-0' : String(value);
}

function showHalt({ kind, reason }: Halt): string {
  return kind === 'step-limit' ? 'does not end' : `${kind.replace('-', ' ')} at ${reason}`;
}
