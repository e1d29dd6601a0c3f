use super::*;

fn zone(name: &str) -> Zone {
    Zone::named(name).unwrap()
}

/// Parses and shows in New York time.
fn reread(text: &str) -> Option<String> {
    let (zone, locale) = (&zone("America/New_York"), &Locale::default());
    let calendar = Calendar::Gregorian;
    let reference = Date::from_unix_milliseconds(1_330_603_200_000).unwrap();
    let parser = Parser {
        calendar,
        locale,
        reference,
        zone,
        home: &Zone::utc(),
    };
    Some(format(
        parser.parse(text, &[None])?.date,
        "%F %R %z",
        zone,
        calendar,
        locale,
    ))
}

#[test]
fn named_zones_and_abbreviations_are_understood() {
    for (text, expected) in [
        ("7-1-2012 13:00 EST", "2012-07-01 14:00 EDT"),
        ("1-1-2012 11:00 PDT", "2012-01-01 13:00 EST"),
        ("1 July 1995 13:00:00 europe/london", "1995-07-01 08:00 EDT"),
        ("noon", ""),
        ("12:00 America/Denver", "2012-03-01 14:00 EST"),
        ("12:00 Z", "2012-03-01 07:00 EST"),
        ("1944-03-01", "1944-03-01 00:00 EWT"),
        ("5000000 Jul 31", "5000000-07-31 00:00 EDT"),
        ("5,000,000 BC Feb 7", "-4999999-02-07 00:00 LMT"),
        ("6000000 Apr 1", ""),
    ] {
        assert_eq!(reread(text).unwrap_or_default(), expected, "{text}");
    }
}

/// The reference reads each of these as some other date.
#[test]
fn no_part_of_a_date_is_taken_for_another() {
    for (text, expected) in [
        ("Mar 12 10:20:30", "2012-03-12 10:20 EDT"),
        ("March 3:05 PM", "2012-03-01 15:05 EST"),
        ("2012-13", ""),
        ("2012-13-01", ""),
    ] {
        assert_eq!(reread(text).unwrap_or_default(), expected, "{text}");
    }
}

#[test]
fn calendars_convert_both_ways_over_the_whole_range() {
    let days = (-3000..3000).chain((-2_148_000_000..2_148_000_000).step_by(999_983));
    for day_number in days {
        for calendar in [Calendar::Gregorian, Calendar::Julian] {
            let [year, month, day] = calendar.date(day_number);
            assert!((1..=31).contains(&day));
            assert_eq!(calendar.day_number(year, month, day), day_number);
        }
    }
    let reform = Calendar::Julian.day_number(1582, 10, 5);
    assert_eq!(Calendar::Gregorian.date(reform), [1582, 10, 15]);
}

#[test]
fn database_zones_have_aliases_history_and_rules() {
    let new_york = zone("US/Eastern");
    assert_eq!(new_york.names()[0], "America/New_York");
    assert!(new_york.names().contains(&"US/Eastern".into()));
    assert_eq!(new_york.location().unwrap(), ["US", "+404251", "-0740023"]);
    let history = new_york.history();
    assert_eq!(
        (history[0].start, history[0].abbreviation.as_str()),
        (None, "LMT")
    );
    assert_eq!(
        (history[2].standard_offset, history[2].daylight_saving),
        (-5 * HOUR, HOUR)
    );
    let rules = |name| {
        zone(name)
            .rules()
            .iter()
            .map(Rule::description)
            .collect::<Vec<_>>()
    };
    assert_eq!(rules("America/New_York"), ["Mar Sun>=8", "Nov Sun>=1"]);
    assert_eq!(rules("Europe/Paris"), ["Mar last Sun", "Oct last Sun"]);
    assert!(rules("Asia/Tokyo").is_empty());
}
