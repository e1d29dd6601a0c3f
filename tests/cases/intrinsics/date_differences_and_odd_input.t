#include <tads.h>
#include <date.h>
#include <bignum.h>
#include "../support/attempt.h"
// The digits of a difference, the size of a comparison, and text that is nearly a date.

parse(text)
{
    local found = Date.parseDate(text, nil, new Date(2012, 6, 15, 0), 0);
    show(text, found ? [found[1].formatDate('%F %T', 0), found[5][4]] : nil);
}

main(args)
{
    local start = new Date(2012, 1, 1, 0), five = new Date(2012, 1, 1, 5, 0, 0, 0, 0);
    local later = new Date(2021, 6, 3, 12, 59, 7, 999, 0);
    show('differences', [five - start, start - five, later - five, start + 0.25 - start]);
    show('comparisons', [five.compareTo(start), start.compareTo(five), later.compareTo(five), five.compareTo(five)]);
    show('nil in an interval', start.addInterval([nil, 1, nil, 2]).formatDate('%F %T', 0));
    for (local text in ['July 23rd, 2005', 'March 1ST', '11th March', '11st March', '4nd March',
                        '2012-03-05:10:00', '2012 -0800', '2012-03-05-0800', '+5 +6', '1999-W07-8',
                        '1999-W00', '2011.000', 'Jan 5 2012 10:00 +8:75'])
        parse(text);
}
