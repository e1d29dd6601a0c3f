#include <tads.h>
#include <clew.h>

deliver(letters)
{
    try
    {
        letters.forEach({letter: carry(letter)});
    }
    finally
    {
        "The round is over. ";
    }
}

carry(letter)
{
    "Carrying <<letter>>. ";
    if (letter == 'c')
        "Signed by <<inputLine()>>. ";
    sleepTurns(1);
}

main(args)
{
    spawnThread({: deliver(['a', 'b', 'c', 'd'])});
    while (inputLine() != nil)
    {
        advanceThreads();
        "\n";
    }
}
