//! Gives each function its place in the code pool.

use clew_image::Pool;

use super::numbering::Numbers;
use super::program::{Program, Value};
use crate::codegen::{Code, Compiled, Product};
use crate::name::Name;
use crate::symbols::{FunctionKey, ObjectKey};

/// What a job's product is the value of.
#[derive(Clone, Copy)]
pub enum Holder {
    Function(FunctionKey),
    Property(ObjectKey, Name),
}

/// A program in which everything has its number or its offset.
pub struct Placement<'l, 'a> {
    pub program: &'l Program<'a>,
    pub compiled: &'l [Compiled],
    pub numbers: &'l Numbers,
    /// By job. One that `replace` has discarded has none.
    pub holders: Vec<Option<Holder>>,
    /// The offset of every function, and the index among them of each job's first.
    offsets: Vec<u32>,
    first_functions: Vec<usize>,
}

impl<'l, 'a> Placement<'l, 'a> {
    /// Also gives the pool, whose code still has its gaps.
    pub fn new(
        program: &'l Program<'a>,
        compiled: &'l [Compiled],
        numbers: &'l Numbers,
    ) -> (Self, Pool) {
        let mut placement = Placement {
            program,
            compiled,
            numbers,
            holders: holders(program),
            offsets: Vec::new(),
            first_functions: Vec::with_capacity(compiled.len()),
        };
        let all = (0..compiled.len()).flat_map(|job| placement.code(job));
        let (longest, total) = all.fold((0, 0), |(longest, total), code| {
            (code.bytes.len().max(longest), total + code.bytes.len())
        });
        let mut pool = Pool {
            // Large pages leave few gaps.
            page_size: longest.max(1 << 14).next_power_of_two() as u32,
            bytes: Vec::with_capacity(total + total / 16),
        };
        for job in 0..compiled.len() {
            placement.first_functions.push(placement.offsets.len());
            for code in placement.code(job) {
                placement.offsets.push(pool.append(&code.bytes));
            }
        }
        (placement, pool)
    }

    fn code(&self, job: usize) -> &'l [Code] {
        match &self.compiled[job].product {
            Product::Code(functions) if self.holders[job].is_some() => functions,
            _ => &[],
        }
    }

    /// A job's function and then its anonymous functions, each with its offset.
    pub fn functions_of(&self, job: usize) -> impl Iterator<Item = (u32, &'l Code)> {
        self.offsets[self.first_functions[job]..]
            .iter()
            .copied()
            .zip(self.code(job))
    }

    /// Of a job's function, which is number 0, or of an anonymous function in it.
    pub fn offset(&self, job: usize, number: usize) -> u32 {
        self.offsets[self.first_functions[job] + number]
    }

    pub fn function(&self, key: FunctionKey) -> u32 {
        let job = self.program.functions[key.0 as usize]
            .job
            .expect("every function is defined");
        self.offset(job, 0)
    }

    pub fn function_label(&self, key: FunctionKey) -> String {
        let function = &self.program.functions[key.0 as usize];
        match function.layer {
            0 => function.name.to_string(),
            layer => format!("{}~{layer}", function.name),
        }
    }
}

fn holders(program: &Program) -> Vec<Option<Holder>> {
    let mut holders = vec![None; program.jobs.len()];
    for (key, function) in (0..).map(FunctionKey).zip(&program.functions) {
        if let Some(job) = function.job {
            holders[job] = Some(Holder::Function(key));
        }
    }
    for (key, object) in program.keyed_objects() {
        for property in &object.properties {
            if let Value::Job(job) = property.value {
                holders[job] = Some(Holder::Property(key, property.name.name));
            }
        }
    }
    holders
}
