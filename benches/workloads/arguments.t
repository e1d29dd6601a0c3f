#charset "utf-8"
#include <tads.h>

// Variable, optional and named arguments, and forwarding through propNotDefined.

property propNotDefined;
export propNotDefined;

total([numbers])
{
    local sum = 0;
    foreach (local n in numbers)
        sum += n;
    return sum;
}
relay(first, [rest]) { return first + total(rest..., 1); }
scaled(n, by = 2, offset: = 0) { return n * by + offset; }

target: object  add(a, b) { return a + b; };
proxy: object  propNotDefined(prop, [args]) { return target.(prop)(args...); };

main(args)
{
    local sum = 0;
    for (local n in 1..300000)
        sum = (relay(sum, n, 2, 3) + scaled(n % 7, offset: 3) + proxy.add(n, 1)) % 1000003;
    "<<sum>>\n";
}
