//! One function's T3 instructions, turned into register code.

mod call;
mod control;
mod data;

use std::rc::Rc;

use clew_image::{DataHolder, Instruction, Opcode};
use rustc_hash::FxHashSet;

use super::emit::{Emitted, Emitter, Malformed};
use super::op::*;
use super::{Extras, Formula, Handler, Source, flow};
use crate::program::Loader;
use crate::value::{FunctionId, PropId, Value};

/// Code that makes no sense becomes `Op::Broken`, so that it fails only if it is reached.
pub fn translate(loader: Loader, function: FunctionId) {
    let image = Rc::clone(&loader.program.image);
    let (source, header) = {
        let function = loader.program.code.function(function);
        (function.source.clone(), function.header)
    };
    let code = source.bytes(&image.code.bytes);
    let handlers = header.handlers(code, 0, &image.sizes).unwrap_or_default();
    let start = u32::from(image.sizes.method_header);
    let entries: Vec<u32> = std::iter::once(start)
        .chain(handlers.iter().map(|entry| entry.handler.into()))
        .collect();

    let mut translator = Translator {
        first_pc: loader.program.code.ops.len() as u32,
        first_switch: loader.program.code.switches.len(),
        covered_from: match source {
            Source::Image(offset) if loader.program.code.coverage.is_some() => Some(offset),
            _ => None,
        },
        loader,
        code,
        links: if let Source::Own(own) = &source {
            &own.links
        } else {
            &[]
        },
        labels: flow::walk(code, &entries, |_, _| {}),
        out: Emitter::new(FIRST_LOCAL + header.locals),
        locals: header.locals,
        local_returns: Vec::new(),
        spread: None,
    };
    for (index, &entry) in entries.iter().enumerate() {
        translator.out.add_entry(entry, usize::from(index > 0));
    }
    let mut next = translator.out.place(Some(start));
    while let Some(offset) = next {
        if translator.run_from(offset).is_err() {
            translator.out.emit(Op::Broken);
        }
        next = translator.out.place(None);
    }

    let handlers = handlers.iter().map(|entry| Handler {
        covers: (entry.start.into(), entry.end.into()),
        class: match entry.class {
            0 => Value::NIL,
            // A class that is gone catches nothing.
            id => translator
                .value(DataHolder::Object(id))
                .ok()
                .filter(|class| !class.is_nil())
                .unwrap_or(Value::EMPTY),
        },
        pc: entry.handler.into(),
    });
    let handlers = handlers.collect();
    translator.finish(function, handlers);
}

struct Translator<'a> {
    loader: Loader<'a>,
    code: &'a [u8],
    /// The function's place in the code pool, if what runs is to be noted.
    covered_from: Option<u32>,
    links: &'a [(DataHolder, Value)],
    labels: FxHashSet<u32>,
    out: Emitter,
    locals: u16,
    first_pc: u32,
    first_switch: usize,
    local_returns: Vec<u32>,
    /// The registers that the next call's arguments take, if it spreads lists.
    spread: Option<u16>,
}

impl Translator<'_> {
    /// Translates until control leaves, or runs into code that is already translated.
    fn run_from(&mut self, mut offset: u32) -> Emitted {
        self.spread = None;
        let mut may_have_left = true;
        loop {
            let instruction = Instruction::decode(self.code, offset).map_err(|_| Malformed)?;
            self.out.origin = offset;
            self.cover(&instruction, offset, &mut may_have_left);
            offset += instruction.length;
            if flow::is_call(instruction.opcode) {
                self.call(&instruction)?;
                may_have_left = true;
            } else if self.control(&instruction, offset)? {
                may_have_left = true;
            } else {
                self.data(&instruction, offset)?;
            }
            if flow::ends_block(instruction.opcode) {
                return Ok(());
            }
            if self.out.placed.contains_key(&offset) {
                return self.out.jump(offset);
            }
            if self.labels.contains(&offset) {
                self.out.arrive_at(offset)?;
                self.out.place(Some(offset));
                may_have_left = true;
            }
        }
    }

    /// Adds the instruction to a stretch, which is a new one if control `may_have_left` the last.
    fn cover(&mut self, instruction: &Instruction, offset: u32, may_have_left: &mut bool) {
        use Opcode::*;
        let (Some(base), Some(coverage)) =
            (self.covered_from, &mut self.loader.program.code.coverage)
        else {
            return;
        };
        // These belong to the call before them, so nothing may come between.
        let ends_call = matches!(
            instruction.opcode,
            NamedArgPtr | NamedArgTab | GetR0 | DupR0 | SetLcl1R0 | GetSetLcl1R0
        );
        if (!ends_call || self.labels.contains(&offset)) && std::mem::take(may_have_left) {
            let stretch = coverage.begin(base + offset);
            self.out.emit(Op::Reach { stretch });
        }
        coverage.extend_to(base + offset + instruction.length);
    }

    fn finish(mut self, function: FunctionId, mut handlers: Vec<Handler>) {
        let broken = self.out.ops.len() as u32;
        self.out.emit(Op::Broken);
        let pc = |offset: u32| {
            self.first_pc + self.out.placed.get(&offset).map_or(broken, |&(pc, _)| pc)
        };
        let code = &mut self.loader.program.code;
        self.out
            .ops
            .iter_mut()
            .filter_map(Op::target_mut)
            .for_each(|to| *to = pc(*to));
        let header = code.function(function).header;
        let takes_one = (
            header.parameters,
            header.optional_parameters,
            header.varargs,
        ) == (1, 0, false);
        let formula = takes_one.then(|| Formula::of(&self.out.ops)).flatten();
        super::fuse::fuse(&mut self.out.ops, self.first_pc);
        for switch in &mut code.switches[self.first_switch..] {
            switch.default = pc(switch.default);
            switch.cases.iter_mut().for_each(|(_, to)| *to = pc(*to));
        }
        handlers
            .iter_mut()
            .for_each(|handler| handler.pc = pc(handler.pc));

        let details = &mut code.functions[function.0 as usize];
        if !handlers.is_empty() || !self.local_returns.is_empty() || formula.is_some() {
            let local_returns = self
                .local_returns
                .iter()
                .map(|&offset| (offset, pc(offset)));
            details.extras = Some(Box::new(Extras {
                handlers: handlers.into(),
                local_returns: local_returns.collect(),
                formula,
            }));
        }
        details.ops = self.first_pc..self.first_pc + broken + 1;
        let entry = &mut code.entries[function.0 as usize];
        entry.pc = self.first_pc;
        if let Op::ReturnConst { value } = self.out.ops[0] {
            entry.constant = value;
        }
        entry.scratch += self.out.deepest as Register + 1;
        Rc::make_mut(&mut code.ops).append(&mut self.out.ops);
        code.origins.append(&mut self.out.origins);
    }

    fn value(&mut self, holder: DataHolder) -> Emitted<Value> {
        match self.links.iter().find(|(other, _)| *other == holder) {
            Some(&(_, value)) => Ok(value),
            None => self.loader.value(holder).map_err(|_| Malformed),
        }
    }

    fn constant(&mut self, holder: DataHolder) -> Emitted<Operand> {
        self.value(holder).map(Operand::Const)
    }

    fn prop(&mut self, number: u32) -> Emitted<PropId> {
        self.value(DataHolder::Property(number as u16))?
            .as_prop()
            .ok_or(Malformed)
    }

    fn local(&self, number: u32) -> Emitted<Register> {
        if number < self.locals.into() {
            Ok(FIRST_LOCAL + number as Register)
        } else {
            Err(Malformed)
        }
    }

    fn argument(&self, number: u32) -> Emitted<Register> {
        (SELF - 1).checked_sub(number as Register).ok_or(Malformed)
    }
}
