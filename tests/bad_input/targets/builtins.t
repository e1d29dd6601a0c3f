// Makes the calls that a line's characters pick, and may use each result in later ones.
// modules: dynfunc file gramprod tok

#include <clew.h>
#include "specimens.h"

classes()
{
    return [TadsObject, Vector, List, String, LookupTable, WeakRefLookupTable, StringBuffer, ByteArray,
        BigNumber, RexPattern, CharacterSet, Date, TimeZone, StringComparator, Dictionary, GrammarProd, File,
        FileName, TemporaryFile, AnonFuncPtr, Iterator, DynamicFunc, StackFrameDesc, Object, Collection];
}

operations()
{
    return [{a, b: a + b}, {a, b: a - b}, {a, b: a * b}, {a, b: a / b}, {a, b: a % b}, {a, b: a < b},
        {a, b: a == b}, {a, b: a[b]}, {a, b, c: a[b] = c}, {a: -a}, {a: '<<a>>'}, {a, [b]: a(b...)},
        {a, b: a << b}, {a, b: [a, b]}, {a, b: [a -> b]}, {[a]: new Vector(a...)},
        {[a]: new LookupTable(a...)}, {[a]: new StringBuffer(a...)}, {[a]: new ByteArray(a...)},
        {[a]: new BigNumber(a...)}, {[a]: new Date(a...)}, {[a]: new TimeZone(a...)},
        {[a]: new StringComparator(a...)}, {[a]: new Dictionary(a...)}, {[a]: new FileName(a...)},
        {[a]: new DynamicFunc(a...)}, {[a]: new CharacterSet(a...)}, {a: exercise(a)}];
}

main(args)
{
    local receivers = specimens() + classes();
    local methods = receivers.mapAll(function(receiver)
    {
        local own = classes().subset({kind: kind != Object && (receiver == kind || receiver.ofKind(kind))});
        local found = Object.getPropList();
        own.forEach({kind: found += kind.getPropList()});
        return found;
    });
    local functions = FUNCTIONS, operators = operations();
    local values = new Vector([nil, true, 0, 1, 1, 2, 2, 3, -1, -2, 7, 36, 256, 65535, 100000, 2147483647,
        -2147483647 - 1, '', 'a', 'utf-8', '%s', 'l*', [], [1, 2], [[]], ['a', 'b'], 1e300, -1e-300, 0.0, 0.5,
        &value, &compute, &noun, Specimen, exercise, {[a]: true}, {[a]: a[1]}] + specimens());
    for (;;)
    {
        local codes = inputLine().toUnicode(), position = 0;
        local pick = {choices: choices[(codes[++position] % choices.length()) + 1]};
        while (position + 6 <= codes.length())
        {
            local kind = pick([0, 0, 0, 1, 2]), index = codes[++position] % receivers.length() + 1;
            local callee = pick([methods[index], functions, operators][kind + 1]);
            try
            {
                local counts = kind == 0 ? receivers[index].getPropParams(callee) : getFuncParams(callee);
                local extra = pick(List.generate({i: i - 1}, counts[2] + (counts[3] ? 4 : 1)));
                local arguments = List.generate({: pick(values)}, counts[1] + extra);
                local result = kind == 0 ? receivers[index].(callee)(arguments...) : callee(arguments...);
                values.append(result);
                if (kind == 0 && dataType(result) == dataType(receivers[index]) && index % 2 == 0)
                    receivers[index] = result;
            }
            catch (Exception error) { }
        }
    }
}
