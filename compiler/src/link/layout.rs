//! Fills the gaps in the code, places the constants in their pool, and makes the image's objects.

use clew_image::{
    DataHolder, GrammarAlternative, Image, ImageError, ObjectData, ObjectId, PoolBuilder,
    StaticInitializer, TadsObject,
};
use rustc_hash::FxHashMap;

use super::numbering::Numbers;
use super::placement::{Holder, Placement};
use super::program::{Kind, Object, Origin, Program, Value};
use crate::ast::Text;
use crate::codegen::{Compiled, FileIndex, Product, missing_from_library};
use crate::constant::{Constant, parse_big_number};
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::ObjectKey;
use crate::threads::side_by_side;

struct Layout<'l, 'a> {
    placed: &'l Placement<'l, 'a>,
    program: &'l Program<'a>,
    numbers: &'l Numbers,
    image: Image,
    /// The objects that constants stand for, which are numbered after all others, and their labels.
    made: Vec<(ObjectData, String)>,
    constants: PoolBuilder,
    big_numbers: FxHashMap<Text, ObjectId>,
    /// The job whose constants are being placed, and how many objects of its own it has made.
    job: usize,
    made_by_job: usize,
}

pub fn lay_out(
    program: &Program,
    compiled: &[Compiled],
    numbers: &Numbers,
    files: &FileIndex,
    debug: bool,
) -> Result<Image, Diagnostic> {
    let (placed, code) = Placement::new(program, compiled, numbers);
    let mut layout = Layout {
        placed: &placed,
        program,
        numbers,
        image: Image {
            // Initializers stay in the pool, where a layer under `modify` may still call them.
            static_code_offset: (code.bytes.len() as u32).next_multiple_of(code.page_size),
            code,
            ..Image::default()
        },
        made: Vec::new(),
        constants: PoolBuilder::new(),
        big_numbers: FxHashMap::default(),
        job: 0,
        made_by_job: 0,
    };
    let (products, (productions, tables)) = side_by_side(
        || layout.products(),
        || (placed.productions(), placed.tables(files)),
    );
    let products = products?;
    layout.add_objects(&products, productions?)?;
    layout.add_initializers(&products);

    let Layout {
        mut image,
        made,
        constants,
        ..
    } = layout;
    let entry = program
        .function_named(Name::new("_main"))
        .ok_or_else(|| missing_from_library("_main", Span::NOWHERE))?;
    image.entry_point = placed.function(entry);
    image.constants = constants.finish();
    placed.add_linkage(&mut image)?;
    let written = numbers
        .objects
        .iter()
        .map(|&key| &program.object(key).label);
    let labels = written.chain(made.iter().map(|(_, label)| label));
    tables
        .add_to(&mut image, labels, debug.then_some(files))
        .map_err(too_large(Span::NOWHERE))?;
    let first_made = numbers.objects.len() as ObjectId + 1;
    let made = (first_made..)
        .zip(made)
        .map(|(id, (data, _))| clew_image::Object {
            id,
            transient: false,
            data,
        });
    image.objects.extend(made);
    Ok(image)
}

fn too_large(span: Span) -> impl Fn(ImageError) -> Diagnostic {
    move |error| Diagnostic::error(span, error.to_string())
}

impl Layout<'_, '_> {
    fn products(&mut self) -> Result<Vec<DataHolder>, Diagnostic> {
        let jobs = self.program.jobs.iter().enumerate();
        jobs.map(|(index, job)| self.product(index).map_err(too_large(job.task.span)))
            .collect()
    }

    /// The value that a job gives its holder. Fills in the job's code on the way.
    fn product(&mut self, job: usize) -> Result<DataHolder, ImageError> {
        if self.placed.holders[job].is_none() {
            return Ok(DataHolder::Empty);
        }
        (self.job, self.made_by_job) = (job, 0);
        match &self.placed.compiled[job].product {
            Product::Constant(value) => self.value(value),
            Product::Display(text) => Ok(DataHolder::DisplayString(self.constants.string(text)?)),
            Product::Code(_) => {
                for (offset, code) in self.placed.functions_of(job) {
                    for fixup in &code.fixups {
                        let value = self.value(&fixup.value)?;
                        fixup
                            .gap()
                            .fill(&mut self.image.code.bytes[offset as usize..], value);
                    }
                }
                Ok(DataHolder::Code(self.placed.offset(job, 0)))
            }
        }
    }

    fn value(&mut self, value: &Constant) -> Result<DataHolder, ImageError> {
        Ok(match value {
            Constant::Nil => DataHolder::Nil,
            Constant::True => DataHolder::True,
            Constant::Integer(number) => DataHolder::Int(*number),
            Constant::Enum(id) => DataHolder::Enum(*id),
            Constant::Object(key) => DataHolder::Object(self.numbers.object(*key)),
            Constant::Property(name) => DataHolder::Property(self.numbers.property(*name)),
            Constant::Function(key) => DataHolder::Function(self.placed.function(*key)),
            Constant::Anonymous(index) => {
                DataHolder::Function(self.placed.offset(self.job, *index))
            }
            Constant::String(text) => DataHolder::String(self.constants.string(text)?),
            Constant::List(items) => {
                let items = items
                    .iter()
                    .map(|item| self.value(item))
                    .collect::<Result<Vec<_>, _>>()?;
                DataHolder::List(self.constants.list(&items)?)
            }
            Constant::BigNumber(text) => DataHolder::Object(self.big_number(text)),
            Constant::Regex(pattern) => {
                let data =
                    ObjectData::RegexPattern(DataHolder::String(self.constants.string(pattern)?));
                DataHolder::Object(self.make(data, format!("R'{pattern:.100}'")))
            }
            Constant::Chooser {
                class,
                count,
                order,
            } => DataHolder::Object(self.chooser(*class, *count, order)?),
        })
    }

    fn make(&mut self, data: ObjectData, label: String) -> ObjectId {
        self.made.push((data, label));
        (self.numbers.objects.len() + self.made.len()) as ObjectId
    }

    fn big_number(&mut self, text: &Text) -> ObjectId {
        if let Some(&id) = self.big_numbers.get(text) {
            return id;
        }
        let number = parse_big_number(text).expect("only valid numbers become constants");
        let id = self.make(ObjectData::BigNumber(number), format!("{text:.100}"));
        self.big_numbers.insert(text.clone(), id);
        id
    }

    fn chooser(
        &mut self,
        class: ObjectKey,
        count: u16,
        order: &str,
    ) -> Result<ObjectId, ImageError> {
        let mut object = TadsObject {
            superclasses: vec![self.numbers.object(class)],
            ..TadsObject::default()
        };
        for (name, value) in Constant::chooser_properties(count, order) {
            object
                .properties
                .push((self.numbers.property(name), self.value(&value)?));
        }
        self.made_by_job += 1;
        let owner = match self.placed.holders[self.job] {
            Some(Holder::Property(key, name)) => {
                format!("{}.{name}", self.program.object(key).label)
            }
            Some(Holder::Function(key)) => self.placed.function_label(key),
            None => String::new(),
        };
        Ok(self.make(
            ObjectData::TadsObject(object),
            format!("{owner}<{}>", self.made_by_job),
        ))
    }

    fn add_objects(
        &mut self,
        products: &[DataHolder],
        mut productions: FxHashMap<ObjectKey, Vec<GrammarAlternative>>,
    ) -> Result<(), Diagnostic> {
        self.image
            .objects
            .reserve(self.numbers.objects.len() + self.made.len());
        for &key in &self.numbers.objects {
            let object = self.program.object(key);
            let data = match object.kind {
                Kind::Modifier => {
                    ObjectData::IntrinsicClassModifier(self.tads_object(object, products)?)
                }
                Kind::Dictionary => ObjectData::Dictionary {
                    comparator: 0,
                    words: self.placed.words(key),
                },
                Kind::Production => {
                    ObjectData::GrammarProduction(productions.remove(&key).unwrap_or_default())
                }
                Kind::IntrinsicClass { metaclass } => ObjectData::IntrinsicClass {
                    metaclass,
                    modifier: object
                        .older
                        .map_or(0, |modifier| self.numbers.object(modifier)),
                    state: None,
                },
                Kind::Ordinary | Kind::Absent => {
                    ObjectData::TadsObject(self.tads_object(object, products)?)
                }
            };
            self.image.objects.push(clew_image::Object {
                id: self.numbers.object(key),
                transient: object.is_transient,
                data,
            });
        }
        Ok(())
    }

    fn tads_object(
        &mut self,
        object: &Object,
        products: &[DataHolder],
    ) -> Result<TadsObject, Diagnostic> {
        let mut properties = Vec::with_capacity(object.properties.len());
        for property in &object.properties {
            let value = match &property.value {
                Value::Constant(value) => self.value(value).map_err(too_large(object.span))?,
                Value::Job(job) => products[*job],
            };
            properties.push((self.numbers.property(property.name.name), value));
        }
        properties.sort_unstable_by_key(|(id, _)| *id);
        let superclasses = object
            .superclasses
            .iter()
            .map(|&class| self.numbers.object(class))
            .collect();
        Ok(TadsObject {
            is_class: object.is_class,
            superclasses,
            properties,
        })
    }

    fn add_initializers(&mut self, products: &[DataHolder]) {
        // One whose anonymous functions keep `self` waits until it is first read, and so gives each
        // instance of a class a value of its own. adv3Lite relies on this.
        for &job in self
            .program
            .initializers
            .iter()
            .filter(|&&job| !self.placed.compiled[job].shares_self)
        {
            if let (Some(Holder::Property(key, name)), DataHolder::Code(_)) =
                (self.placed.holders[job], products[job])
            {
                let object = self.numbers.object(self.initialized_object(key, name));
                self.image.static_initializers.push(StaticInitializer {
                    object,
                    property: self.numbers.property(name),
                });
            }
        }
    }

    /// A layer that later modules cover is initialized through the name, unless they override it.
    fn initialized_object(&self, key: ObjectKey, property: Name) -> ObjectKey {
        let program = self.program;
        let layer = program.object(key);
        let (Origin::Layer(name, covered_in), Kind::Ordinary) = (layer.origin, layer.kind) else {
            return key;
        };
        let named = program
            .symbols
            .get(name)
            .and_then(|symbol| symbol.object())
            .unwrap_or(key);
        let mut newer = std::iter::once(named)
            .chain(program.layers_below(named))
            .take_while(|&other| other != key);
        if covered_in == layer.module || newer.any(|other| program.object(other).defines(property))
        {
            key
        } else {
            named
        }
    }
}
