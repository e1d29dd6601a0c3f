#charset "utf-8"
#include <tads.h>
#include <bytearr.h>
#include <charset.h>
#include <bignum.h>
#include "../support/attempt.h"
// ByteArray editing and undo, numeric packing, and character sets.

bytes(digits) { return ByteArray.packBytes('H*', digits); }
hex(array) { return array.unpackBytes(1, 'H*')[1]; }

main(args)
{
    local a = bytes('01020304');
    show('copies', [hex(new ByteArray(a, 3, 4)), hex(a.subarray(3, 4))]);
    savepoint();
    a[1] = 255;
    show('overlapping copy', hex(a.copyFrom(a, 1, 2, 3)));
    show('fill', hex(a.fillValue(7, 4, 9)));
    show('integers', [a.readInt(2, FmtInt16LE), a.readInt(2, FmtInt16BE), a.readInt(2, FmtUInt16BE)]);
    a.writeInt(1, FmtInt32BE, -2);
    show('bytes packed', a.packBytes(2, 'C2', 8, 9));
    show('packed in place', hex(a));
    undo();
    show('undone', hex(a));
    show('digest of a part', a.digestMD5(2, 2) == bytes('0203').digestMD5());
    attempt('index', {: a[5]});
    attempt('value', {: a[1] = 256});
    attempt('no room', {: a.packBytes(4, 'S', 1)});
    attempt('too little', {: a.unpackBytes(1, 'q')});
    attempt('bad format', {: a.unpackBytes(1, 'C y')});

    show('floats', hex(ByteArray.packBytes('f d> f%', 1.5, 0.1, -1e50)));
    show('floats back', bytes('0000C03F3FB999999999999A000080FF').unpackBytes(1, 'f d> f'));
    show('wide integers', bytes('FFFFFFFFFFFFFFFF').unpackBytes(1, 'q X8 Q X4 L X2 s'));
    show('up to a count', hex(ByteArray.packBytes('C2*', 1, 2, 3)));
    show('invalid UTF-8', bytes('41FF42').mapToString('utf-8'));
    show('compressed', hex(ByteArray.packBytes('k3', 0, 128, 70000)));

    foreach (local name in ['us-ascii', 'latin1', 'cp1252', 'cp437', 'koi8-r', 'utf-16be'])
        show(name, hex('é—©'.mapToByteArray(name)));
    show('decoded', ['latin-2', 'win1251', 'mac', 'macce'].mapAll({name: bytes('E9').mapToString(name)}));
    local ascii = new CharacterSet('ascii');
    show('mappable', [ascii.isMappable('é'), ascii.isRoundTripMappable('é'), ascii.isMappable(0x20AC)]);
    show('unknown', new CharacterSet('runic').isMappingKnown());
}
