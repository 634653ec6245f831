//! Statements and blocks. Every loop ends within a few passes.

use super::expression::{ARITHMETIC, map};
use super::generator::{Generator, Variable, WORDS};
use super::machine::{BOOL, Code, Expression, Flow, INT, Kind, Machine, Statement, Type, UINT};

/// Runs one pass of a loop's body. Gives how the loop ends, if it does.
fn pass(body: &Statement, machine: &mut Machine) -> Option<Flow> {
    match body.run(machine) {
        Flow::Next | Flow::Continue => None,
        Flow::Break => Some(Flow::Next),
        flow => Some(flow),
    }
}

fn store(text: String, variable: &Variable, value: Expression) -> Statement {
    let place = variable.place.clone();
    Code::new(text, move |machine| {
        let (addresses, value) = (place.run(machine), value.run(machine));
        machine.write(&addresses, &value);
        Flow::Next
    })
}

impl Generator {
    fn sequence(&self, statements: Vec<Statement>) -> Statement {
        let indent = "    ".repeat(self.indent + 1);
        let text = statements.iter().map(|statement| format!("{indent}{statement}\n")).collect();
        Code::new(text, move |machine| {
            machine.steps += statements.len() as u32;
            let mut flows = statements.iter().map(|statement| statement.run(machine));
            flows.find(|flow| !matches!(flow, Flow::Next)).unwrap_or(Flow::Next)
        })
    }

    fn statements(&mut self, most: u32) -> Vec<Statement> {
        let mut statements = Vec::new();
        while self.room > 0 && (statements.len() as u32) < most {
            self.room -= 1;
            statements.push(self.statement());
        }
        statements
    }

    pub fn function_body(&mut self) -> Statement {
        let mut statements = self.statements(u32::MAX);
        statements.extend(self.result.is_some().then(|| self.leave()));
        self.sequence(statements)
    }

    /// It reads the buffer first, and last puts a hash of its variables there.
    pub fn main(&mut self) -> Statement {
        self.is_in_main = true;
        let mut statements = Vec::new();
        for (kind, form) in [(Kind::Uint, "@"), (Kind::Int, "i32(@)"), (Kind::Float, "f32(@ & 7)")]
        {
            let word = self.word();
            let operation =
                if kind == Kind::Float { |x: &[i64]| x[0] & 7 } else { |x: &[i64]| x[0] };
            let value = map(form, kind, vec![self.probe(&word)], operation);
            statements.push(self.declare(&Type::Vector(kind, 1), value));
        }
        for _ in 0..2 {
            let ty = self.any_type();
            let value = self.expression(&ty, 1);
            statements.push(self.declare(&ty, value));
        }
        self.room = self.pick(&[6, 12, 24]);
        statements.extend(self.statements(u32::MAX));
        for variable in &self.variables.clone()[1..] {
            for _ in 0..variable.ty.scalars().min(2) {
                statements.push(self.observe(variable));
            }
        }
        let hash = self.variables[0].clone();
        let text = format!("words[{} + {}u] = {}", self.first_word(), WORDS - 1, hash.place);
        statements.push(Code::new(text, move |machine| {
            machine.memory[WORDS - 1] = machine.memory[hash.address];
            Flow::Next
        }));
        self.sequence(statements)
    }

    fn observe(&mut self, variable: &Variable) -> Statement {
        let hash = self.variables[0].clone();
        let operands = vec![self.probe(&hash), self.probe(variable)];
        let value = map("@ * 31u + @", Kind::Uint, operands, |x| x[0] * 31 + x[1]);
        store(format!("{} = {value}", hash.place), &hash, value)
    }

    /// Braces around statements that see `visible` too. `first` is text that goes before them.
    fn block(&mut self, visible: Option<&Variable>, first: &str, exits_one_in: usize) -> Statement {
        let outer = self.variables.len();
        self.variables.extend(visible.cloned());
        self.indent += 1;
        let most = self.pick(&[0, 1, 1, 2, 2, 3, 4, 5]);
        let mut statements = self.statements(most);
        if self.one_in(exits_one_in) {
            statements.extend(self.exit());
        }
        let mut block = self.sequence(statements);
        self.indent -= 1;
        self.variables.truncate(outer);
        block.text = format!("{{{first}\n{block}{}}}", "    ".repeat(self.indent + 1));
        block
    }

    fn exit(&mut self) -> Option<Statement> {
        match self.below(3) {
            0 if self.loops > 0 => Some(Code::new("break".into(), |_| Flow::Break)),
            1 if self.loops > 0 => Some(Code::new("continue".into(), |_| Flow::Continue)),
            // A return from `main` hides all that it has done.
            _ if self.is_in_main && !self.one_in(6) => None,
            _ => Some(self.leave()),
        }
    }

    fn leave(&mut self) -> Statement {
        let Some(ty) = self.result.clone() else {
            return Code::new("return".into(), |_| Flow::Return(Vec::new()));
        };
        let value = self.expression(&ty, 2);
        Code::new(format!("return {value}"), move |machine| Flow::Return(value.run(machine)))
    }

    fn statement(&mut self) -> Statement {
        let made = match self.below(16) {
            0 | 1 => Some(self.declaration()),
            2..=5 => self.assignment(),
            6 if self.sees_globals() => {
                let variable = self.pick(&self.variables.clone());
                Some(self.observe(&variable))
            }
            6..=8 => self.call_statement(),
            9..=11 => Some(self.conditional()),
            12 => Some(self.selection()),
            13 | 14 => Some(self.counted_loop()),
            _ => Some(self.open_loop()),
        };
        made.unwrap_or_else(|| self.statement())
    }

    fn declare(&mut self, ty: &Type, value: Expression) -> Statement {
        let variable = self.variable(ty, true);
        self.variables.push(variable.clone());
        store(format!("let {} = {value}", variable.place), &variable, value)
    }

    fn declaration(&mut self) -> Statement {
        let ty = self.any_type();
        if !self.one_in(4) {
            let value = self.expression(&ty, 2);
            return self.declare(&ty, value);
        }
        let (variable, zeros) = (self.variable(&ty, true), vec![0; ty.scalars()]);
        self.variables.push(variable.clone());
        let text = format!("let {}: {}", variable.place, ty.name());
        store(text, &variable, Code::new(String::new(), move |_| zeros.clone()))
    }

    fn assignment(&mut self) -> Option<Statement> {
        let mut ty = if self.one_in(5) { UINT } else { self.any_type() };
        while !ty.parts().is_empty() && self.one_in(3) {
            ty = self.pick(&ty.parts());
        }
        let variable = self.holder(&ty, |variable| variable.is_mutable)?;
        let place = self.place(&variable, &ty, 2);
        let operator = match ty {
            Type::Vector(Kind::Bool, _) => None,
            Type::Vector(kind, _) if self.one_in(2) => {
                Some((kind, self.pick(&ARITHMETIC[..if kind == Kind::Float { 3 } else { 6 }])))
            }
            _ => None,
        };
        let value = match operator {
            Some(_) => self.reserving(&variable, |this| this.expression(&ty, 2)),
            None => self.expression(&ty, 2),
        };
        let symbol = operator.map_or("", |(_, (symbol, _))| symbol);
        Some(Code::new(format!("{place} {symbol}= {value}"), move |machine| {
            let (addresses, mut value) = (place.run(machine), value.run(machine));
            if let Some((kind, (_, operation))) = operator {
                for (new, old) in value.iter_mut().zip(machine.read(&addresses)) {
                    *new = machine.wrap(kind, operation(&[old, *new]));
                }
            }
            machine.write(&addresses, &value);
            Flow::Next
        }))
    }

    fn call_statement(&mut self) -> Option<Statement> {
        let functions = Some(self.functions.clone()).filter(|all| !all.is_empty())?;
        let result = self.pick(&functions).result;
        let call = self.call(result.as_ref(), 1)?;
        Some(match result {
            Some(ty) => self.declare(&ty, call),
            None => Code::new(call.text.clone(), move |machine| {
                call.run(machine);
                Flow::Next
            }),
        })
    }

    fn conditional(&mut self) -> Statement {
        let (condition, yes) = (self.expression(&BOOL, 2), self.block(None, "", 2));
        let no = match self.below(5) {
            0 | 1 => Some(self.block(None, "", 4)),
            2 if self.room > 0 => Some(self.conditional()),
            _ => None,
        };
        let otherwise = no.as_ref().map_or(String::new(), |no| format!(" else {no}"));
        Code::new(format!("if {condition} {yes}{otherwise}"), move |machine| match &no {
            _ if condition.run(machine)[0] != 0 => yes.run(machine),
            Some(no) => no.run(machine),
            None => Flow::Next,
        })
    }

    fn selection(&mut self) -> Statement {
        let (selector, mut unused) = (self.bounded(5, 1), vec![0, 1, 2, 3, 4, 9]);
        let (mut arms, mut text) = (Vec::new(), format!("match {selector} {{"));
        for _ in 0..=self.below(3) {
            let values: Vec<i64> =
                (0..=self.below(2)).map(|_| unused.remove(self.below(unused.len()))).collect();
            let body = self.block(None, "", 3);
            let pattern: Vec<String> = values.iter().map(i64::to_string).collect();
            text += &format!(" {} => {body}", pattern.join(" | "));
            arms.push((values, body));
        }
        if self.one_in(2) {
            let body = self.block(None, "", 3);
            text += &format!(" _ => {body}");
            arms.push(((0..5).collect(), body));
        }
        Code::new(text + " }", move |machine| {
            let value = selector.run(machine)[0];
            let arm = arms.iter().find(|arm| arm.0.contains(&value));
            arm.map_or(Flow::Next, |arm| arm.1.run(machine))
        })
    }

    fn loop_body(&mut self, counter: &Variable, first: &str) -> Statement {
        self.loops += 1;
        let body = self.block(Some(counter), first, 10);
        self.loops -= 1;
        body
    }

    fn counted_loop(&mut self) -> Statement {
        let (count, counter) = (self.bounded(4, 1), self.variable(&INT, false));
        let (range, values) = self.pick::<(_, fn(i64) -> Vec<i64>)>(&[
            ("0..i32(@)", |count| (0..count).collect()),
            ("-1..=i32(@)", |count| (-1..=count).collect()),
            ("i32(@)..-2 step(-2)", |count| (-1..=count).rev().step_by(2).collect()),
        ]);
        let body = self.loop_body(&counter, "");
        let text = format!("for {} in {} {body}", counter.place, range.replace('@', &count.text));
        Code::new(text, move |machine| {
            let ending = values(count.run(machine)[0]).into_iter().find_map(|value| {
                machine.memory[counter.address] = value;
                pass(&body, machine)
            });
            ending.unwrap_or(Flow::Next)
        })
    }

    /// A `while` or a `loop`, with a counter that ends it.
    fn open_loop(&mut self) -> Statement {
        let (counter, most) = (self.variable(&UINT, false), 1 + self.below(3) as i64);
        let (name, condition) = (&counter.place, self.one_in(2).then(|| self.expression(&BOOL, 2)));
        let (head, first) = match &condition {
            Some(condition) => {
                (format!("while {name} < {most} && {condition}"), format!(" {name} += 1"))
            }
            None => ("loop".into(), format!(" if {name} == {most} {{ break }} {name} += 1")),
        };
        let body = self.loop_body(&counter, &first);
        Code::new(format!("let {name} = 0u {head} {body}"), move |machine| {
            for count in 1..=most {
                if condition.as_ref().is_some_and(|condition| condition.run(machine)[0] == 0) {
                    break;
                }
                machine.memory[counter.address] = count;
                if let Some(ending) = pass(&body, machine) {
                    return ending;
                }
            }
            Flow::Next
        })
    }
}
