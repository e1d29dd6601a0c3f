//! Clew's names for everything that has a number, which release builds have too.
//!
//! Numbers change with any edit to a story, and these names mostly do not. Each is unique within
//! its list. Things with no name in the source get one that no identifier can be:
//!
//! | Name | Is |
//! |---|---|
//! | `lamp~1` | the first definition of `lamp`, which `modify` has covered |
//! | `hall.north` | the object nested in that property |
//! | `hall+Thing 'rug'` | an unnamed object, by its `+` container, class and first text |
//! | `hall.desc<1>` | the state of that method's first `<<one of>>` |
//! | `hall.desc{1}` | that method's first anonymous function |
//! | `hall+Thing#2` | the second thing that would have had the name before `#` |

use crate::bytes::{Reader, Writer};
use crate::error::Result;
use crate::{ExtraBlock, Image, ImageError, ObjectId, PropertyId};

const BLOCK_ID: [u8; 4] = *b"NAM1";

/// Each list is in ascending order of its numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    pub objects: Vec<(ObjectId, String)>,
    pub properties: Vec<(PropertyId, String)>,
    pub enums: Vec<(u32, String)>,
    /// Every function and method, by code pool offset.
    pub functions: Vec<(u32, Owner)>,
}

/// What a piece of code belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    Function(String),
    Method {
        object: ObjectId,
        property: PropertyId,
    },
    /// `outermost` is the offset of the function or method that it is written in, at any depth.
    /// `ordinal` counts from 1, in the order of compilation.
    Anonymous {
        outermost: u32,
        ordinal: u32,
    },
}

impl Names {
    pub fn object(&self, id: ObjectId) -> Option<&str> {
        find(&self.objects, id).map(String::as_str)
    }

    pub fn property(&self, id: PropertyId) -> Option<&str> {
        find(&self.properties, id).map(String::as_str)
    }

    pub fn enumerator(&self, id: u32) -> Option<&str> {
        find(&self.enums, id).map(String::as_str)
    }

    /// The name of the code at this offset, such as `main`, `lamp.desc` or `lamp.desc{1}`.
    pub fn function(&self, offset: u32) -> Option<String> {
        match find(&self.functions, offset)? {
            Owner::Anonymous { outermost, ordinal } => {
                let outer = self.owner(find(&self.functions, *outermost)?)?;
                Some(format!("{outer}{{{ordinal}}}"))
            }
            owner => self.owner(owner),
        }
    }

    fn owner(&self, owner: &Owner) -> Option<String> {
        match owner {
            Owner::Function(name) => Some(name.clone()),
            Owner::Method { object, property } => Some(format!(
                "{}.{}",
                self.object(*object)?,
                self.property(*property)?
            )),
            Owner::Anonymous { .. } => None,
        }
    }

    /// Gives nothing for an image from another compiler.
    pub fn of(image: &Image) -> Result<Option<Self>> {
        image.extra_block(&BLOCK_ID).map(Self::read).transpose()
    }

    fn read(block: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(block);
        let numbered = |reader: &mut Reader| Ok((reader.u32()?, reader.text16()?));
        Ok(Self {
            objects: reader.list32(numbered)?,
            enums: reader.list32(numbered)?,
            properties: reader.list32(|reader| Ok((reader.u16()?, reader.text16()?)))?,
            functions: reader.list32(|reader| Ok((reader.u32()?, read_owner(reader)?)))?,
        })
    }

    pub fn to_block(&self) -> Result<ExtraBlock> {
        const COUNT: &str = "the number of names";
        const LENGTH: &str = "the length of a name";
        let mut out = Writer::default();
        for list in [&self.objects, &self.enums] {
            out.list(4, list, COUNT, |out, (id, name)| {
                out.u32(*id).counted(2, name, LENGTH)
            });
        }
        out.list(4, &self.properties, COUNT, |out, (id, name)| {
            out.u16(*id).counted(2, name, LENGTH)
        });
        out.list(
            4,
            &self.functions,
            COUNT,
            |out, (offset, owner)| match owner {
                Owner::Function(name) => out.u32(*offset).u8(0).counted(2, name, LENGTH),
                Owner::Method { object, property } => {
                    out.u32(*offset).u8(1).u32(*object).u16(*property)
                }
                Owner::Anonymous { outermost, ordinal } => {
                    out.u32(*offset).u8(2).u32(*outermost).u32(*ordinal)
                }
            },
        );
        Ok(ExtraBlock {
            id: BLOCK_ID,
            data: out.finish()?,
        })
    }
}

fn read_owner(reader: &mut Reader) -> Result<Owner> {
    Ok(match reader.u8()? {
        0 => Owner::Function(reader.text16()?),
        1 => Owner::Method {
            object: reader.u32()?,
            property: reader.u16()?,
        },
        2 => Owner::Anonymous {
            outermost: reader.u32()?,
            ordinal: reader.u32()?,
        },
        kind => {
            return Err(ImageError::damaged(format!(
                "a function's name has the unknown kind {kind}"
            )));
        }
    })
}

fn find<K: Ord + Copy, V>(list: &[(K, V)], key: K) -> Option<&V> {
    Some(&list[list.binary_search_by_key(&key, |entry| entry.0).ok()?].1)
}
