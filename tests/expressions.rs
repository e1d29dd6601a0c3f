//! Random expressions give the same value when folded, in variables, and through closures.

use std::fmt::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

const NUMBERS: [&str; 8] = ["0", "1", "2", "7", "(-1)", "(-128)", "255", "300"];

const OPERATORS: [&str; 5] = ["+", "-", "&", "|", "^"];
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

/// `#` and a digit stand for one of `NUMBERS`.
fn number(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return format!("#{}", rng.usize(..NUMBERS.len()));
    }
    let (left, right) = (number(rng, depth - 1), number(rng, depth - 1));
    match rng.u32(..8) {
        0 => format!("({} ? {left} : {right})", truth(rng, depth - 1)),
        1 => format!("({left} {} #3)", rng.choice(["*", "/", "%", ">>"]).unwrap()),
        2 => format!("[{left}, {right}][#{}]", rng.u32(1..3)),
        3 => format!("(({} ? nil : {left}) ?? ~{right})", truth(rng, depth - 1)),
        _ => format!("({left} {} {right})", rng.choice(OPERATORS).unwrap()),
    }
}

fn truth(rng: &mut Rng, depth: u32) -> String {
    let (left, right) = (number(rng, depth), number(rng, depth.min(1)));
    match rng.u32(..if depth == 0 { 2 } else { 6 }) {
        0 => format!("({left} {} {right})", rng.choice(COMPARISONS).unwrap()),
        1 => format!(
            "({left} {} in ({right}, #1))",
            rng.choice(["is", "not"]).unwrap()
        ),
        2 => format!("({} && {left})", truth(rng, depth - 1)),
        3 => format!("({left} || {})", truth(rng, depth - 1)),
        _ => format!("!{}", truth(rng, depth - 1)),
    }
}

fn spelled(expression: &str, operand: impl Fn(usize) -> String) -> String {
    (0..NUMBERS.len()).fold(expression.to_owned(), |text, index| {
        text.replace(&format!("#{index}"), &operand(index))
    })
}

#[test]
fn folding_and_closures_change_no_value() {
    const COUNT: usize = 300;
    let mut rng = Rng::with_seed(3);
    let mut source = String::from("#include <tads.h>\n");
    let parameters: Vec<String> = (0..NUMBERS.len())
        .map(|index| format!("v{index}"))
        .collect();
    for case in 0..COUNT {
        let expression = if case % 2 == 0 {
            number(&mut rng, 3)
        } else {
            truth(&mut rng, 2)
        };
        let folded = spelled(&expression, |index| NUMBERS[index].into());
        let live = spelled(&expression, |index| parameters[index].clone());
        let mixed = spelled(&expression, |index| {
            if index % 2 == 0 {
                NUMBERS[index].into()
            } else {
                parameters[index].clone()
            }
        });
        let parameters = parameters.join(", ");
        writeln!(source, "live{case}({parameters}) {{ return {live}; }}").unwrap();
        writeln!(
            source,
            "closed{case}({parameters}) {{ return ({{: {mixed}}})(); }}"
        )
        .unwrap();
        writeln!(source, "check{case}([v]) {{ local x = {folded}; return x == live{case}(v...) && x == closed{case}(v...); }}").unwrap();
    }
    source.push_str("main(args) { local same = 0;\n");
    for case in 0..COUNT {
        writeln!(
            source,
            "if (check{case}({})) ++same; else \"case {case} \";",
            NUMBERS.join(", ")
        )
        .unwrap();
    }
    source.push_str("\"<<same>>\"; }\n");

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("random.t"), source).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_clew"))
        .args(["play", "--data-dir", "data", "random.t"])
        .current_dir(&folder)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        COUNT.to_string(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
