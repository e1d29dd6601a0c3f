#charset "us-ascii"
#pragma once

#include "systype.h"
#include "charset.h"

// A fixed number of bytes, indexed from 1.
intrinsic class ByteArray 'bytearray/030002': Object
{
    length();
    subarray(start, count?);
    copyFrom(source, sourceStart, start, count);
    fillValue(byte, start?, count?);
    mapToString(characterSet, start?, count?);
    readInt(start, format);
    writeInt(start, format, value);
    packBytes(start, format, ...);
    unpackBytes(start, format);
    sha256(start?, count?);
    digestMD5(start?, count?);
}

// A format for readInt() and writeInt() combines a size, a byte order and a sign.
#define FmtSize8        0x0000
#define FmtSize16       0x0001
#define FmtSize32       0x0002
#define FmtLittleEndian 0x0000
#define FmtBigEndian    0x0010
#define FmtSigned       0x0000
#define FmtUnsigned     0x0100

#define FmtInt8     (FmtSize8 | FmtSigned)
#define FmtInt16LE  (FmtSize16 | FmtLittleEndian | FmtSigned)
#define FmtInt16BE  (FmtSize16 | FmtBigEndian | FmtSigned)
#define FmtInt32LE  (FmtSize32 | FmtLittleEndian | FmtSigned)
#define FmtInt32BE  (FmtSize32 | FmtBigEndian | FmtSigned)
#define FmtUInt8    (FmtSize8 | FmtUnsigned)
#define FmtUInt16LE (FmtSize16 | FmtLittleEndian | FmtUnsigned)
#define FmtUInt16BE (FmtSize16 | FmtBigEndian | FmtUnsigned)
