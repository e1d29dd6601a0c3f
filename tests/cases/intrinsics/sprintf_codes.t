#charset "utf-8"
#include <tads.h>
#include <bignum.h>
#include "../support/show.h"
// Flags, widths and rounding in sprintf().

main(args)
{
    show('widths', {: sprintf('%5d|%-5d|%05d|%+d|% d|%_*6d|%8.5d', 2, 3, -4, 6, 7, -12, 12) });
    show('grouping', {: sprintf('%,d|%,.8d|%,x|%,d', -1234567, 1234, 0x1234567, 1e20) });
    show('radixes', {: sprintf('%x|%#X|%#o|%b|%u|%x', -1, 255, 8, 5, -1, -255.0) });
    show('roman', {: sprintf('%r|%R|%r|%R', 4, 1994, 0, 5000) });
    show('text', {: sprintf('%5s|%-5s|%.2s|%s|%s|%c%c', 'é', 'b', 'éèê', nil, [1, 2], 'xy', 233) });
    show('conversions', {: sprintf('%d|%d|%d|%d|%d', nil, true, '12', '1.5', 2.5) });
    show('fixed', {: sprintf('%f|%.2f|%.0f|%#.0f|%.2f|%.1f', 1.5, 2.345, 3.5, 3, 0.999, -0.04) });
    show('scientific', {: sprintf('%e|%E|%.2e|%.0e|%e', 1234.5, 0.00012, 9.999, 15, 0) });
    show('compact', {: sprintf('%g|%g|%g|%G|%#g|%.3g', 100000, 1234567, 0.0001, 1e-10, 1.5, 999.9) });
    show('chosen arguments', {: sprintf('%[2]d|%d|%d|%d', 1, 2) });
    show('not codes', {: sprintf('%z|%5%|%') });
    show('not a number', {: sprintf('%d', [1]) });
}
