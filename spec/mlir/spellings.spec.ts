import { expect } from 'chai';
import { ParseError } from '../../lib/index.js';
import { parse, print } from '../../lib/mlir/index.js';

describe('MLIR as people write it', () => {
  const SPELLINGS = {
    'an alias of an alias as a signature': [
      '!s = (i8) -> (i8, i1)\n!t = !s\n%a:2 = "t.o"(%a) : !t loc(unknown)',
      '"t.o"(%a#0) : (i8) -> (i8, i1) loc(unknown)',
    ],
    'aliases that start with a mark': ['#$a = 1\n!-b = i8\n"t.o"() {a = #$a} : () -> !-b', '{a = #$a} : () -> !-b'],
    'a numbered alias': ['#0 = 1 : i8\n"t.o"() {a = #0} : () -> ()', '{a = #0}'],
    'a sign with a space after it': ['"t.o"() {a = - 1 : i8} : () -> ()', '{a = - 1 : i8}'],
    'a raw body that starts with =': ['"t.o"() {a = #my.raw<=>} : () -> ()', '{a = #my.raw<=>}'],
    'a count in hexadecimal': ['%a:0x2 = "t.o"() : () -> (i8, i8)', '%a:2 ='],
    'a comparison with a space in it': ['"t.o"() {a = affine_set<(i) : (i < = 0)>} : () -> ()', '(i < = 0)>}'],
  };
  for (const [what, [source, expected]] of Object.entries(SPELLINGS))
    it(`reads ${what}`, () => expect(print(parse(source))).to.include(expected));

  it('refuses a signature that is an alias of another type', () => {
    expect(() => parse('!s = i8\n"t.o"() : !s')).to.throw(ParseError, '2:11: error: !s is not an alias of a function');
  });
});
