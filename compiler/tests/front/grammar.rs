use clew_compiler::ast::{Expression, ExpressionKind, Item, Member, PropertyValue, StringPart};

use crate::parse;

/// The value of the first property of the last definition.
pub fn value_in(source: impl AsRef<[u8]>) -> String {
    let (module, workspace) = parse(source);
    assert_eq!(workspace.said(), [""; 0]);
    let Some(Item::Object(object)) = module.items.last() else {
        panic!("no object")
    };
    let Member::Property(property) = &object.body.members[0] else {
        panic!("no property")
    };
    let PropertyValue::Expression(value) = &property.value else {
        panic!("no value")
    };
    shape(value)
}

#[track_caller]
fn check(expression: &str, expected: &str) {
    let templates = "string template <<* in words>> spell; string template <<twice *>> double;
                     string template <<the time>> now;";
    assert_eq!(
        value_in(format!("{templates} o: object p = {expression};")),
        expected
    );
}

/// The tree in prefix form.
fn shape(expression: &Expression) -> String {
    use ExpressionKind::*;
    let form = |head: &str, parts: &[&Expression]| {
        let parts = parts.iter().map(|part| format!(" {}", shape(part)));
        format!("({head}{})", parts.collect::<std::string::String>())
    };
    match &expression.kind {
        Name(name) => name.to_string(),
        Integer(number) => number.to_string(),
        BigNumber(digits) => format!("big {digits}"),
        String(text) => text.to_string(),
        Regex(text) => format!("regex {text}"),
        Interpolation(parts) | Say(parts) => string_shape(parts),
        Parenthesized(inner) => shape(inner),
        Unary(operator, operand) => form(&format!("{operator:?}"), &[operand]),
        Binary(operator, left, right) => form(&format!("{operator:?}"), &[left, right]),
        And(left, right) => form("&&", &[left, right]),
        Or(left, right) => form("||", &[left, right]),
        IfNil(left, right) => form("??", &[left, right]),
        Comma(left, right) => form(",", &[left, right]),
        Conditional(parts) => form("?", &parts.each_ref()),
        Assign { target, value, .. } => form("=", &[target, value]),
        In { subject, set, .. } => form(&format!("in {}", shape(subject)), &Vec::from_iter(set)),
        Index(list, index) => form("[]", &[list, index]),
        Member(object, property) => form(".", &[object, property]),
        Call(callee, arguments) => form(
            &shape(callee),
            &Vec::from_iter(arguments.iter().map(|argument| &argument.value)),
        ),
        Delegated(target) => form("delegated", &[target]),
        Function { function, .. } => format!("function/{}", function.parameters.list.len()),
        other => format!("{other:?}"),
    }
}

fn string_shape(parts: &[StringPart]) -> String {
    let shapes = parts.iter().map(|part| match part {
        StringPart::Text(text) => text.to_string(),
        StringPart::Expression(value) => format!("<{}>", shape(value)),
        StringPart::If {
            branches,
            otherwise,
        } => {
            let branches = branches
                .iter()
                .map(|(test, parts)| format!("{}:{}|", shape(test), string_shape(parts)));
            format!(
                "[{}{}]",
                branches.collect::<String>(),
                string_shape(otherwise)
            )
        }
        StringPart::OneOf { choices, order, .. } => {
            format!(
                "{{{order} {}}}",
                Vec::from_iter(choices.iter().map(|parts| string_shape(parts))).join("|")
            )
        }
    });
    shapes.collect()
}

#[test]
fn precedence_and_grouping() {
    check(
        "a - b - c * d % e",
        "(Subtract (Subtract a b) (Remainder (Multiply c d) e))",
    );
    check("(a + b) * c", "(Multiply (Add a b) c)");
    check(
        "a || b && c | d ^ e & f == g < h << i + j",
        "(|| a (&& b (BitOr c (BitXor d (BitAnd e (Equal f (Less g (ShiftLeft h (Add i j)))))))))",
    );
    check(
        "a && b + 1 is in (1, 2) || c not in ()",
        "(|| (&& a (in (Add b 1) 1 2)) (in c))",
    );
    check("z ?? n ? 1 : 2", "(?? z (? n 1 2))");
    check(
        "a = b = 1, c ? d : e = 2",
        "(, (= a (= b 1)) (? c d (= e 2)))",
    );
    check("-a.b[1](2,)", "(Negate (([] (. a b) 1) 2))");
    check("delegated a[1].b()", "((. (delegated ([] a 1)) b))");
}

#[test]
fn numbers() {
    check(
        "f(010, 0x1F, 0xFFFFFFFF, -2147483648)",
        "(f 8 31 -1 -2147483648)",
    );
    check(
        "f(2147483648, 0x100000000, 1., .5, 1e3)",
        "(f big 2147483648 big 4294967296 big 1. big .5 big 1e3)",
    );
}

#[test]
fn braces_start_a_function_only_where_a_value_can() {
    check("a ? {x: x} : {x, y: {: x}}", "(? a function/1 function/2)");
    check(
        "f(name: {a: : a}, {a?, [rest]: local b = a, b})",
        "(f function/1 function/1)",
    );
}

#[test]
fn escapes_and_quotes() {
    check(r"'\'\<\\\x41\101\u00e9\q\uD83D\uDE00'", "'<\\AAé\\q😀");
    check(r"'\^\v\b\ \t\n'", "\x0F\x0E\x0B\x15\t\n");
    check(r"'''a 'b' \'''c''''", "a 'b' '''c'");
    check(r"R'<<a>>\.'", r"regex <<a>>\.");
}

#[test]
fn line_breaks_in_strings() {
    let text = "o: object p = 'a\n  b\\n\n  c\\\n d';";
    assert_eq!(value_in(text), "a b\n  c d");
    assert_eq!(
        value_in(format!("#pragma newline_spacing(delete)\n{text}")),
        "ab\n  c d"
    );
    assert_eq!(
        value_in(format!("#pragma newline_spacing(preserve)\n{text}")),
        "a\n  b\n\n  c d"
    );
}

#[test]
fn embeddings() {
    check(
        "'a<<(8 >> 1)>>><<f('<<b>>')>>'",
        "a<(ShiftRight 8 1)>><(f <b>)>",
    );
    check("'<<%_*5d n + 1>>'", "<(sprintf %_*5d (Add n 1))>");
    check(
        "'<<twice n in words>> <<the time>>'",
        "<(spell (double n))> <(now)>",
    );
}

#[test]
fn embedded_conditions() {
    check(
        "'<<if a>>1<<else unless b>>2<<otherwise>>3<<end>>4'",
        "[a:1|(Not b):2|3]4",
    );
    check("'<<if a>><<if b>>1<<else>>2<<else>>3'", "[a:[b:1|2]|3]");
    check("'<<end>><<or>>'", "<end><or>");
}

#[test]
fn embedded_choices() {
    check(
        "'<<one of>>a<<if x>>b<<or>>c<<then shuffled>>d'",
        "{seq,shuffle a[x:b|]|c}d",
    );
    check("'<<first time>>a<<only>>b'", "{seq,stop a|}b");
}

#[test]
fn every_kind_of_definition_and_statement() {
    let (module, workspace) = parse(include_str!("everything.t"));
    assert_eq!(workspace.said(), [""; 0]);
    assert_eq!(module.items.len(), 24);
}
