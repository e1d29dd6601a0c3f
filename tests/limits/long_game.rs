//! A short soak, which counts where the benchmark times.

#[allow(dead_code)]
#[path = "../../benches/support/soak.rs"]
mod soak;

use crate::game::{build, repository};
use soak::{Act, Soak};

const BUDGET: usize = 1 << 20;
const TURNS: usize = 3000;

/// Plays on well past the budget. No prompt may be lost.
fn play_past_budget(script: &str) {
    let mut soak = Soak::new(
        &build(&repository("tests/limits/long_game.t")),
        script,
        BUDGET,
    );
    for turn in 0..TURNS {
        let prompt_count = soak.vm.prompts().count();
        soak.step();
        assert!(soak.vm.history_bytes() < BUDGET * 2, "turn {turn}");
        assert!(soak.vm.prompts().count() >= prompt_count);
    }
    for wanted in [Act::Undo, Act::Jump, Act::Save, Act::Load] {
        assert!(soak.acts.iter().any(|&(act, _)| act == wanted));
    }
    let turn_count = soak.vm.latest_prompt().unwrap().turn as usize;
    assert_eq!(soak.vm.undo(usize::MAX), Ok(turn_count));
}

#[test]
fn history_levels_off_at_its_budget() {
    play_past_budget(">change\n>look");
}

#[test]
fn turns_that_change_no_object_give_their_share_back() {
    play_past_budget(">look");
}

#[test]
fn loading_a_slot_of_this_game_adds_no_prompts() {
    let image = build(&repository("tests/limits/long_game.t"));
    let mut game = crate::game::Game::new(&image, Default::default(), &Default::default());
    game.run();
    (0..200).for_each(|_| drop(game.enter("look")));
    let slot = game.vm.save_slot(None).unwrap();
    game.load(&slot);
    assert_eq!(game.vm.prompts().count(), 201);
}
