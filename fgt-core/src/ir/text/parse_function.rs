//! Reads functions. It only resolves labels: scopes and types are the validator's to judge.

use super::lex::{Kind, Token};
use super::parse::{Meaning, Parser, unknown_modifier};
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::builtin::{Builtin, Form};
use crate::error;
use crate::ir::{BinaryOp, Control, ControlId, Function, Hint, InstId, Op, RegionId, Value};
use crate::types::Type;

/// The operations that are only a name.
const PLAIN: [Op; 23] = {
    use Op::*;
    [
        Variable,
        Load,
        Store,
        Access,
        ArrayLength,
        Dereference,
        Negate,
        Not,
        Convert,
        Bitcast,
        Relayout,
        NonUniform,
        Select,
        Construct,
        ExtractDynamic,
        Yield,
        Break,
        BreakSwitch,
        Continue,
        Repeat,
        Return,
        Discard,
        Unreachable,
    ]
};

struct Body<'p, 'a> {
    parser: &'p mut Parser<'a>,
    function: Function,
    /// Its labels, which end with it.
    labels: Vec<&'a str>,
    /// Each `Switch` whose default, which is its last region, is being read.
    defaulted: Vec<ControlId>,
}

impl Parser<'_> {
    pub fn function(&mut self) -> Fallible<()> {
        let label = self.tokens.label('@')?;
        let function = Function::new(self.required_symbol(label)?, Type::VOID, label.span);
        let mut body = Body { parser: self, function, labels: Vec::new(), defaulted: Vec::new() };
        body.function.parameters = body.parameters(None)?;
        if body.parser.tokens.eat("->")? {
            body.function.result = body.parser.ty()?;
        }
        body.region(Function::BODY, 0)?;
        let Body { function, labels, .. } = body;
        for label in labels {
            self.labels.remove(label);
        }
        self.module.functions.push(function);
        Ok(())
    }

    /// An operation that has no regions, up to its operands.
    pub fn operation(&mut self) -> Fallible<Op> {
        let word = self.tokens.take()?;
        Ok(match word.text {
            "resource_load" => Op::Load,
            "extract" => Op::Extract(self.tokens.count_argument()?),
            "insert" => Op::Insert(self.tokens.count_argument()?),
            "shuffle" => {
                let mut swizzle = [0; 4];
                self.tokens.expect("(")?;
                for (position, component) in swizzle.iter_mut().enumerate() {
                    if position == 0 || self.tokens.eat(",")? {
                        *component = self.tokens.count()?.try_into().unwrap_or(u8::MAX);
                    }
                }
                self.tokens.expect(")")?;
                Op::Shuffle(swizzle)
            }
            "call" => {
                let label = self.tokens.argument()?;
                Op::Call(self.function_id(label)?)
            }
            "builtin" => {
                let name = self.tokens.argument()?;
                let builtin = Builtin::find_any(name.text);
                let builtin = builtin.ok_or_else(|| name.unexpected("a built-in function"))?;
                Op::Builtin(Form { builtin, signature: 0 })
            }
            name => {
                let binary = BinaryOp::NAMED.iter().map(|row| Op::Binary(row.1));
                let found = PLAIN.into_iter().chain(binary).find(|op| op.name() == name);
                found.ok_or_else(|| word.unexpected("an operation"))?
            }
        })
    }

    /// The text leaves a built-in's signature to its types, so that the table can be reordered.
    fn choose_signature(&self, op: Op, ty: Type, operands: &[Type]) -> Op {
        let Op::Builtin(form) = op else { return op };
        Form::find(&self.module.types, form.builtin, operands, ty).map_or(op, Op::Builtin)
    }
}

impl<'a> Body<'_, 'a> {
    // This recurses, so it leaves all that needs a large frame to the methods that it calls.
    fn region(&mut self, region: RegionId, depth: usize) -> Fallible<()> {
        self.open_region(depth)?;
        while !self.parser.tokens.eat("}")? {
            let Some(inst) = self.instruction(region)? else { continue };
            while let Some(inner) = self.next_region(inst)? {
                self.region(inner, depth + 1)?;
            }
        }
        Ok(())
    }

    fn open_region(&mut self, depth: usize) -> Fallible<()> {
        let (span, most) = (self.parser.tokens.next.span, limit::REGION_DEPTH);
        if depth > most {
            return Err(error!(
                NestingTooDeep,
                span, "control flow is nested more than {most} deep"
            ));
        }
        self.parser.tokens.expect("{")
    }

    /// Reads up to the end of the line, or of a control instruction's head, which it returns.
    fn instruction(&mut self, region: RegionId) -> Fallible<Option<InstId>> {
        let (first, mut results) = (self.parser.tokens.next.span, Vec::new());
        if self.parser.tokens.next.kind == Kind::Label {
            results.push(self.definition()?);
            while self.parser.tokens.eat(",")? {
                results.push(self.definition()?);
            }
            self.parser.tokens.expect("=")?;
        }
        if matches!(self.parser.tokens.next.text, "if" | "switch" | "loop") {
            return self.control(region, results).map(Some);
        }
        let (op, mut operands) = (self.parser.operation()?, Vec::new());
        if !self.at_end_of_line() {
            operands.push(self.parser.value()?);
            while self.parser.tokens.eat(",")? {
                operands.push(self.parser.value()?);
            }
        }
        if !self.at_end_of_line() {
            return Err(self.parser.tokens.next.unexpected("`,` or the end of the line"));
        }
        let (function, span) = (&mut self.function, self.parser.tokens.since(first));
        let id = match results[..] {
            [] => function.add_inst(op, Type::VOID, &[], span),
            [id] => id,
            _ => return Err(error!(InvalidIr, span, "only control flow has several results")),
        };
        let types: Vec<_> =
            operands.iter().map(|&value| self.parser.module.type_of(function, value)).collect();
        let first_operand = function.operands.len() as u32;
        function.operands.extend(&operands);
        let inst = function.inst_mut(id);
        (inst.op, inst.span) = (self.parser.choose_signature(op, inst.ty, &types), span);
        (inst.first_operand, inst.operand_count) = (first_operand, operands.len() as u32);
        match op {
            Op::Variable if operands.is_empty() => function.locals.push(id),
            Op::Variable => return Err(error!(InvalidIr, span, "a `variable` has no operands")),
            _ => function.region_mut(region).body.push(id),
        }
        Ok(None)
    }

    fn at_end_of_line(&self) -> bool {
        let next = self.parser.tokens.next;
        next.starts_line || next.text == "}" || next.kind == Kind::End
    }

    fn control(&mut self, region: RegionId, results: Vec<InstId>) -> Fallible<InstId> {
        let (keyword, id) = (self.parser.tokens.take()?, self.function.controls.len() as u32);
        let (mut control, mut operands) = (Control { results, ..Control::default() }, Vec::new());
        let op = match keyword.text {
            "if" => Op::If(ControlId(id)),
            "switch" => Op::Switch(ControlId(id)),
            _ => Op::Loop(ControlId(id)),
        };
        if let Op::Loop(_) = op {
            if self.parser.tokens.eat("unroll")? {
                control.hint = Some(Hint::Unroll);
            } else if self.parser.tokens.eat("dont_unroll")? {
                control.hint = Some(Hint::DontUnroll);
            }
        } else {
            operands.push(self.parser.value()?);
        }
        self.function.add_control(control);
        let span = self.parser.tokens.since(keyword.span);
        Ok(self.function.append(region, op, Type::VOID, &operands, span))
    }

    /// Reads what stands before the next region of a control instruction, if it has another.
    fn next_region(&mut self, id: InstId) -> Fallible<Option<RegionId>> {
        let op = self.function.inst(id).op;
        let Some(control) = op.control() else { return Ok(None) };
        let (position, mut parameters) = (self.function.control(control).regions.len(), Vec::new());
        match (op, position) {
            (Op::Switch(_), _) => return self.next_arm(control),
            (Op::If(_), 0) => {}
            (Op::If(_), 1) => self.parser.tokens.expect("else")?,
            (_, 0) => {
                let first_operand = self.function.operands.len() as u32;
                let mut operands = Vec::new();
                parameters = self.parameters(Some(&mut operands))?;
                self.function.operands.extend(&operands);
                let inst = self.function.inst_mut(id);
                (inst.first_operand, inst.operand_count) = (first_operand, operands.len() as u32);
            }
            (_, 1) => {
                self.parser.tokens.expect("continuing")?;
                parameters = self.parameters(None)?;
            }
            _ => return Ok(None),
        }
        let region = self.add_region(control);
        self.function.region_mut(region).parameters = parameters;
        Ok(Some(region))
    }

    fn next_arm(&mut self, control: ControlId) -> Fallible<Option<RegionId>> {
        if self.defaulted.last() == Some(&control) {
            self.defaulted.pop();
            return Ok(None);
        }
        let tokens = &mut self.parser.tokens;
        let is_default = tokens.eat("default")?;
        if is_default {
            self.defaulted.push(control);
        } else if !tokens.eat("case")? {
            return Err(tokens.next.unexpected("`case` or `default`"));
        }
        let Control { cases, regions, .. } = self.function.control_mut(control);
        let mut more = !is_default || tokens.next.kind == Kind::Number;
        while more {
            cases.push((case_value(tokens.take()?)?, regions.len() as u32));
            more = tokens.eat(",")?;
        }
        Ok(Some(self.add_region(control)))
    }

    fn add_region(&mut self, control: ControlId) -> RegionId {
        let region = self.function.add_region();
        self.function.control_mut(control).regions.push(region);
        region
    }

    /// A list in brackets, or nothing. If `first_values` is given, each parameter has one.
    fn parameters(&mut self, mut first_values: Option<&mut Vec<Value>>) -> Fallible<Vec<InstId>> {
        let mut parameters = Vec::new();
        if !self.parser.tokens.eat("(")? {
            return Ok(parameters);
        }
        while !self.parser.tokens.eat(")")? {
            if !parameters.is_empty() && !self.parser.tokens.eat(",")? {
                return Err(self.parser.tokens.next.unexpected("`,` or `)`"));
            }
            parameters.push(self.definition()?);
            if let Some(values) = &mut first_values {
                self.parser.tokens.expect("=")?;
                values.push(self.parser.value()?);
            }
        }
        Ok(parameters)
    }

    /// `%name flags: type`, as a `Parameter` that stands nowhere yet.
    fn definition(&mut self) -> Fallible<InstId> {
        let label = self.parser.tokens.label('%')?;
        let id = self.function.add_inst(Op::Parameter, Type::VOID, &[], label.span);
        let (inst, mut seen) = (self.function.inst_mut(id), Vec::new());
        inst.name.set(self.parser.symbol(label)?);
        while let Some(word) = self.parser.modifier(&mut seen)? {
            match word.text {
                "precise" => inst.flags.precise = true,
                "relaxed" => inst.flags.relaxed = true,
                "non_uniform" => inst.flags.non_uniform = true,
                _ => return Err(unknown_modifier(word)),
            }
        }
        self.parser.tokens.expect(":")?;
        inst.ty = self.parser.ty()?;
        self.labels.push(label.text);
        self.parser.declare(label, Meaning::Value(Value::Inst(id)))?;
        Ok(id)
    }
}

fn case_value(token: Token) -> Fallible<u32> {
    let value = token.text.parse().or_else(|_| token.text.parse().map(i32::cast_unsigned));
    value.map_err(|_| token.unexpected("a 32-bit integer"))
}
