#charset "us-ascii"
#pragma once

// What nearly every program needs: the built-in functions and the basic intrinsic classes.

// A program with its own input and output defines these two first.
#ifndef TADS_IO_HEADER
#define TADS_IO_HEADER "tadsio.h"
#endif
#ifndef _tads_io_say
#define _tads_io_say(str) tadsSay(str)
#endif

#include "t3.h"
#include "tadsgen.h"
#include TADS_IO_HEADER
#include "systype.h"

#ifdef TADS_INCLUDE_NET
#include <tadsnet.h>
#include <httpsrv.h>
#include <httpreq.h>
#endif

// Leaves forEachInstance() from inside its callback.
#define breakLoop throw BreakLoopSignal

// `items = perInstance(new Vector())` gives each instance its own value, made on first use.
#define perInstance(expr) (self.(targetprop) = (expr))
