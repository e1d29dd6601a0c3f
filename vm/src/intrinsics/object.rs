//! The reflective methods that every object has.

use super::ClassId;
use super::general::{parameters, type_code};
use crate::error::{Error, Result};
use crate::heap::{Found, Heap};
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::{Role, State};
use crate::value::{ObjectId, PropId, Unpacked, Value};

pub const METHODS: &[Native] = &[
    native("ofKind", 1, 1, of_kind),
    native("getSuperclassList", 0, 0, superclass_list),
    native("propDefined", 1, 2, prop_defined),
    native("propType", 1, 1, prop_type),
    native("getPropList", 0, 0, prop_list),
    native("getPropParams", 1, 1, prop_parameters),
    native("isClass", 0, 0, is_class),
    native("propInherited", 3, 4, prop_inherited),
    native("isTransient", 0, 0, |vm, this, _| {
        Ok(this
            .as_object()
            .is_some_and(|id| vm.heap.is_transient(id))
            .into())
    }),
];

pub const CLASS_METHODS: &[Native] = &[native("isIntrinsicClass", 1, 1, |vm, _, args| {
    Ok(matches!(vm.heap.state_of(args.get(vm, 0)), State::Class(..)).into())
})];

const DEFINED_ANYWHERE: i32 = 1;
const DEFINED_DIRECTLY: i32 = 2;
const DEFINED_BY_INHERITANCE: i32 = 3;
const DEFINING_CLASS: i32 = 4;

fn of_kind(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let class: ObjectId = args.first(vm)?;
    Ok(vm.heap.is_kind_of(this, class).into())
}

fn superclass_list(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let heap = &mut vm.heap;
    let class = match heap.state_of(this) {
        State::Plain(plain) if !heap.shapes.parents(plain.shape).is_empty() => {
            let parents: crate::list::List = heap
                .shapes
                .parents(plain.shape)
                .iter()
                .map(|&parent| parent.into())
                .collect();
            return Ok(heap.new_list(parents));
        }
        State::Class(class, _) => class.parent(),
        _ => Some(heap.shape_of(this)?.intrinsic_class().0),
    };
    let object = class
        .and_then(|class| heap.classes[class as usize].object)
        .map(Value::from);
    Ok(heap.new_list(object.as_slice()))
}

/// The layers of `modify` on an intrinsic class, newest first.
fn layers(heap: &Heap, class: ClassId) -> impl Iterator<Item = ObjectId> {
    let older = |&layer: &ObjectId| {
        heap.shapes
            .parents(heap.plain(layer)?.shape)
            .first()
            .copied()
    };
    std::iter::successors(heap.classes[class as usize].modifier, older).take(u16::MAX.into())
}

/// What a `modify` adds to an intrinsic class counts as the class's own.
fn defining_class(vm: &Vm, this: Value, found: Found) -> Option<Value> {
    let heap = &vm.heap;
    let (definer, _) = heap.contents(this, found)?;
    if heap
        .state_of(definer)
        .as_plain()
        .is_none_or(|plain| plain.role != Role::Modifier)
    {
        return Some(definer);
    }
    let modified = ClassId::ALL
        .into_iter()
        .find(|&class| layers(heap, class).any(|layer| definer == layer.into()));
    Some(
        modified
            .and_then(|class| heap.classes[class as usize].object)
            .map_or(definer, Value::from),
    )
}

fn prop_defined(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (prop, mode): (PropId, Option<i32>) = args.parse(vm)?;
    let found = vm.heap.find_on(this, prop);
    let definer = defining_class(vm, this, found);
    Ok(match mode.unwrap_or(DEFINED_ANYWHERE) {
        DEFINED_ANYWHERE => definer.is_some().into(),
        DEFINED_DIRECTLY => (definer == Some(this)).into(),
        DEFINED_BY_INHERITANCE => definer.is_some_and(|definer| definer != this).into(),
        DEFINING_CLASS => definer.into(),
        _ => return Err(Error::BadArgumentValue.into()),
    })
}

fn prop_inherited(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (prop, target, definer, mode): (PropId, Value, ObjectId, Option<i32>) = args.parse(vm)?;
    let found = vm.heap.find_after(target, definer.into(), prop)?;
    // A built-in class stands for all its modifiers, and `inherited` would start on them afresh.
    // So a walk from one answer to the next ends there, and otherwise goes by the layers themselves.
    let is_class = |value| matches!(vm.heap.state_of(value), State::Class(..));
    let is_past_modifiers = is_class(definer.into()) || is_class(target);
    let definer = (vm.heap.contents(target, found))
        .filter(|_| !is_past_modifiers || matches!(found, Found::Native(..)))
        .map(|(holder, _)| holder);
    Ok(match mode.unwrap_or(DEFINED_ANYWHERE) {
        DEFINED_ANYWHERE => definer.is_some().into(),
        DEFINING_CLASS => definer.into(),
        _ => return Err(Error::BadArgumentValue.into()),
    })
}

/// What a property holds, without evaluating it.
pub fn unevaluated(vm: &mut Vm, this: Value, args: Args) -> Result<Option<Value>> {
    let prop = args.first(vm)?;
    let found = vm.heap.find_on(this, prop);
    Ok(vm.heap.contents(this, found).map(|(_, contents)| contents))
}

fn prop_type(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let prop = args.first(vm)?;
    let found = vm.heap.find_on(this, prop);
    let contents = vm
        .heap
        .contents(this, found)
        .map(|(_, contents)| match contents.unpack() {
            // A built-in function keeps its own type when `setMethod` installs it.
            Unpacked::BuiltinMethod(_) if !matches!(found, Found::Native(..)) => contents.inert(),
            _ => contents,
        });
    Ok(contents.map(type_code).into())
}

fn prop_parameters(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let method = unevaluated(vm, this, args)?.filter(|contents| contents.is_executable());
    Ok(parameters(vm, method.map(Value::inert).into()))
}

fn prop_list(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let heap = &vm.heap;
    let own = |id: ObjectId| {
        heap.plain(id)
            .into_iter()
            .flat_map(|plain| heap.shapes.props(plain.shape))
            .copied()
    };
    let props: Vec<Value> = match (this.unpack(), heap.state_of(this)) {
        (Unpacked::Object(id), State::Plain(_)) => own(id).map(Value::from).collect(),
        (_, State::Class(class, _)) => heap.classes[*class as usize]
            .methods
            .iter()
            .map(|&(prop, _)| prop)
            .chain(layers(heap, *class).flat_map(own))
            .map(Value::from)
            .collect(),
        _ => Vec::new(),
    };
    Ok(vm.heap.new_list(props))
}

fn is_class(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let state = vm.heap.state_of(this);
    Ok((state.class() == ClassId::IntrinsicClass
        || state
            .as_plain()
            .is_some_and(|plain| plain.role == Role::Class))
    .into())
}
