#charset "utf-8"
#include <tads.h>
#include <vector.h>
#include "../support/attempt.h"
// Each generator from a fixed seed, its saved state, and string templates.

draws() { return List.generate({: rand(1000)}, 4); }

main(args)
{
    show('unseeded', draws());
    foreach (local id in [RNG_ISAAC, RNG_LCG, RNG_MT19937])
    {
        randomize(id, 42);
        show('from a number', draws());
        randomize(id, 'several words');
        show('from text', draws());
        local state = randomize(nil), expected = draws();
        randomize(RNG_ISAAC, 1);
        randomize(state);
        show('resumed', draws() == expected);
    }
    randomize(RNG_ISAAC, 7);
    show('choices', [rand(['a', 'b', 'c']), rand([]), rand(new Vector([4]))]);
    foreach (local shape in ['aAcz', 'xXi', '[a-c%]]{6}', '(d|a|A){2,6}', 'd?a*A+x{2,}', '"a""b"{2}', '%q-d d', '(a|){8}'])
        show(shape, rand(shape));
}
