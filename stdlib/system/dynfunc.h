#charset "us-ascii"
#pragma once

#include "systype.h"

// A function compiled while the story runs. The module dynfunc.t makes it easier to use.
intrinsic class DynamicFunc 'dynamic-func/030000'
{
    getSource();
}
