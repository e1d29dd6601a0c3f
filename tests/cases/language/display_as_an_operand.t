#include <tads.h>
// Double-quoted strings after an operator that may skip them, and where a value is expected.
same(value) { return value; }

returned(count) { return " returned <<count>>"; }

main(args)
{
    same(true) && "and ";
    same(nil) && "never ";
    same(nil) || "or <<same(1)>> ";
    same(true) && (same(0) || "nested ");
    same(nil) ?? "unset ";
    same(0) ?? "never ";
    "(<<same(nil) ?? "fallback <<same(2)>>">>) ";
    local stored = "stored <<same(3)>>";
    "<<returned(4) == nil ? ' nil' : ' text'>>\n";
}
