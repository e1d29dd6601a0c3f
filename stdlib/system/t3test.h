#charset "us-ascii"
#pragma once

// Functions with which test programs look inside an interpreter.

intrinsic 't3vmTEST/010000'
{
    t3test_get_obj_id(target);
    t3test_get_obj_gc_state(id);
    t3test_get_charcode(text);
}
