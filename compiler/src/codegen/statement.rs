//! Blocks, `if`, `switch` and `try`.

use clew_image::Opcode;

use super::Generator;
use super::assembler::Label;
use super::scope::Storage;
use super::transfer::{Control, defined_labels};
use crate::ast::{Catch, Expression, ExpressionKind, Identifier, Local, Statement, StatementKind};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::Symbol;

impl Generator<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    fn block(&mut self, statements: &[Statement]) {
        self.open_scope();
        self.statements(statements);
        self.close_scope();
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        self.labeled_statement(statement, Vec::new());
    }

    /// `labels` are those written in front of it.
    fn labeled_statement(&mut self, statement: &Statement, labels: Vec<Name>) {
        if !matches!(
            statement.kind,
            StatementKind::Block(_) | StatementKind::Empty
        ) {
            self.mark_line(statement.span);
        }
        self.nested(statement.span, |this| this.perform(statement, labels));
        self.function.code.set_height(0);
    }

    fn perform(&mut self, statement: &Statement, labels: Vec<Name>) {
        use StatementKind as Kind;
        let span = statement.span;
        match &statement.kind {
            Kind::Empty => {}
            Kind::Expression(expression) => self.discard(expression),
            Kind::Local(locals) => locals.iter().for_each(|local| self.local(local)),
            Kind::Block(statements) => self.block(statements),
            Kind::If {
                condition,
                then,
                otherwise,
            } => self.if_statement(condition, then, otherwise.as_deref()),
            Kind::While { condition, body } => self.while_loop(condition, body, labels),
            Kind::DoWhile { body, condition } => self.do_loop(body, condition, labels),
            Kind::For(parts) => self.for_loop(parts, labels, span),
            Kind::Switch { subject, body } => self.switch(subject, body),
            Kind::Case(_) | Kind::Default => self.report(
                Diagnostic::error(
                    span,
                    "`case` and `default` belong directly inside a `switch`",
                )
                .with_help("check the braces above this line"),
            ),
            Kind::Labeled { label, body } => self.labeled(*label, body, labels),
            Kind::Goto(label) => self.go_to(*label),
            Kind::Break(label) => self.break_statement(*label, span),
            Kind::Continue(label) => self.continue_statement(*label, span),
            Kind::Return(None) => self.return_nothing(),
            Kind::Return(Some(value)) => self.return_statement(value),
            Kind::Result(value) => self.return_value(value),
            Kind::Throw(exception) => {
                self.push(exception);
                self.op(Opcode::Throw);
            }
            Kind::Try(parts) => self.try_statement(
                statement,
                &parts.body,
                &parts.catches,
                parts.finally.as_deref(),
            ),
        }
    }

    pub(super) fn local(&mut self, local: &Local) {
        let storage = self.declare(local.name);
        if let Some(value) = &local.value {
            self.initialize(storage, value);
        }
    }

    fn labeled(&mut self, label: Identifier, body: &Statement, mut labels: Vec<Name>) {
        self.define_label(label);
        let end = self.label();
        labels.push(label.name);
        self.function.controls.push(Control::Labeled {
            name: label.name,
            end,
        });
        self.labeled_statement(body, labels);
        self.function.controls.pop();
        self.place(end);
    }

    fn if_statement(
        &mut self,
        condition: &Expression,
        then: &Statement,
        otherwise: Option<&Statement>,
    ) {
        // Code that `defined(x)` rules out may name things that do not exist.
        let known = self.constant(condition).map(|value| value.is_true());
        let is_live =
            |statement, arm: bool| known != Some(!arm) || !defined_labels(statement).is_empty();
        let (fails, done) = (self.label(), self.label());
        self.branch(condition, false, fails);
        if is_live(then, true) {
            self.statement(then);
        }
        let otherwise = otherwise.filter(|otherwise| is_live(otherwise, false));
        if otherwise.is_some() {
            self.jump(Opcode::Jmp, done);
        }
        self.place(fails);
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        self.place(done);
    }

    fn switch(&mut self, subject: &Expression, body: &[Statement]) {
        let end = self.label();
        let (mut cases, mut default, mut entries) = (Vec::new(), None, Vec::new());
        for statement in body {
            let mut marker = statement;
            while let StatementKind::Labeled { body, .. } = &marker.kind {
                marker = body;
            }
            let entry = matches!(marker.kind, StatementKind::Case(_) | StatementKind::Default)
                .then(|| self.label());
            match (&marker.kind, entry) {
                (StatementKind::Case(value), Some(entry)) => {
                    cases.push((self.case_value(value), entry))
                }
                (_, Some(entry)) if default.replace(entry).is_some() => {
                    self.error(marker.span, "this `switch` already has a `default`");
                }
                _ => {}
            }
            if entry.is_none()
                && entries.is_empty()
                && !matches!(marker.kind, StatementKind::Local(_) | StatementKind::Empty)
            {
                self.error(
                    statement.span,
                    "this comes before the first `case`, so it would never run",
                );
            }
            entries.push(entry);
        }
        self.push(subject);
        self.function.code.switch(cases, default.unwrap_or(end));
        self.function.controls.push(Control::Switch { end });
        self.open_scope();
        for (mut statement, entry) in body.iter().zip(entries) {
            let Some(entry) = entry else {
                self.statement(statement);
                continue;
            };
            self.place(entry);
            while let StatementKind::Labeled { label, body } = &statement.kind {
                self.define_label(*label);
                statement = body;
            }
        }
        self.close_scope();
        self.function.controls.pop();
        self.place(end);
    }

    fn case_value(&mut self, value: &Expression) -> Constant {
        let named = match value.kind {
            ExpressionKind::Name(name) | ExpressionKind::Address(name) => self.symbols.get(name),
            _ => None,
        };
        match (self.constant(value), named) {
            (Some(constant), _) => return constant,
            (_, Some(Symbol::IntrinsicClass { object, .. })) => return Constant::Object(object),
            (_, Some(Symbol::Function(key, _))) => return Constant::Function(key),
            _ => {}
        }
        let mut error = Diagnostic::error(
            value.span,
            "a `case` needs a constant, such as a number, a string or an object",
        );
        if let (ExpressionKind::Name(name), None) = (&value.kind, named) {
            error = error.with_suggestion(
                name.as_str(),
                self.symbols.names(|symbol| !symbol.is_property()),
            );
        }
        self.report(error);
        Constant::Nil
    }

    fn try_statement(
        &mut self,
        whole: &Statement,
        body: &[Statement],
        catches: &[Catch],
        finally: Option<&[Statement]>,
    ) {
        if catches.is_empty() && finally.is_none() {
            self.error(
                whole.span,
                "this `try` needs a `catch` or a `finally` after it",
            );
        }
        let end = self.label();
        let subroutine = finally.map(|_| self.label());
        if let Some(subroutine) = subroutine {
            let labels = defined_labels(whole);
            self.function
                .controls
                .push(Control::Finally { subroutine, labels });
        }
        self.function.code.pad();
        let start = self.function.code.offset();
        self.block(body);
        self.leave_try(subroutine, end);

        let mut handlers = Vec::new();
        for catch in catches {
            let (class, handler) = (self.checked(self.symbols.class(catch.class)), self.label());
            self.function.code.protect(start, class, handler);
            handlers.push(handler);
        }
        for (catch, handler) in catches.iter().zip(handlers) {
            self.open_scope();
            let storage = self.declare(catch.variable);
            self.mark_line(catch.class.span);
            self.receive(handler, storage);
            self.statements(&catch.body);
            self.close_scope();
            self.leave_try(subroutine, end);
        }
        if let (Some(subroutine), Some(statements)) = (subroutine, finally) {
            self.function.controls.pop();
            self.finally(start, subroutine, statements);
        }
        self.place(end);
    }

    fn leave_try(&mut self, subroutine: Option<Label>, end: Label) {
        if let Some(subroutine) = subroutine {
            self.jump(Opcode::LJsr, subroutine);
        }
        self.jump(Opcode::Jmp, end);
        self.function.code.pad();
    }

    /// Starts code that is entered with one value on the stack.
    fn receive(&mut self, entry: Label, storage: Storage) {
        self.function.code.place_entry(entry);
        self.function.code.set_height(1);
        self.store_variable(storage);
    }

    fn finally(&mut self, start: u16, subroutine: Label, statements: &[Statement]) {
        let (handler, exception, return_address) =
            (self.label(), self.new_local(), self.new_local());
        self.function.code.protect(start, None, handler);
        self.receive(handler, Storage::Local(exception));
        self.jump(Opcode::LJsr, subroutine);
        self.load_variable(Storage::Local(exception));
        self.op(Opcode::Throw);

        self.receive(subroutine, Storage::Local(return_address));
        let first_goto = self.function.gotos.len();
        self.block(statements);
        let labels = statements.iter().flat_map(defined_labels).collect();
        self.function
            .finally_blocks
            .push((labels, first_goto..self.function.gotos.len()));
        self.function.code.op_with(Opcode::LRet, return_address);
    }
}
