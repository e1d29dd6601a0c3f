//! Metadata that the story's own objects and strings declare, read without running it.

use rustc_hash::FxHashSet;

use super::{Metadata, is_ifid_byte, parse_ifid};
use crate::{DataHolder, Image, Names, ObjectData, ObjectId, PropertyId, SymbolKind, TadsObject};

/// The properties of `versionInfo`, each with its GameInfo key.
const PROPERTIES: [(&str, &str); 4] = [
    ("IFID", "IFID"),
    ("name", "Name"),
    ("byline", "Byline"),
    ("version", "Version"),
];

/// An object, and the property that holds the value of each GameInfo key.
type Declaration = (ObjectId, Vec<(String, PropertyId)>);

pub(super) fn find(image: &Image) -> Metadata {
    let mut metadata = Metadata::default();
    if let Some((object, fields)) = find_by_key_list(image).or_else(|| find_by_name(image)) {
        for (key, property) in fields {
            if let Some(value) = image.get_string_property(object, property) {
                metadata.add_field(&key, &value);
            }
        }
    }
    metadata
}

/// The Treaty of Babel's marker, `UUID://…//`, which a story may hold in any string.
pub(super) fn find_marked_ifid(image: &Image) -> Option<String> {
    const MARKER: &[u8] = b"UUID://";
    let constants = &image.constants.bytes;
    memchr::memmem::find_iter(constants, MARKER).find_map(|offset| {
        let rest = &constants[offset + MARKER.len()..];
        let (ifid, rest) = rest.split_at(rest.iter().position(|&byte| !is_ifid_byte(byte))?);
        parse_ifid(str::from_utf8(ifid).ok()?).filter(|_| rest.starts_with(b"//"))
    })
}

/// In adv3 and adv3Lite, a base class of `versionInfo` has a list that pairs GameInfo keys with
/// properties. That identifies the object even in a release build, which has no symbols.
fn find_by_key_list(image: &Image) -> Option<Declaration> {
    let objects = || {
        image
            .objects
            .iter()
            .filter_map(|object| match &object.data {
                ObjectData::TadsObject(data) => Some((object.id, data)),
                _ => None,
            })
    };
    let classes = Vec::from_iter(objects().filter(|(_, data)| data.is_class));
    let (base, fields) = classes.iter().find_map(|(id, class)| {
        let mut values = class.properties.iter().map(|&(_, value)| value);
        Some((*id, values.find_map(|value| read_key_list(image, value))?))
    })?;
    let mut subclasses = FxHashSet::from_iter([base]);
    let inherits = |data: &TadsObject, bases: &FxHashSet<ObjectId>| {
        data.superclasses.iter().any(|id| bases.contains(id))
    };
    for _ in 0..MAX_INHERITANCE_DEPTH {
        let subclass_count = subclasses.len();
        for &(id, class) in &classes {
            if inherits(class, &subclasses) {
                subclasses.insert(id);
            }
        }
        if subclasses.len() == subclass_count {
            break;
        }
    }
    let (instance, _) =
        objects().find(|(_, data)| !data.is_class && inherits(data, &subclasses))?;
    Some((instance, fields))
}

/// Bounds the time that a malformed image can take.
const MAX_INHERITANCE_DEPTH: usize = 64;

fn read_key_list(image: &Image, value: DataHolder) -> Option<Vec<(String, PropertyId)>> {
    let DataHolder::List(offset) = value else {
        return None;
    };
    let mut elements = image.constants.elements(offset).ok()?;
    let mut fields = Vec::new();
    while let Some(Ok(DataHolder::String(key))) = elements.next()
        && let Some(Ok(DataHolder::Property(property))) = elements.next()
    {
        let key = image.constants.string(key).ok()?;
        if PROPERTIES.iter().any(|&(_, known_key)| known_key == key) {
            fields.push((key.into_owned(), property));
        }
    }
    let has_key = |expected: &str| fields.iter().any(|(key, _)| key == expected);
    (has_key("Name") && has_key("Byline") && fields.len() <= PROPERTIES.len()).then_some(fields)
}

/// Finds `versionInfo` in a story with no library, if the image has Clew's names or debug symbols.
fn find_by_name(image: &Image) -> Option<Declaration> {
    let mut names = Names::of(image).ok().flatten().unwrap_or_default();
    for symbol in &image.symbols {
        match symbol.kind {
            SymbolKind::Object { id, .. } => names.objects.push((id, symbol.name.clone())),
            SymbolKind::Property { id, .. } => names.properties.push((id, symbol.name.clone())),
            _ => {}
        }
    }
    let (object, _) = (names.objects.iter()).find(|(_, name)| name == "versionInfo")?;
    let find_field = |(property_name, key): (&str, &str)| {
        let (id, _) = (names.properties.iter()).find(|(_, name)| name == property_name)?;
        Some((key.to_owned(), *id))
    };
    Some((
        *object,
        PROPERTIES.into_iter().filter_map(find_field).collect(),
    ))
}

impl Image {
    /// The initial value of `object.property`, if that is a single-quoted string. Superclasses, and
    /// so the layers of `modify`, are searched depth first.
    pub fn get_string_property(&self, object: ObjectId, property: PropertyId) -> Option<String> {
        let get_data = |id| Some(&self.objects.iter().find(|object| object.id == id)?.data);
        let mut pending = vec![object];
        for _ in 0..MAX_INHERITANCE_DEPTH {
            let ObjectData::TadsObject(layer) = get_data(pending.pop()?)? else {
                return None;
            };
            match layer.properties.iter().find(|(id, _)| *id == property) {
                None => pending.extend(layer.superclasses.iter().rev()),
                Some(&(_, DataHolder::String(offset))) => {
                    return Some(self.constants.string(offset).ok()?.into_owned());
                }
                Some(&(_, DataHolder::Object(id))) => match get_data(id)? {
                    ObjectData::String(text) => return Some(text.clone()),
                    _ => return None,
                },
                Some(_) => return None,
            }
        }
        None
    }
}
