//! A story of any size for the world library.

use std::fmt::Write;

/// Leaves the world as it found it.
pub const ROUND: &str = ">look\n>take red ball\n>examine it\n>inventory\n>east\n>drop ball\n>take red ball\n>west\n>drop red ball\n>wait\n";

/// A row of rooms. Only the first has a ball, and the other names recur in every room.
pub fn source(rooms: usize) -> String {
    let nouns = [
        "cup", "pen", "hat", "jar", "rod", "mat", "pot", "fan", "pin", "cap",
    ];
    let mut source = String::from("#include <world.h>\nstory: Story 'Rooms' startsIn = room0;\n");
    for room in 0..rooms {
        let next = (room + 1) % rooms;
        writeln!(
            source,
            "room{room}: Room 'Room {room}' \"A plain room.\" east = room{next};"
        )
        .unwrap();
        for (index, noun) in nouns.iter().enumerate() {
            let name = match (room, index) {
                (0, 0) => "red ball".to_owned(),
                _ => format!("r{room} {noun}"),
            };
            writeln!(source, "+ Thing '{name}' \"It is ordinary.\";").unwrap();
        }
    }
    source
}
