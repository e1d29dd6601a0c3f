//! `TadsObject`: making objects, and changing their methods and superclasses.

use super::ClassId;
use super::object::unevaluated;
use crate::error::{Error, Result, Stop};
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{ANY, Args, Native, native};
use crate::object::{Plain, Role, State};
use crate::value::{ObjectId, PropId, Value};

pub const METHODS: &[Native] = &[
    native("createInstance", 0, ANY, |vm, this, args| {
        create_instance(vm, this, args, false)
    }),
    native("createTransientInstance", 0, ANY, |vm, this, args| {
        create_instance(vm, this, args, true)
    }),
    native("createInstanceOf", 0, ANY, |vm, _, args| {
        create_instance_of(vm, args, false)
    }),
    native("createTransientInstanceOf", 0, ANY, |vm, _, args| {
        create_instance_of(vm, args, true)
    }),
    native("createClone", 0, 0, create_clone),
    native("setSuperclassList", 1, 1, set_superclass_list),
    native("getMethod", 1, 1, get_method),
    native("setMethod", 2, 2, set_method),
];

/// Calls constructors in turn, and gives the object.
#[derive(Clone)]
pub struct Construct {
    pub object: Value,
    /// Each class with its arguments. The last is called first.
    pub pending: Vec<(Value, Vec<Value>)>,
}

impl Resume for Construct {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        Ok(match self.pending.pop() {
            Some((class, arguments)) => Step::Call(Call::delegated(
                self.object,
                class,
                vm.program.exports.constructor,
                &arguments,
            )),
            None => Step::Done(self.object),
        })
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.object);
        self.pending
            .iter()
            .flat_map(|(class, arguments)| arguments.iter().chain([class]))
            .for_each(|&value| visit(value));
    }
}

fn create_instance(vm: &mut Vm, class: Value, args: Args, transient: bool) -> Result<Value> {
    let object = vm.bare_instance(class, transient)?;
    if vm.heap.defines(object, vm.program.exports.constructor) {
        return Err(Stop::begin(Construct {
            object,
            pending: vec![(class, args.to_vec(vm))],
        }));
    }
    if args.is_empty() {
        Ok(object)
    } else {
        Err(Error::ArgumentCount.into())
    }
}

fn create_instance_of(vm: &mut Vm, args: Args, transient: bool) -> Result<Value> {
    let (mut parents, mut pending) = (Vec::new(), Vec::new());
    for argument in args.to_vec(vm) {
        let with_arguments = vm.heap.items(argument).map(|items| items.to_vec());
        let class = with_arguments
            .as_ref()
            .map_or(argument, |list| list.first().copied().into());
        parents.extend(parent(vm, class).map_err(|_| Error::BadArgumentType)?);
        if let Some(list) =
            with_arguments.filter(|_| vm.heap.defines(class, vm.program.exports.constructor))
        {
            pending.insert(0, (class, list[1..].to_vec()));
        }
    }
    let object = vm.heap.create_instance(&parents);
    if transient {
        vm.heap.make_transient(object);
    }
    if pending.is_empty() {
        Ok(object.into())
    } else {
        Err(Stop::begin(Construct {
            object: object.into(),
            pending,
        }))
    }
}

/// `None` for `TadsObject` itself, which every object has without listing it.
fn parent(vm: &Vm, class: Value) -> Result<Option<ObjectId>> {
    match vm.heap.state_of(class) {
        State::Plain(_) => Ok(class.as_object()),
        State::Class(ClassId::TadsObject, _) => Ok(None),
        _ => Err(Error::BadArgumentValue.into()),
    }
}

pub fn plain(vm: &Vm, this: Value) -> Result<(ObjectId, &Plain)> {
    Ok(this
        .as_object()
        .zip(vm.heap.state_of(this).as_plain())
        .ok_or(Error::WrongObjectType)?)
}

fn create_clone(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let clone = Plain {
        role: Role::Instance,
        finalized: false,
        snapshot: None,
        ..plain(vm, this)?.1.clone()
    };
    Ok(vm.heap.create(State::Plain(clone)).into())
}

fn set_superclass_list(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let classes = vm
        .list_like(args.get(vm, 0))?
        .ok_or(Error::BadArgumentType)?;
    let parents = classes
        .iter()
        .map(|&class| parent(vm, class))
        .collect::<Result<Vec<_>>>()?;
    let (id, old) = plain(vm, this).map(|(id, plain)| (id, plain.clone()))?;
    let circular = parents
        .iter()
        .flatten()
        .any(|&parent| vm.heap.is_kind_of(parent.into(), id));
    if circular || parents.is_empty() || parents.len() > 1 && parents.contains(&None) {
        return Err(Error::BadArgumentValue.into());
    }
    let parents: Vec<_> = parents.into_iter().flatten().collect();
    let props = vm.heap.shapes.props(old.shape).to_vec();
    let shape = vm.heap.intern_shape(&parents, &props);
    vm.heap.replace(id, State::Plain(Plain { shape, ..old }));
    Ok(Value::NIL)
}

fn get_method(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let prop = args.first(vm)?;
    if matches!(vm.heap.find_on(this, prop), crate::heap::Found::Native(..)) {
        return Ok(Value::NIL);
    }
    Ok(unevaluated(vm, this, args)?
        .filter(|contents| contents.is_executable())
        .map(Value::inert)
        .into())
}

fn set_method(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (prop, method): (PropId, Value) = args.parse(vm)?;
    let usable = vm.is_callable(method) || method.as_text().is_some();
    let method = method
        .active()
        .filter(|_| usable)
        .ok_or(Error::BadArgumentType)?;
    vm.heap.set_prop(plain(vm, this)?.0, prop, method)?;
    Ok(Value::NIL)
}
