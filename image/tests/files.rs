//! Whole images: writing, reading back, and refusing files that are not stories.

use clew_image::DataHolder::{Empty, Int, Nil};
use clew_image::*;

fn every_kind_of_object() -> Vec<ObjectData> {
    let plain = TadsObject {
        is_class: true,
        superclasses: vec![2, 3],
        properties: (1..).zip(every_kind_of_value()).collect(),
    };
    let vector = Vector {
        capacity: 4,
        elements: vec![Int(1), Nil],
    };
    let table = LookupTable {
        buckets: vec![1, 0],
        slots: vec![
            LookupSlot {
                key: Int(1),
                value: Int(2),
                next: 0,
            },
            LookupSlot {
                key: Empty,
                value: Empty,
                next: 0,
            },
        ],
        first_free: 2,
        default: Int(9),
    };
    let matchers = [
        GrammarMatcher::Production(4),
        GrammarMatcher::PartOfSpeech(5),
        GrammarMatcher::Literal("vezmi".into()),
        GrammarMatcher::TokenType(6),
        GrammarMatcher::Star,
        GrammarMatcher::AnyPartOfSpeech(vec![7, 8]),
    ];
    vec![
        ObjectData::TadsObject(plain.clone()),
        ObjectData::IntrinsicClassModifier(plain),
        ObjectData::IntrinsicClass {
            metaclass: 1,
            modifier: 2,
            state: None,
        },
        ObjectData::IntrinsicClass {
            metaclass: 2,
            modifier: 0,
            state: Some(Int(3)),
        },
        ObjectData::String("žluťoučký".into()),
        ObjectData::List(every_kind_of_value()),
        ObjectData::Vector(vector.clone()),
        ObjectData::AnonymousFunction(vector),
        ObjectData::LookupTable(table.clone()),
        ObjectData::WeakRefLookupTable(table),
        ObjectData::Dictionary {
            comparator: 3,
            words: vec![DictionaryWord {
                word: "kůň".into(),
                associations: vec![(1, 2)],
            }],
        },
        ObjectData::GrammarProduction(vec![GrammarAlternative {
            score: 0,
            badness: -5,
            match_class: 1,
            items: matchers
                .map(|matcher| GrammarItem { target: 3, matcher })
                .into(),
        }]),
        ObjectData::BigNumber(BigNumber {
            digits: vec![1, 2, 3, 4, 5],
            exponent: 2,
            flags: BigNumber::NEGATIVE,
        }),
        ObjectData::ByteArray(vec![0, 255]),
        ObjectData::CharacterSet("utf-8".into()),
        ObjectData::RegexPattern(DataHolder::String(0)),
        ObjectData::StringComparator(StringComparator {
            truncation_length: 6,
            case_sensitive: true,
            equivalences: vec![Equivalence {
                dictionary_character: 0xDF,
                input_characters: vec![115, 115],
                upper_case_flags: 1,
                lower_case_flags: 2,
            }],
        }),
        ObjectData::StringBuffer {
            capacity: 8,
            growth: 4,
            characters: vec![65],
        },
        ObjectData::IndexedIterator {
            collection: DataHolder::List(7),
            current: 0,
            first: 1,
            last: 2,
        },
        ObjectData::LookupTableIterator {
            table: DataHolder::Object(9),
            slot: 1,
        },
        ObjectData::Date {
            days: 730_426,
            milliseconds: 5,
        },
        ObjectData::TimeZone {
            standard_offset: -1,
            daylight_addition: 2,
            name: ":local".into(),
            abbreviation: "CET".into(),
        },
        ObjectData::FileName {
            special_id: 0,
            path: "a/b".into(),
        },
        ObjectData::FileName {
            special_id: 1,
            path: String::new(),
        },
        ObjectData::File {
            character_set: 15,
            mode: 1,
            access: 2,
            flags: 3,
        },
        ObjectData::DynamicFunction(DynamicFunction {
            code: vec![1, 2, 3],
            object_offsets: vec![1],
            ..Default::default()
        }),
        ObjectData::StackFrameDescriptor {
            frame: 28,
            debug_frame: 1,
            return_offset: 12,
        },
        ObjectData::StackFrame(Box::new(StackFrame {
            invokee: Int(1),
            locals: vec![Int(2)],
            parameters: vec![Int(3)],
            ..Default::default()
        })),
        ObjectData::Other {
            metaclass: "http-server".into(),
            bytes: vec![1],
        },
    ]
}

fn every_kind_of_value() -> Vec<DataHolder> {
    let kinds = [1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18];
    kinds
        .map(|kind| DataHolder::from_bytes([kind, 1, 2, 3, 0x84]).unwrap())
        .into()
}

fn every_kind_of_symbol() -> Vec<Symbol> {
    let kinds = [
        SymbolKind::Function {
            offset: 1,
            arguments: 2,
            optional_arguments: 3,
            varargs: true,
            returns_value: false,
        },
        SymbolKind::Object {
            id: 1,
            modified_by: 2,
        },
        SymbolKind::Property {
            id: 3,
            is_dictionary: true,
        },
        SymbolKind::Builtin {
            set: 1,
            index: 2,
            min_arguments: 3,
            max_arguments: 4,
            varargs: false,
            returns_value: true,
        },
        SymbolKind::IntrinsicClass {
            metaclass: 1,
            object: 2,
        },
        SymbolKind::Enum {
            id: 1,
            is_token: true,
        },
    ];
    kinds
        .map(|kind| Symbol {
            name: "name".into(),
            kind,
        })
        .into()
}

fn full_image() -> Image {
    let objects: Vec<_> = (1..)
        .zip(every_kind_of_object())
        .map(|(id, data)| Object {
            id,
            transient: id % 3 == 0,
            data,
        })
        .collect();
    let mut metaclasses: Vec<_> = objects
        .iter()
        .map(|object| Metaclass {
            name: format!("{}/030000", object.data.metaclass_name()),
            properties: vec![4, 5],
        })
        .collect();
    metaclasses.dedup();
    Image {
        entry_point: 3,
        sizes: RecordSizes::default(),
        code: Pool {
            page_size: 16,
            bytes: (0..40).collect(),
        },
        constants: Pool {
            page_size: 32,
            bytes: b"\x05\0hello".into(),
        },
        metaclasses,
        function_sets: vec!["t3vm/010006".into()],
        exports: vec![Export {
            name: "length".into(),
            value: DataHolder::Property(4),
        }],
        static_initializers: vec![StaticInitializer {
            object: 1,
            property: 2,
        }],
        static_code_offset: 32,
        objects,
        resources: ["a.png", "b/c.ogg"]
            .map(|name| Resource {
                name: name.into(),
                data: name.repeat(2).into(),
            })
            .into(),
        resource_links: vec![ResourceLink {
            name: "d".into(),
            path: "art/d.png".into(),
        }],
        symbols: every_kind_of_symbol(),
        macros: vec![Macro {
            name: "twice".into(),
            function_like: true,
            varargs: false,
            parameters: vec!["x".into()],
            expansion: "x x".into(),
        }],
        source_files: vec![SourceFile {
            name: "story.t".into(),
            master: 0,
            lines: vec![SourceLine {
                line: 7,
                code_offset: 13,
            }],
        }],
        method_headers: vec![3],
        extra_blocks: vec![ExtraBlock {
            id: *b"XTRA",
            data: vec![1, 2],
        }],
    }
}

/// A file put together by hand from mandatory blocks.
fn file_of(blocks: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"T3-image\r\n\x1a\x01\0".to_vec();
    file.resize(69, 0);
    for (id, data) in blocks.iter().chain([&("EOF ", &[][..])]) {
        file.extend(
            [
                id.as_bytes(),
                &(data.len() as u32).to_le_bytes(),
                &[1, 0],
                data,
            ]
            .concat(),
        );
    }
    file
}

const OLD_ENTRY_POINT: (&str, &[u8]) =
    ("ENTP", &[0, 0, 0, 0, 10, 0, 10, 0, 10, 0, 0, 0, 6, 0, 1, 0]);

fn blorb(kind: &[u8; 4], story: &[u8]) -> Vec<u8> {
    [
        b"FORM\0\0\0\0IFRSIFmd\0\0\0\x01x\0",
        &kind[..],
        &(story.len() as u32).to_be_bytes(),
        story,
    ]
    .concat()
}

#[test]
fn everything_survives_writing_and_reading() {
    let image = full_image();
    assert_eq!(Image::read(&image.to_bytes().unwrap()), Ok(image));
}

#[test]
fn a_file_from_an_older_compiler_is_read() {
    let image = Image::read(&file_of(&[
        OLD_ENTRY_POINT,
        ("CPDF", &[2, 0, 2, 0, 0, 0, 8, 0, 0, 0]),
        ("MCLD", b"\x01\0\x19\0\x12lookuptable/030002\0\0\x02\0"),
        // One bucket, and one free slot whose unused bytes are garbage; no default value.
        (
            "OBJS",
            &[
                1, 0, 0, 0, 0, 0, 7, 0, 0, 0, 20, 0, 1, 0, 1, 0, 1, 0, 0, 0, 13, 9, 9, 9, 9, 99, 9,
                9, 9, 9, 0, 0,
            ],
        ),
        ("CPPG", &[2, 0, 1, 0, 0, 0, 0x20, 0x22, 0x20, b'H', b'I']),
    ]))
    .unwrap();
    assert_eq!(image.sizes.frame_header, 4);
    assert_eq!(image.constants.string(8).unwrap(), "hi");
    let slots = vec![LookupSlot {
        key: Empty,
        value: Empty,
        next: 0,
    }];
    let data = ObjectData::LookupTable(LookupTable {
        buckets: vec![0],
        slots,
        first_free: 1,
        default: Nil,
    });
    assert_eq!(
        image.objects,
        [Object {
            id: 7,
            transient: false,
            data
        }]
    );
}

#[test]
fn the_timestamp_follows_the_contents() {
    let mut image = full_image();
    let first = image.to_bytes().unwrap();
    image.objects.reverse();
    assert_eq!(image.to_bytes().unwrap(), first);
    image.constants.bytes[2] = b'j';
    assert_ne!(image.to_bytes().unwrap()[45..69], first[45..69]);
}

#[test]
fn large_objects_and_many_objects_are_kept() {
    let mut image = full_image();
    let arrays = (100..70_000).map(|id| Object {
        id,
        transient: false,
        data: ObjectData::ByteArray(vec![7; if id == 100 { 70_000 } else { 0 }]),
    });
    image.objects.extend(arrays);
    assert!(Image::read(&image.to_bytes().unwrap()) == Ok(image));
}

#[test]
fn a_missing_intrinsic_class_is_listed() {
    let objects = vec![Object {
        id: 1,
        transient: false,
        data: ObjectData::String("a".into()),
    }];
    let image = Image {
        objects,
        ..Image::default()
    };
    let read = Image::read(&image.to_bytes().unwrap()).unwrap();
    assert_eq!(
        (read.metaclass_index("string"), read.objects),
        (Some(0), image.objects)
    );
}

#[test]
fn what_outgrows_its_field_is_an_error() {
    let mut image = full_image();
    image.objects[0].data = ObjectData::List(vec![Nil; 65_536]);
    let message = image.to_bytes().unwrap_err().to_string();
    assert!(
        message.contains("the length of a list is 65536, and the limit is 65535"),
        "{message}"
    );
}

#[test]
fn a_story_in_a_blorb_archive_opens() {
    let image = full_image();
    assert_eq!(
        Image::read(&blorb(b"TAD3", &image.to_bytes().unwrap())),
        Ok(image)
    );
}

#[test]
fn a_resource_file_gives_its_resources() {
    let file = file_of(&[("MRES", &[1, 0, 12, 0, 0, 0, 2, 0, 0, 0, 1, !b'a', 8, 9])]);
    assert_eq!(Image::read(&file), Err(ImageError::ResourcesOnly));
    assert_eq!(
        read_resources(&file),
        Ok(vec![Resource {
            name: "a".into(),
            data: vec![8, 9]
        }])
    );
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let tads2 = b"TADS2 bin\n\r\x1a";
    let mut newer = file_of(&[OLD_ENTRY_POINT]);
    newer[11] = 3;
    for (file, error) in [
        (Vec::new(), ImageError::NotAnImage),
        (b"main(args) { }".into(), ImageError::NotAnImage),
        (tads2.into(), ImageError::Tads2Game),
        (blorb(b"TAD2", tads2), ImageError::Tads2Game),
        (blorb(b"GLUL", b"Glul"), ImageError::ForeignBlorb),
        (b"T3-state-v000A".into(), ImageError::SavedGame),
        (newer, ImageError::UnsupportedVersion(3)),
        (
            file_of(&[OLD_ENTRY_POINT, ("NEXT", &[])]),
            ImageError::UnknownMandatoryBlock("NEXT".into()),
        ),
    ] {
        assert_eq!(Image::read(&file), Err(error));
    }
}

#[test]
fn damage_is_located() {
    let error = Image::read(&file_of(&[OLD_ENTRY_POINT, ("FNSD", &[1, 0, 9, b'x'])])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the story file is damaged: a record runs past its end, in its FNSD block"
    );
}

#[test]
fn a_file_cut_anywhere_is_reported_as_cut_short() {
    let file = full_image().to_bytes().unwrap();
    for length in 11..file.len() {
        assert_eq!(
            Image::read(&file[..length]),
            Err(ImageError::Truncated),
            "at {length}"
        );
    }
}

#[test]
fn a_changed_byte_gives_an_error_or_an_image_that_can_be_written() {
    let file = full_image().to_bytes().unwrap();
    for at in 0..file.len() {
        for byte in [0, 0xFF] {
            let mut changed = file.clone();
            changed[at] = byte;
            if let Ok(image) = Image::read(&changed) {
                assert!(image.to_bytes().is_ok(), "byte {at} set to {byte}");
            }
        }
    }
}
