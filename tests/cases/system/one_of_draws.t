// Each kind of "one of" draws the same random numbers as in other TADS 3 builds.
#include <tads.h>

main(args)
{
    foreach (local modes in ['rand', 'rand-norpt', 'rand-wt', 'rand,stop', 'seq', 'seq,stop',
                             'shuffle', 'shuffle2', 'seq,shuffle', 'seq,rand-norpt'])
    {
        "<<modes>>:";
        foreach (local count in [1, 2, 3, 5])
        {
            local chooser = new OneOfIndexGen();
            chooser.numItems = count;
            chooser.listAttrs = modes;
            randomize(RNG_LCG, 42);
            " <<List.generate({: chooser.getNextIndex()}, 12).join()>>";
            "/<<rand(1000)>>";
        }
        "\n";
    }
}
