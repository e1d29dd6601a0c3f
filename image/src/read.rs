//! From bytes to an [`Image`].

use crate::bytes::{Reader, text};
use crate::container::{self, Block, CODE_POOL, CONSTANT_POOL, LARGE_OBJECTS, TRANSIENT_OBJECTS};
use crate::error::Result;
use crate::{
    Export, ExtraBlock, Image, ImageError, Metaclass, Object, ObjectData, Pool, RecordSizes,
    Resource, StaticInitializer, resource, symbols,
};

/// Far beyond any story, but small enough that a damaged page number cannot exhaust memory.
const POOL_LIMIT: u64 = 1 << 28;

impl Image {
    /// Reads a `.t3` file, or a Blorb archive that holds one.
    pub fn read(file: &[u8]) -> Result<Self> {
        let blocks = container::blocks(file)?;
        if !blocks.iter().any(|block| &block.id == b"ENTP") {
            return Err(if blocks.iter().all(Block::holds_resources) {
                ImageError::ResourcesOnly
            } else {
                ImageError::damaged("it has no entry point")
            });
        }
        let mut image = Self::default();
        for block in &blocks {
            image.read_block(block, blocks.len()).map_err(|error| {
                error.within(format_args!("its {} block", block.id.escape_ascii()))
            })?;
        }
        image.objects.sort_by_cached_key(|object| object.id);
        if let Some(pair) = image
            .objects
            .windows(2)
            .find(|pair| pair[0].id == pair[1].id)
        {
            return Err(ImageError::damaged(format!(
                "two objects have the number {}",
                pair[0].id
            )));
        }
        Ok(image)
    }

    fn read_block(&mut self, block: &Block, block_count: usize) -> Result<()> {
        let reader = &mut Reader::new(block.data);
        match &block.id {
            b"ENTP" => (self.entry_point, self.sizes) = (reader.u32()?, record_sizes(reader)?),
            b"CPDF" => self.read_pool_definition(reader)?,
            b"CPPG" => self.read_pool_page(reader, block_count)?,
            b"MCLD" => self.metaclasses = reader.list16(metaclass)?,
            b"FNSD" => self.function_sets = reader.list16(Reader::text8)?,
            b"SYMD" => self.exports.extend(reader.list16(export)?),
            b"SINI" => self.read_static_initializers(reader)?,
            b"OBJS" => self.read_objects(reader)?,
            b"MRES" => self.resources.extend(resource::read_resources(block.data)?),
            b"MREL" => self
                .resource_links
                .extend(reader.list16(resource::read_link)?),
            b"GSYM" => self
                .symbols
                .extend(reader.list32(symbols::read_symbol)?.into_iter().flatten()),
            b"MACR" => self.macros.extend(reader.list32(symbols::read_macro)?),
            b"SRCF" => self
                .source_files
                .extend(symbols::read_source_files(reader)?),
            b"MHLS" => self.method_headers.extend(reader.list32(Reader::u32)?),
            id if block.mandatory => return Err(ImageError::UnknownMandatoryBlock(text(id))),
            &id => self.extra_blocks.push(ExtraBlock {
                id,
                data: block.data.to_vec(),
            }),
        }
        Ok(())
    }

    fn pool_named_by(&mut self, reader: &mut Reader) -> Result<&mut Pool> {
        match reader.u16()? {
            CODE_POOL => Ok(&mut self.code),
            CONSTANT_POOL => Ok(&mut self.constants),
            other => Err(ImageError::damaged(format!(
                "there is no pool number {other}"
            ))),
        }
    }

    fn read_pool_definition(&mut self, reader: &mut Reader) -> Result<()> {
        let pool = self.pool_named_by(reader)?;
        let (page_count, page_size) = (reader.u32()?, reader.u32()?);
        if !page_size.is_power_of_two() {
            return Err(ImageError::damaged(format!(
                "pages cannot have {page_size} bytes"
            )));
        }
        pool.page_size = page_size;
        // Growing would copy the pool.
        let stated = u64::from(page_count) * u64::from(page_size);
        pool.bytes.reserve(stated.min(4 << 20) as usize);
        Ok(())
    }

    fn read_pool_page(&mut self, reader: &mut Reader, block_count: usize) -> Result<()> {
        let pool = self.pool_named_by(reader)?;
        let (index, mask, page) = (reader.u32()?, reader.u8()?, reader.rest());
        let start = u64::from(index) * u64::from(pool.page_size);
        // Each page is a block, so there cannot be more pages than blocks.
        if index as usize >= block_count
            || start > POOL_LIMIT
            || page.len() > pool.page_size as usize
        {
            return Err(ImageError::damaged(format!(
                "page {index} does not fit its pool"
            )));
        }
        let range = start as usize..start as usize + page.len();
        let unmasked = page.iter().map(|stored| stored ^ mask);
        if range.start >= pool.bytes.len() {
            pool.bytes.resize(range.start, 0);
            pool.bytes.extend(unmasked);
        } else {
            pool.bytes.resize(pool.bytes.len().max(range.end), 0);
            std::iter::zip(&mut pool.bytes[range], unmasked)
                .for_each(|(byte, unmasked)| *byte = unmasked);
        }
        Ok(())
    }

    fn read_static_initializers(&mut self, reader: &mut Reader) -> Result<()> {
        let header_size = reader.u32()? as usize;
        let mut header = reader.record(header_size.saturating_sub(4))?;
        self.static_code_offset = header.u32()?;
        let initializers = reader.repeat(header.u32()? as usize, |reader| {
            Ok(StaticInitializer {
                object: reader.u32()?,
                property: reader.u16()?,
            })
        })?;
        self.static_initializers.extend(initializers);
        Ok(())
    }

    fn read_objects(&mut self, reader: &mut Reader) -> Result<()> {
        let (count, index, flags) = (reader.u16()?, reader.u16()?, reader.u16()?);
        let Some(class) = self.metaclasses.get(usize::from(index)) else {
            return Err(ImageError::damaged(format!(
                "there is no intrinsic class number {index}"
            )));
        };
        let class = class.base_name();
        for _ in 0..count {
            let id = reader.u32()?;
            let record = if flags & LARGE_OBJECTS == 0 {
                reader.bytes16()?
            } else {
                reader.bytes32()?
            };
            let data = ObjectData::read(class, record)
                .map_err(|error| error.within(format_args!("object {id}")))?;
            self.objects.push(Object {
                id,
                transient: flags & TRANSIENT_OBJECTS != 0,
                data,
            });
        }
        Ok(())
    }
}

/// Reads only the resources of an image or of a resource file such as `story.3r0`.
pub fn read_resources(file: &[u8]) -> Result<Vec<Resource>> {
    let mut resources = Vec::new();
    for block in container::blocks(file)?
        .iter()
        .filter(|block| &block.id == b"MRES")
    {
        resources.extend(resource::read_resources(block.data)?);
    }
    Ok(resources)
}

fn record_sizes(reader: &mut Reader) -> Result<RecordSizes> {
    let sizes = RecordSizes {
        method_header: reader.u16()?,
        exception_entry: reader.u16()?,
        line_record: reader.u16()?,
        debug_table_header: reader.u16()?,
        local_symbol_header: reader.u16()?,
        debug_version: reader.u16()?,
        // Absent before TADS 3.1.
        frame_header: reader.u16().unwrap_or(4),
    };
    if sizes.method_header < RecordSizes::default().method_header {
        return Err(ImageError::damaged("method headers are too small"));
    }
    Ok(sizes)
}

fn metaclass(reader: &mut Reader) -> Result<Metaclass> {
    let size = reader.u16()?;
    let mut entry = reader.record(size.saturating_sub(2))?;
    let (name, count, property_size) = (entry.text8()?, entry.u16()?, entry.u16()?);
    let properties = entry.repeat(count.into(), |entry| entry.record(property_size)?.u16())?;
    Ok(Metaclass { name, properties })
}

fn export(reader: &mut Reader) -> Result<Export> {
    Ok(Export {
        value: reader.value()?,
        name: reader.text8()?,
    })
}
