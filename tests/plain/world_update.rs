//! A world library story's saves, in the next version of the story.

use super::Story;

const KEPT: &str = r#"
    #include <world.h>
    story: Story 'Yard' 'Anon' startsIn = yard;
    yard: Room 'Yard' "Cobbles.";
    + pail: Thing 'pail' after(Take) { gotPail.award(); };
    gotPail: Achievement +2 'getting the pail';
"#;

const REMOVED: &str = r#"
    broom: Thing 'broom' @yard after(Take) { gotBroom.award(); };
    gotBroom: Achievement +5 'getting the broom';
"#;

const ADDED: &str = r#"
    rake: Thing 'rake' @yard;
    shed: Room 'Shed' "Dusty." west = yard;
"#;

#[test]
fn the_world_follows_what_an_update_adds_and_removes() {
    let story = Story::new("");
    story.write("story/main.t", [KEPT, REMOVED].concat());
    story.play("", "take pail\ntake broom\n/save a\n");
    story.write("story/main.t", [KEPT, ADDED].concat());

    let text = story.play(
        "",
        "/restore a\nanyway\nx it\ni\nfull score\ntake rake\neast\n",
    );
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "Dropped: broom, gotBroom.",
        "You are carrying a pail.",
        "You have scored 2 out of 2",
        "2 for getting the pail",
        "You take the rake.",
        "Shed Dusty.",
    ] {
        assert!(words.contains(expected), "{expected}\n{text}");
    }
    assert!(!text.contains('{'), "{text}");
}
