#charset "us-ascii"
#pragma once

#include "systype.h"

// A decimal number of any precision, such as 3.14 or an integer that outgrew 32 bits.
intrinsic class BigNumber 'bignumber/030001': Object
{
    formatString(maxDigits?, flags?, wholePlaces?, fractionDigits?, exponentDigits?, filler?);
    equalRound(other);
    getPrecision();
    setPrecision(digits);
    getFraction();
    getWhole();
    roundToDecimal(places);
    getAbs();
    getCeil();
    getFloor();
    getScale();
    scaleTen(power);
    negate();
    copySignFrom(other);
    isNegative();
    divideBy(divisor);
    sine();
    cosine();
    tangent();
    degreesToRadians();
    radiansToDegrees();
    arcsine();
    arccosine();
    arctangent();
    sqrt();
    logE();
    expE();
    log10();
    raiseToPower(power);
    sinh();
    cosh();
    tanh();
    getPi(digits);
    getE(digits);
    numType();
}

// formatString() flags
#define BignumSign              0x0001
#define BignumExp               0x0002
#define BignumExpSign           0x0004
#define BignumLeadingZero       0x0008
#define BignumPoint             0x0010
#define BignumCommas            0x0020
#define BignumPosSpace          0x0040
#define BignumEuroStyle         0x0080
#define BignumCompact           0x0100
#define BignumMaxSigDigits      0x0200
#define BignumKeepTrailingZeros 0x0400

// Flags in the result of numType(). P is positive and N negative.
#define NumTypeNum   0x0001
#define NumTypeNAN   0x0002
#define NumTypePInf  0x0004
#define NumTypeNInf  0x0008
#define NumTypePZero 0x0010
#define NumTypeNZero 0x0020
#define NumTypeInf   (NumTypePInf | NumTypeNInf)
#define NumTypeZero  (NumTypePZero | NumTypeNZero)
