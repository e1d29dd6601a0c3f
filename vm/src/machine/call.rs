//! Calls, in full generality. Each either stores its result or pushes a frame that will.

use smallvec::SmallVec;

use super::Vm;
use super::frame::{CONSTRUCTOR, Context, Invocation, Site};
use super::task::Rerun;
use crate::code::{Arguments, Callee, ContextPart, FIRST_LOCAL, Formula, Operand, Register, SELF};
use crate::error::{Error, Result};
use crate::heap::Found;
use crate::intrinsics::{ClassId, Internal};
use crate::object::{Role, State};
use crate::value::{FunctionId, NativeId, PropId, Unpacked, Value};

/// A call that an intrinsic wants made.
pub struct Call {
    target: Target,
    arguments: SmallVec<Value, 3>,
}

enum Target {
    Function(Value),
    Method {
        this: Value,
        target: Value,
        prop: PropId,
    },
}

impl Call {
    #[inline]
    pub fn function(function: Value, arguments: &[Value]) -> Call {
        Call {
            target: Target::Function(function),
            arguments: SmallVec::from(arguments),
        }
    }

    pub fn method(receiver: Value, prop: PropId, arguments: &[Value]) -> Call {
        Call::delegated(receiver, receiver, prop, arguments)
    }

    /// Runs `target`'s method with `this` as `self`.
    pub fn delegated(this: Value, target: Value, prop: PropId, arguments: &[Value]) -> Call {
        Call {
            target: Target::Method { this, target, prop },
            arguments: SmallVec::from(arguments),
        }
    }
}

impl Vm {
    #[inline]
    pub(super) fn perform(&mut self, call: &Call, dst: Register) -> Result<()> {
        let site = self.scratch_site(dst, &call.arguments)?;
        match call.target {
            Target::Function(function) => self.call_value(function, site),
            Target::Method { this, target, prop } => self.delegate(this, target, prop, site),
        }
    }

    #[inline]
    pub(super) fn send(&mut self, receiver: Value, prop: PropId, site: Site) -> Result<()> {
        match self.heap.find(self.heap.shape_of(receiver)?, prop) {
            Found::Native(native, _) => self.call_native(native, receiver, site),
            found => self.evaluate(found, receiver, receiver, prop, site),
        }
    }

    fn delegate(&mut self, this: Value, target: Value, prop: PropId, site: Site) -> Result<()> {
        let found = self.heap.find(self.heap.shape_of(target)?, prop);
        self.evaluate(found, this, target, prop, site)
    }

    #[inline(never)]
    pub(super) fn inherit(&mut self, prop: PropId, site: Site) -> Result<()> {
        let (
            this,
            Context {
                target, definer, ..
            },
        ) = (self.register(SELF).get(), self.frame().context);
        match (
            self.heap.find_after(target, definer, prop)?,
            self.program.exports.prop_not_defined,
        ) {
            (Found::Missing, Some(fallback)) => {
                let found = self.heap.find_after(target, definer, fallback)?;
                self.not_defined(found, this, target, (prop, fallback), site)
            }
            (found, _) => self.evaluate(found, this, target, prop, site),
        }
    }

    #[inline(never)]
    fn evaluate(
        &mut self,
        found: Found,
        this: Value,
        target: Value,
        prop: PropId,
        site: Site,
    ) -> Result<()> {
        let Some((definer, value)) = self.heap.contents(target, found) else {
            let fallback = self
                .program
                .exports
                .prop_not_defined
                .filter(|&fallback| fallback != prop);
            let found = fallback.map_or(Found::Missing, |fallback| {
                self.heap.find_on(target, fallback)
            });
            return self.not_defined(found, this, target, (prop, fallback.unwrap_or(prop)), site);
        };
        let context = Context {
            target,
            definer,
            invokee: value.inert(),
        };
        match value.unpack() {
            Unpacked::Method(function) => self.enter(function, (this, prop, context), site),
            Unpacked::ObjectMethod(object) => {
                let function = self
                    .entry_of(object.into())
                    .ok_or(Error::FunctionRequired)?;
                self.enter(function, (this, prop, context), site)
            }
            Unpacked::BuiltinMethod(native) => self.call_native(native, this, site),
            _ if site.count > 0 => Err(Error::ArgumentCount.into()),
            Unpacked::Say(text) => {
                let site = self.prepend_argument(site, text.into());
                self.say(this, site)
            }
            _ => {
                self.register(site.dst).set(value);
                Ok(())
            }
        }
    }

    fn not_defined(
        &mut self,
        found: Found,
        this: Value,
        target: Value,
        (missing, fallback): (PropId, PropId),
        site: Site,
    ) -> Result<()> {
        if matches!(found, Found::Missing) {
            self.register(site.dst).set(Value::NIL);
            return Ok(());
        }
        let site = self.prepend_argument(site, missing.into());
        self.evaluate(found, this, target, fallback, site)
    }

    fn prepend_argument(&mut self, site: Site, argument: Value) -> Site {
        self.stack[self.arguments_at(site).top as usize].set(argument);
        Site {
            count: site.count.saturating_add(1),
            shift: site.shift + 1,
            ..site
        }
    }

    fn say(&mut self, this: Value, site: Site) -> Result<()> {
        if let Some(method) = self
            .globals
            .display_method
            .filter(|&method| self.heap.defines(this, method))
        {
            let found = self.heap.find_on(this, method);
            return self.evaluate(found, this, this, method, site);
        }
        match self.globals.display_function {
            Value::NIL => Err(Error::NoDisplayFunction.into()),
            function => self.call_value(function, site),
        }
    }

    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        function: FunctionId,
        invocation: Invocation,
        site: Site,
    ) -> Result<()> {
        self.push_frame(function, invocation, site)?;
        if self.heap.fuel < 0 {
            return self.poll(FIRST_LOCAL + self.program.code.entry(function).locals);
        }
        Ok(())
    }

    /// The code behind a function pointer or an object that can be called.
    #[inline(always)]
    pub(crate) fn entry_of(&self, callee: Value) -> Option<FunctionId> {
        let pointer = match self.heap.state_of(callee) {
            State::Closure(items) => items.get(0)?,
            State::Other(other) => return other.kind().entry(),
            _ => callee,
        };
        match pointer.unpack() {
            Unpacked::Function(function) => Some(function),
            // A closure made by a `DynamicFunc` has another for its code.
            _ if let State::Other(other) = self.heap.state_of(pointer) => other.kind().entry(),
            _ => None,
        }
    }

    /// Stands for calls of `callee`, if it is that simple and they would start no collection.
    #[inline]
    pub(crate) fn formula_of(&self, callee: Value) -> Option<Formula<Value>> {
        let extras = self
            .program
            .code
            .function(self.entry_of(callee)?)
            .extras
            .as_ref();
        let formula = extras?.formula.as_ref().filter(|_| self.heap.fuel > 0)?;
        formula.bind(&self.heap, callee)
    }

    pub(crate) fn is_callable(&self, value: Value) -> bool {
        self.entry_of(value).is_some() || matches!(value.unpack(), Unpacked::Builtin(_))
    }

    /// The least and the most arguments that a callable value takes.
    pub(crate) fn arity(&self, callee: Value) -> Option<(u16, u16)> {
        if let Unpacked::Builtin(native) = callee.unpack() {
            let native = self.catalog.native(native);
            return Some((native.least, native.most));
        }
        let entry = self.program.code.entry(self.entry_of(callee)?);
        Some((entry.least_arguments, entry.most_arguments))
    }

    #[inline(never)]
    pub(super) fn call_value(&mut self, callee: Value, site: Site) -> Result<()> {
        if let Some(function) = self.entry_of(callee) {
            return self.enter(function, Context::calling(callee), site);
        }
        match (callee.unpack(), self.register(SELF).get()) {
            (Unpacked::Builtin(native), _) => self.call_native(native, Value::NIL, site),
            (Unpacked::Prop(prop), this) if !this.is_nil() => self.send(this, prop, site),
            _ => Err(Error::FunctionRequired.into()),
        }
    }

    #[inline(always)]
    pub(super) fn call_native(&mut self, id: NativeId, this: Value, site: Site) -> Result<()> {
        let native = self.catalog.native(id).for_count(site.count)?;
        match native(self, this, self.arguments_at(site)) {
            Ok(value) => {
                self.register(site.dst).set(value);
                self.after_intrinsic()
            }
            Err(stop) => self.continue_as_task(Rerun(id), this, site, stop),
        }
    }

    #[inline(never)]
    pub(super) fn general_call(&mut self, dst: Register, index: u32) -> Result<()> {
        let call = self.program.code.calls[index as usize];
        let read = |operand| match operand {
            Operand::Register(register) => self.register(register).get(),
            Operand::Const(value) => value,
        };
        let this = self.register(SELF).get();
        // Spreading overwrites the registers that name the callee.
        let (subject, prop) = match call.callee {
            Callee::Value(subject) => (read(subject), None),
            Callee::Method {
                receiver: subject,
                prop,
            }
            | Callee::Delegated {
                target: subject,
                prop,
            } => (read(subject), read(prop).as_prop()),
            Callee::Inherited { prop } => (this, read(prop).as_prop()),
            Callee::New { .. } | Callee::Say => (this, None),
        };
        let site = match call.arguments {
            Arguments::Fixed(count) => Site {
                dst,
                count,
                shift: (call.top - SELF).into(),
            },
            Arguments::Spread(registers) => {
                self.expand_arguments(dst, call.top - registers..call.top)?
            }
        };
        let prop = || prop.ok_or(Error::PropertyRequired);
        match call.callee {
            Callee::Value(_) => self.call_value(subject, site),
            Callee::Method { .. } => self.send(subject, prop()?, site),
            Callee::Delegated { .. } => self.delegate(this, subject, prop()?, site),
            Callee::Inherited { .. } => self.inherit(prop()?, site),
            Callee::New { class, transient } => self.instantiate(class, transient, site),
            Callee::Say => self.say(this, site),
        }
    }

    fn expand_arguments(
        &mut self,
        dst: Register,
        registers: std::ops::Range<Register>,
    ) -> Result<Site> {
        let mut arguments = SmallVec::<Value, 8>::new();
        for value in registers
            .clone()
            .rev()
            .map(|register| self.register(register).get())
        {
            match value.unpack() {
                Unpacked::Spread(list) => arguments.extend(&self.heap.list(list)[..]),
                _ => arguments.push(value),
            }
        }
        self.place_arguments(dst, registers.start.into(), &arguments)
    }

    #[inline(never)]
    pub(super) fn spread(&mut self, register: Register) -> Result<()> {
        let value = self.register(register).get();
        if let Some(list) = value.as_list() {
            self.register(register)
                .set(Value::from(Unpacked::Spread(list)));
        } else if value.as_object().is_some() {
            let site = self.scratch_site(register, &[value])?;
            self.call_native(Internal::Spread.id(), Value::NIL, site)?;
        }
        Ok(())
    }

    fn instantiate(&mut self, class: ClassId, transient: bool, site: Site) -> Result<()> {
        if class == ClassId::TadsObject {
            return self.new_object(transient, site);
        }
        let constructor = self.catalog.constructor(class)?;
        if !transient {
            return self.call_native(constructor, Value::NIL, site);
        }
        let site = self.prepend_argument(site, constructor.into());
        self.call_native(Internal::NewTransient.id(), Value::NIL, site)
    }

    /// The first argument is the class.
    #[inline(never)]
    pub(super) fn new_object(&mut self, transient: bool, site: Site) -> Result<()> {
        let args = self.arguments_at(site);
        let object = self.bare_instance(args.get(self, 0), transient)?;
        if args.is_empty() {
            self.register(site.dst).set(object);
            return Ok(());
        }
        let site = Site {
            count: site.count - 1,
            shift: site.shift - 1,
            ..site
        };
        let construct = self.program.exports.constructor;
        let found = self.heap.find_on(object, construct);
        match self.heap.contents(object, found) {
            Some((definer, method)) if method.is_executable() => {
                let function = self
                    .entry_of(method.inert())
                    .ok_or(Error::FunctionRequired)?;
                let (depth, context) = (
                    self.frames.len(),
                    Context {
                        target: definer,
                        definer,
                        invokee: method.inert(),
                    },
                );
                self.enter(function, (object, construct, context), site)?;
                self.frames[depth].flags |= CONSTRUCTOR;
            }
            _ if site.count > 0 => return Err(Error::ArgumentCount.into()),
            _ => self.register(site.dst).set(object),
        }
        Ok(())
    }

    /// A new object of the class, whose constructor has not run.
    #[inline]
    pub(crate) fn bare_instance(&mut self, class: Value, transient: bool) -> Result<Value> {
        let object = match (class.as_object(), self.heap.state_of(class)) {
            (Some(class), State::Plain(plain)) if plain.role != Role::Modifier => {
                self.heap.create_instance(&[class])
            }
            (_, State::Class(ClassId::TadsObject, _)) => self.heap.create_instance(&[]),
            _ if class.is_nil() => self.heap.create_instance(&[]),
            _ => return Err(Error::SuperclassRequired.into()),
        };
        if transient {
            self.heap.make_transient(object);
        }
        Ok(object.into())
    }

    #[inline(never)]
    pub(super) fn fetch_context(&mut self, dst: Register, part: ContextPart) -> Result<()> {
        let frame = *self.frame();
        let prop = Some(frame.prop).filter(|prop| prop.0 != 0).into();
        let value = match part {
            ContextPart::Prop => prop,
            ContextPart::Target => frame.context.target,
            ContextPart::Definer => frame.context.definer,
            ContextPart::Invokee => frame.context.invokee,
            ContextPart::ArgumentCount => Value::int(frame.argument_count.into()),
            ContextPart::Whole => self.heap.new_list([
                self.register(SELF).get(),
                prop,
                frame.context.target,
                frame.context.definer,
            ]),
        };
        self.register(dst).set(value);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn load_context(&mut self, stored: Value) -> Result<()> {
        let (Some(&[this, prop, target, definer]), Some(frame)) = (
            self.heap.as_list(stored).map(|list| &list[..]),
            self.frames.last_mut(),
        ) else {
            return Err(Error::ListRequired.into());
        };
        frame.prop = prop.as_prop().unwrap_or_default();
        frame.context = Context {
            target,
            definer,
            ..frame.context
        };
        self.register(SELF).set(this);
        Ok(())
    }

    /// Makes a list of the arguments after the first `fixed`.
    #[inline(never)]
    pub(super) fn gather_arguments(&mut self, dst: Register, fixed: usize) -> Result<()> {
        let args = self
            .arguments_at(Site {
                dst: 0,
                count: self.frame().argument_count,
                shift: 0,
            })
            .skip(fixed);
        let rest = self.list_of_arguments(args);
        self.register(dst).set(rest);
        Ok(())
    }

    #[inline]
    pub(crate) fn list_of_arguments(&mut self, args: crate::native::Args) -> Value {
        let list = if args.is_empty() {
            crate::list::List::default()
        } else {
            args.iter(self).collect()
        };
        self.heap.new_list(list)
    }
}
