//! From an [`Image`] to bytes.

use std::collections::BTreeMap;

use crate::bytes::Writer;
use crate::container::{CODE_POOL, CONSTANT_POOL, LARGE_OBJECTS, TRANSIENT_OBJECTS};
use crate::error::Result;
use crate::{Image, Metaclass, Object, Pool, resource, symbols};

/// Keeps a story's text from being read by accident in an editor.
const CONSTANT_MASK: u8 = 0xDF;

impl Image {
    /// Writes a `.t3` file. Equal images give equal bytes.
    ///
    /// An object whose intrinsic class is missing from `metaclasses` adds it to the file's list.
    /// Fails only when something outgrows its field in the format.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::image();
        self.write_linkage(&mut out);
        write_pool(&mut out, CODE_POOL, &self.code, 0);
        write_pool(&mut out, CONSTANT_POOL, &self.constants, CONSTANT_MASK);
        self.write_objects(&mut out)?;
        self.write_static_initializers(&mut out);
        self.write_debug_blocks(&mut out);
        for block in &self.extra_blocks {
            out.block(&block.id, false, |out| out.raw(&block.data));
        }
        for group in self.resources.chunks(u16::MAX.into()) {
            out.block(b"MRES", false, |out| resource::write_resources(out, group));
        }
        for group in self.resource_links.chunks(u16::MAX.into()) {
            out.block(b"MREL", false, |out| {
                out.list(2, group, "the number of resources", resource::write_link)
            });
        }
        out.finish_image()
    }

    fn write_linkage(&self, out: &mut Writer) {
        let sizes = self.sizes;
        out.block(b"ENTP", true, |out| {
            out.u32(self.entry_point)
                .u16(sizes.method_header)
                .u16(sizes.exception_entry);
            out.u16(sizes.line_record)
                .u16(sizes.debug_table_header)
                .u16(sizes.local_symbol_header);
            out.u16(sizes.debug_version).u16(sizes.frame_header)
        });
        out.block(b"SYMD", false, |out| {
            out.list(2, &self.exports, "the number of exports", |out, export| {
                out.value(export.value)
                    .counted(1, &export.name, "the length of an exported name")
            })
        });
        out.block(b"FNSD", true, |out| {
            out.list(
                2,
                &self.function_sets,
                "the number of function sets",
                |out, name| out.counted(1, name, "the length of a function set's name"),
            )
        });
    }

    fn write_objects(&self, out: &mut Writer) -> Result<()> {
        let mut groups: BTreeMap<(&str, bool), Vec<&Object>> = BTreeMap::new();
        for object in &self.objects {
            groups
                .entry((object.data.metaclass_name(), object.transient))
                .or_default()
                .push(object);
        }
        let mut classes = self.metaclasses.clone();
        let mut blocks = BTreeMap::new();
        for ((name, transient), mut objects) in groups {
            let index = classes
                .iter()
                .position(|class| class.base_name() == name)
                .unwrap_or_else(|| {
                    classes.push(Metaclass {
                        name: format!("{name}/000000"),
                        properties: Vec::new(),
                    });
                    classes.len() - 1
                });
            objects.sort_by_key(|object| object.id);
            blocks.insert((index, transient), objects);
        }
        out.block(b"MCLD", true, |out| {
            out.list(
                2,
                &classes,
                "the number of intrinsic classes",
                write_metaclass,
            )
        });
        for ((class, transient), objects) in blocks {
            for group in objects.chunks(u16::MAX.into()) {
                write_object_block(out, class, transient, group)?;
            }
        }
        Ok(())
    }

    fn write_static_initializers(&self, out: &mut Writer) {
        const HEADER_SIZE: u32 = 12;
        if !self.static_initializers.is_empty() {
            out.block(b"SINI", true, |out| {
                out.u32(HEADER_SIZE).u32(self.static_code_offset);
                out.list(
                    4,
                    &self.static_initializers,
                    "the number of static properties",
                    |out, entry| out.u32(entry.object).u16(entry.property),
                )
            });
        }
    }

    fn write_debug_blocks(&self, out: &mut Writer) {
        if !self.source_files.is_empty() {
            out.block(b"SRCF", false, |out| {
                symbols::write_source_files(out, &self.source_files)
            });
        }
        if !self.symbols.is_empty() {
            out.block(b"GSYM", false, |out| {
                out.list(
                    4,
                    &self.symbols,
                    "the number of symbols",
                    symbols::write_symbol,
                )
            });
        }
        if !self.method_headers.is_empty() {
            out.block(b"MHLS", false, |out| {
                out.list(
                    4,
                    &self.method_headers,
                    "the number of functions",
                    |out, offset| out.u32(*offset),
                )
            });
        }
        if !self.macros.is_empty() {
            out.block(b"MACR", false, |out| {
                out.list(
                    4,
                    &self.macros,
                    "the number of macros",
                    symbols::write_macro,
                )
            });
        }
    }
}

fn write_pool(out: &mut Writer, id: u16, pool: &Pool, mask: u8) {
    let pages = pool.bytes.chunks(pool.page_size as usize);
    out.block(b"CPDF", true, |out| {
        out.u16(id)
            .size(4, pages.len(), "the number of pages")
            .u32(pool.page_size)
    });
    for (index, page) in (0..).zip(pages) {
        out.block(b"CPPG", true, |out| {
            out.u16(id).u32(index).u8(mask);
            out.bytes.extend(page.iter().map(|byte| byte ^ mask));
            out
        });
    }
}

fn write_metaclass<'w>(out: &'w mut Writer, class: &Metaclass) -> &'w mut Writer {
    out.sized(2, "the size of an intrinsic class", |out| {
        out.counted(1, &class.name, "the length of an intrinsic class's name");
        out.size(2, class.properties.len(), "the number of intrinsic methods")
            .u16(2);
        out.each(&class.properties, |out, property| out.u16(*property))
    })
}

fn write_object_block(
    out: &mut Writer,
    class: usize,
    transient: bool,
    objects: &[&Object],
) -> Result<()> {
    let mut records = Writer::default();
    let mut ranges = Vec::with_capacity(objects.len());
    for object in objects {
        let start = records.position();
        ranges.push(start..object.data.write(&mut records).position());
    }
    let records = records.finish()?;
    let large = ranges.iter().any(|range| range.len() > u16::MAX.into());
    let (width, size_flag) = if large { (4, LARGE_OBJECTS) } else { (2, 0) };
    out.block(b"OBJS", true, |out| {
        out.size(2, objects.len(), "the number of objects").size(
            2,
            class,
            "an intrinsic class's number",
        );
        out.u16(size_flag | if transient { TRANSIENT_OBJECTS } else { 0 });
        for (object, range) in objects.iter().zip(ranges) {
            out.u32(object.id)
                .counted(width, &records[range], "the size of an object");
        }
        out
    });
    Ok(())
}
