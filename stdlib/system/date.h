#charset "us-ascii"
#pragma once

#include "systype.h"

// A moment in time. Without a zone, a method uses the player's.
intrinsic class Date 'date/030000': Object
{
    static parseDate(text, format?, referenceDate?, zone?);
    static parseJulianDate(text, format?, referenceDate?, zone?);
    formatDate(format, zone?);
    formatJulianDate(format, zone?);
    compareTo(other);
    getDate(zone?);
    getJulianDay();
    getJulianDate(zone?);
    getISOWeekDate(zone?);
    getClockTime(zone?);
    addInterval(interval);
    findWeekday(weekday, occurrence, zone?);
    static setLocaleInfo(...);
}

// setLocaleInfo() settings
#define DateMonthNames    0
#define DateMonthAbbrs    1
#define DateWeekdayNames  2
#define DateWeekdayAbbrs  3
#define DateAMPM          4
#define DateEra           5
#define DateParseFilter   6
#define DateOrdSuffixes   7
#define DateFmtTimestamp  8
#define DateFmtTime       9
#define DateFmtDate       10
#define DateFmtShortDate  11
#define DateFmt12Hour     12
#define DateFmt24Hour     13
#define DateFmt24HourSecs 14

// A place's clock rules, such as `new TimeZone('Europe/Paris')`.
intrinsic class TimeZone 'timezone/030000': Object
{
    getNames();
    getHistory(moment?);
    getRules();
    getLocation();
}
