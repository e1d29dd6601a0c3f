// Uses the pattern on a line in every way. See regex.rs.

#include <tads.h>

main(args)
{
    for (;;)
    {
        local parts = (inputLine() + '\n').split('\n', 2), text = parts[2];
        try
        {
            local pattern = new RexPattern(parts[1]);
            rexMatch(pattern, text, 2);
            rexSearchLast(pattern, text);
            if (rexSearch(pattern, text) != nil)
                List.generate({number: rexGroup(number)}, 9);
            text.findAll(pattern);
            text.split(pattern);
            rexReplace([pattern, 'b'], text, text, ReplaceAll | ReplaceIgnoreCase | ReplaceFollowCase);
        }
        catch (RuntimeError error) { }
    }
}
