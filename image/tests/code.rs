//! What lives in the pools: constants, method headers, tables and instructions.

use clew_image::*;

#[test]
fn equal_constants_are_stored_once() {
    let mut builder = PoolBuilder::new();
    let word = builder.string("café").unwrap();
    let elements = [DataHolder::String(word), DataHolder::Int(-1)];
    let list = builder.list(&elements).unwrap();
    assert_eq!(
        (builder.string("café"), builder.list(&elements)),
        (Ok(word), Ok(list))
    );
    assert_ne!(builder.string(""), builder.list(&[]));

    let pool = builder.finish();
    assert_eq!(pool.string(word).unwrap(), "café");
    assert_eq!(pool.list(list).unwrap(), elements);
    assert!(pool.string(1000).is_err());
}

#[test]
fn a_string_constant_has_at_most_65535_bytes() {
    let mut builder = PoolBuilder::new();
    assert!(builder.string(&"x".repeat(65_535)).is_ok());
    assert!(builder.string(&"x".repeat(65_536)).is_err());
}

#[test]
fn nothing_crosses_a_page_even_after_pages_grow() {
    let mut pool = Pool {
        page_size: 16,
        bytes: Vec::new(),
    };
    let lengths = [10, 6, 1, 16, 40, 30, 64, 3];
    let offsets = lengths.map(|length| pool.append(&vec![1; length as usize]));
    assert_eq!((pool.page_size, &offsets[..4]), (64, &[0, 10, 16, 32][..]));
    for (offset, length) in offsets.into_iter().zip(lengths) {
        assert_eq!(offset / 64, (offset + length - 1) / 64);
    }
}

#[test]
fn a_function_gives_back_its_header_and_tables() {
    let handlers = [ExceptionHandler {
        start: 10,
        end: 12,
        class: 7,
        handler: 13,
    }];
    let symbol = |name, storage| LocalSymbol { name, storage };
    let symbols = vec![
        symbol(LocalName::Inline("count".into()), LocalStorage::Local(1)),
        symbol(LocalName::Pooled(40), LocalStorage::Parameter(0)),
        symbol(
            LocalName::Pooled(50),
            LocalStorage::Context {
                local: 0,
                index: 2,
                is_parameter: true,
            },
        ),
    ];
    let debug = DebugTable {
        lines: [(10, 5), (14, 6)]
            .map(|(offset, line)| LineRecord {
                offset,
                file: 1,
                line,
                frame: 1,
            })
            .into(),
        frames: vec![
            DebugFrame {
                parent: 0,
                start: 10,
                end: 20,
                symbols,
            },
            DebugFrame {
                parent: 1,
                ..Default::default()
            },
        ],
    };
    let header = MethodHeader {
        parameters: 2,
        optional_parameters: 1,
        varargs: true,
        locals: 3,
        max_stack: 260,
        exception_table: 10,
        debug_table: 22,
    };
    assert_eq!(header.to_bytes(), [0x82, 1, 3, 0, 4, 1, 10, 0, 22, 0]);

    let tables = [
        ExceptionHandler::table_to_bytes(&handlers).unwrap(),
        debug.to_bytes().unwrap(),
    ]
    .concat();
    let code = [&[0; 5][..], &header.to_bytes(), &tables].concat();
    let sizes = RecordSizes::default();
    assert_eq!(MethodHeader::read(&code, 5), Ok(header));
    assert_eq!(header.handlers(&code, 5, &sizes).unwrap(), handlers);
    assert_eq!(header.debug_records(&code, 5, &sizes).unwrap(), debug);
    assert_eq!(
        [9, 10, 13, 14].map(|offset| debug.line_at(offset).map(|at| at.line)),
        [None, Some(5), Some(5), Some(6)]
    );
}

fn decode(code: &[u8], offset: u32) -> Instruction {
    Instruction::decode(code, offset).unwrap()
}

#[test]
fn operands_are_decoded_by_their_layout() {
    let call = decode(&[0x67, 2, 1, 1, 0, 0, 9, 0], 0);
    assert_eq!(
        (call.opcode, call.operands, call.length),
        (Opcode::ObjCallProp, [2, 257, 9], 8)
    );
    assert_eq!(decode(&[0x03, 0xFE], 0).signed(0), -2);
    assert_eq!(
        decode(b"\x0C\x02\0hi", 0).table,
        InstructionTable::Text("hi".into())
    );
}

#[test]
fn branches_count_from_their_own_first_byte() {
    assert_eq!(
        decode(&[0xF2, 0xA2, 3, 0, 0xFC, 0xFF], 1).operands,
        [3, 0, 0]
    );
    let switch = decode(&[0x90, 1, 0, 7, 5, 0, 0, 0, 4, 0, 10, 0], 0);
    let cases = vec![SwitchCase {
        value: DataHolder::Int(5),
        target: 12,
    }];
    assert_eq!(
        (switch.table, switch.length),
        (InstructionTable::Switch { cases, default: 20 }, 12)
    );
}

#[test]
fn argument_names_have_the_standard_layout() {
    let code = Instruction::name_table_to_bytes(&["bee", "a"]).unwrap();
    assert_eq!(code, b"\x57\x0C\0\x02\0\x06\0\x09\0\x0A\0beea");
    assert_eq!(
        decode(&code, 0).table,
        InstructionTable::Names(vec!["bee".into(), "a".into()])
    );
}

#[test]
fn each_fixed_instruction_is_as_long_as_its_operands_say() {
    let opcodes = (0..=u8::MAX).filter_map(Opcode::from_byte);
    for opcode in
        opcodes.filter(|opcode| opcode.operands().iter().all(|kind| kind.size().is_some()))
    {
        let sizes = opcode.operands().iter().filter_map(|kind| kind.size());
        let mut code = vec![opcode as u8];
        code.resize(1 + sizes.sum::<usize>(), 0);
        let instruction = decode(&code, 0);
        assert_eq!(
            (instruction.opcode, instruction.length as usize),
            (opcode, code.len())
        );
    }
}

#[test]
fn broken_code_is_an_error() {
    for code in [
        &[][..],
        &[0x00],
        &[0x04, 1],
        &[0x91, 0, 0x80],
        &[0x57, 6, 0, 1, 0, 9, 0, 4, 0],
    ] {
        assert!(Instruction::decode(code, 0).is_err(), "{code:?}");
    }
}
