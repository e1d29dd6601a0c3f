#charset "utf-8"
#include <tads.h>
#include <date.h>
#include <bignum.h>
#include "../support/attempt.h"
// Every formatDate() code, other calendars, custom zones, and locales.

stock: object
    day = static new Date(2001, 2, 3, 0)
    zone = static new TimeZone('UTC+2')
;

main(args)
{
    local d = new Date(2024, 2, 3, 16, 5, 6, 7, 0);
    foreach (local codes in ['%a %A %u %w %d %t %j %J', '%U %W %V %G %b %B %m %y %Y %C', '%e %E %-E %H %I %M %S %N %P %p',
                             '%r %R %T %X %z %Z %s', '%c %D %F %x %% %q', '%#d % d %&m %&Y'])
        show(codes, d.formatDate(codes, 0));
    show('before year 1', new Date(-43, 3, 15, 0).formatDate('%F %e', 0));
    show('Julian', [d.formatJulianDate('%F', 0), d.getJulianDate(0), d.getJulianDay()]);
    show('ISO week', [new Date(2005, 1, 1, 0).getISOWeekDate(0), new Date(2008, 12, 29, 0).getISOWeekDate(0)]);
    show('from numbers', [new Date(2299160.75, 'J').getDate(0), new Date(-1.25, 'U').getClockTime(0)]);
    show('weekday before', [-1, -2].mapAll({n: d.findWeekday(1, n, 0).getDate(0)}));
    show('from preinit', stock.day.formatDate('%a %F %R %z', stock.zone));
    show('zone names', [-16230, '+0530', 'Z', 'PST-8'].mapAll({zone: new TimeZone(zone).getNames()[1]}));
    local zone = new TimeZone('WIN-5SUM-3,M3.2.0/2:30,M11.5.6'), summer = zone.getHistory(d + 150);
    show('rule', zone.getRules()[1]);
    show('last weekday rule', zone.getRules()[2][4]);
    show('period', [summer[1].formatDate('%F %R', 0)] + summer.cdr());
    Date.setLocaleInfo(DateMonthNames, 'janvier,février=fevrier', DateOrdSuffixes, 'er,e');
    show('French', [d.formatDate('%t %B', 0), new Date('1er fevrier 2020', 0).getDate(0)]);
    attempt('unknown zone', {: new TimeZone('Middle/Earth')});
    attempt('not a number', {: d + 'x'});
}
