//! Files bundled into an image (MRES) or linked from it (MREL).

use crate::bytes::{Reader, Writer, masked, text};
use crate::error::Result;

const NAME_MASK: u8 = 0xFF;
const NAME_LENGTH: &str = "the length of a resource's name";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// A relative path with `/` separators.
    pub name: String,
    pub data: Vec<u8>,
}

/// A resource that a debug build leaves on the author's disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceLink {
    pub name: String,
    pub path: String,
}

pub(crate) fn read_resources(block: &[u8]) -> Result<Vec<Resource>> {
    // Entries that overlap would let a small file claim any amount of memory.
    let mut unclaimed = Reader::new(block);
    Reader::new(block).list16(|reader| {
        let (offset, size) = (reader.u32()? as usize, reader.u32()? as usize);
        unclaimed.take(size)?;
        Ok(Resource {
            name: text(&masked(reader.bytes8()?, NAME_MASK)),
            data: Reader::at(block, offset)?.take(size)?.to_vec(),
        })
    })
}

pub(crate) fn write_resources<'w>(out: &'w mut Writer, resources: &[Resource]) -> &'w mut Writer {
    let mut offset = 2 + resources
        .iter()
        .map(|resource| 9 + resource.name.len())
        .sum::<usize>();
    out.size(2, resources.len(), "the number of resources");
    for Resource { name, data } in resources {
        out.size(4, offset, "the size of all resources").size(
            4,
            data.len(),
            "the size of a resource",
        );
        out.counted(1, masked(name.as_bytes(), NAME_MASK), NAME_LENGTH);
        offset += data.len();
    }
    out.each(resources, |out, resource| out.raw(&resource.data))
}

pub(crate) fn read_link(reader: &mut Reader) -> Result<ResourceLink> {
    Ok(ResourceLink {
        name: reader.text8()?,
        path: reader.text8()?,
    })
}

pub(crate) fn write_link<'w>(out: &'w mut Writer, link: &ResourceLink) -> &'w mut Writer {
    out.counted(1, &link.name, NAME_LENGTH).counted(
        1,
        &link.path,
        "the length of a resource's path",
    )
}
