//! Prints functions: one instruction a line, and a pair of braces for each region.

use super::is_resource;
use super::print::{Labels, Printer};
use crate::ir::{Control, Function, Hint, Inst, InstId, Op, RegionId, Value};
use crate::types::Type;

struct Body<'a> {
    printer: &'a Printer<'a>,
    function: &'a Function,
    labels: Labels<'a>,
    /// By `InstId`.
    values: Vec<Option<String>>,
    out: String,
}

impl Printer<'_> {
    pub fn function(&mut self, position: usize, function: &Function) {
        let (labels, values) = (Labels::new('%', self.module), vec![None; function.insts.len()]);
        let mut body = Body { printer: self, function, labels, values, out: String::new() };
        let parameters = body.define(&function.parameters).join(", ");
        body.out = format!("fn {}({parameters})", self.functions[position]);
        if function.result != Type::VOID {
            body.out += &format!(" -> {}", self.ty(function.result));
        }
        body.out += " {\n";
        for &local in &function.locals {
            body.line(local, 1);
        }
        body.region(Function::BODY, 0);
        let text = body.out + "\n";
        self.out += &text;
    }

    /// An operation that gives a `ty`, up to its operands.
    pub fn operation(&self, op: Op, ty: Type) -> String {
        let name = op.name();
        match op {
            Op::Extract(position) | Op::Insert(position) => format!("{name}({position})"),
            Op::Shuffle(swizzle) => {
                let picks = swizzle.map(|component| component.to_string());
                format!("{name}({})", picks[..ty.rows() as usize].join(", "))
            }
            Op::Call(callee) => format!("{name}({})", self.functions[callee.0 as usize]),
            Op::Builtin(form) => format!("{name}({})", form.builtin.name()),
            _ => name.into(),
        }
    }
}

impl Body<'_> {
    /// Prints the instructions and the closing brace.
    fn region(&mut self, id: RegionId, depth: usize) {
        for &id in &self.function.region(id).body {
            let inst = self.function.inst(id);
            let Some(control) = inst.op.control() else {
                self.line(id, depth + 1);
                continue;
            };
            let control = self.function.control(control);
            let cases = self.cases(inst, control);
            for (position, &region) in control.regions.iter().enumerate() {
                self.open(inst, control, position, depth + 1);
                self.out += cases.get(position).map_or("", String::as_str);
                self.out += " {\n";
                self.region(region, depth + 1);
            }
            self.out.push('\n');
        }
        self.indent(depth);
        self.out.push('}');
    }

    fn line(&mut self, id: InstId, depth: usize) {
        let inst = self.function.inst(id);
        self.indent(depth);
        if inst.ty != Type::VOID {
            self.results(&[id]);
        }
        let space = |pointer| self.printer.module.type_of(self.function, pointer).space();
        if matches!((inst.op, self.function.operands(inst)), (Op::Load, &[pointer]) if space(pointer).is_some_and(is_resource))
        {
            self.out += "resource_";
        }
        self.out += &self.printer.operation(inst.op, inst.ty);
        let operands = self.operands(inst);
        if !operands.is_empty() {
            self.out += &format!(" {}", operands.join(", "));
        }
        self.out.push('\n');
    }

    /// Prints what stands before a region of a control instruction, but for its cases.
    fn open(&mut self, inst: &Inst, control: &Control, position: usize, depth: usize) {
        let region = self.function.region(control.regions[position]);
        if position == 0 {
            self.indent(depth);
            self.results(&control.results);
            self.out += inst.op.name();
        }
        let (operands, mut parameters) = (self.operands(inst), self.define(&region.parameters));
        let mut text = String::new();
        match (inst.op, position) {
            (Op::Loop(_), 0) => {
                for (parameter, first) in parameters.iter_mut().zip(&operands) {
                    *parameter += &format!(" = {first}");
                }
                text += match control.hint {
                    Some(Hint::Unroll) => " unroll",
                    Some(Hint::DontUnroll) => " dont_unroll",
                    None => "",
                };
            }
            (Op::Loop(_), _) => text += " continuing",
            (_, 0) => text = format!(" {}", operands.join(", ")),
            (Op::If(_), _) => text += " else",
            _ => {}
        }
        if !parameters.is_empty() {
            text += &format!(" ({})", parameters.join(", "));
        }
        self.out += &text;
    }

    /// What stands before each region of a `Switch`.
    fn cases(&self, inst: &Inst, control: &Control) -> Vec<String> {
        let (Op::Switch(_), &[selector]) = (inst.op, self.function.operands(inst)) else {
            return Vec::new();
        };
        let is_signed = self.printer.module.type_of(self.function, selector).is_signed();
        let mut texts = vec![String::from(" case"); control.regions.len().saturating_sub(1)];
        texts.push(" default".into());
        for &(value, position) in &control.cases {
            let text = &mut texts[position as usize];
            let comma = if text.ends_with(char::is_alphabetic) { "" } else { "," };
            let value = if is_signed { value as i32 as i64 } else { value as i64 };
            *text += &format!("{comma} {value}");
        }
        texts
    }

    fn results(&mut self, ids: &[InstId]) {
        if !ids.is_empty() {
            let text = self.define(ids).join(", ") + " = ";
            self.out += &text;
        }
    }

    /// Labels the values, and gives each as `%name flags: type`.
    fn define(&mut self, ids: &[InstId]) -> Vec<String> {
        let mut texts = Vec::new();
        for &id in ids {
            let inst = self.function.inst(id);
            let label = self.labels.next(inst.name.get());
            let precise = if inst.flags.precise { " precise" } else { "" };
            let non_uniform = if inst.flags.non_uniform { " non_uniform" } else { "" };
            let relaxed = if inst.flags.relaxed { " relaxed" } else { "" };
            texts.push(format!(
                "{label}{precise}{non_uniform}{relaxed}: {}",
                self.printer.ty(inst.ty)
            ));
            self.values[id.0 as usize] = Some(label);
        }
        texts
    }

    fn operands(&self, inst: &Inst) -> Vec<String> {
        let spell = |value: &Value| match *value {
            // A module that a faulty pass left behind can still be read.
            Value::Inst(id) => self.values[id.0 as usize].as_deref().unwrap_or("%?").into(),
            Value::Const(id) => self.printer.constant(id).into(),
            Value::Global(id) => self.printer.globals[id.0 as usize].clone(),
        };
        self.function.operands(inst).iter().map(spell).collect()
    }

    fn indent(&mut self, depth: usize) {
        // Deeper lines would make the text grow faster than the module.
        self.out += &"    ".repeat(depth.min(24));
    }
}
