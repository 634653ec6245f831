//! ESSL's rule for precision: an operation has the highest of its operands', and a literal has none.
//!
//! Declarations mark their variables, and one pass over the finished code marks the operations. Full
//! precision is always right, so whatever is in doubt keeps it.

use spirv::{GlslStd450Op as Std, Op as Opcode};

use super::ast::{Qualifiers, Unit, Word};
use crate::base::sort::sort;
use crate::builtin::{Form, Lowering};
use crate::error;
use crate::ir::{BinaryOp, Callee, Flags, Function, Inst, Module, Op, Value};
use crate::sema::Checker;
use crate::sema::ast::{ExprKind, Name};
use crate::types::{Scalar, Type, TypeKind};

#[derive(Default)]
pub struct State {
    /// Whether anything is relaxed so far. From then on every local is a variable, with its own precision.
    pub is_mixed: bool,
    /// By `FunctionId`: whether its result is relaxed.
    results: Vec<bool>,
    /// The names of constants of full precision. Folding has left no other trace of them.
    exact_constants: Vec<u32>,
}

impl Checker<'_> {
    /// Whether a declaration of `ty`, or of arrays of it, is relaxed.
    #[inline(always)]
    pub(super) fn is_relaxed(&mut self, qualifiers: &Qualifiers, ty: Type) -> bool {
        qualifiers.has_any(Word::LowPrecision, Word::HighPrecision)
            && self.take_precision(qualifiers, ty)
    }

    fn take_precision(&mut self, qualifiers: &Qualifiers, ty: Type) -> bool {
        let types = &self.builder.module.types;
        // For OpenGL, glslang pays precisions no heed.
        if !self.c.is_for_opengl
            && (ty == Type::VOID || ty.is_bool() || types.as_struct(ty).is_some())
        {
            let ty = self.builder.quote(ty);
            self.report.add(
                error!(InvalidModifier, qualifiers.span, "{ty} cannot have a precision")
                    .note("numbers, samplers and images can"),
            );
            return false;
        }
        let can = match types.kind(ty) {
            TypeKind::Array(array) => return self.take_precision(qualifiers, array.element),
            _ if !qualifiers.is_relaxed() => false,
            TypeKind::Image(_) | TypeKind::SampledImage(_) => true,
            _ => matches!(ty.scalar(), Some(Scalar::F32 | Scalar::I32 | Scalar::U32)),
        };
        self.c.precision.is_mixed |= can;
        can
    }

    pub(super) fn note_result(&mut self, callee: Callee, qualifiers: &Qualifiers) {
        if self.is_relaxed(qualifiers, self.builder.module.function(callee.id).result) {
            self.c.precision.results.resize(callee.id.0 as usize, false);
            self.c.precision.results.push(true);
        }
    }

    pub(super) fn note_constant(&mut self, name: Name, is_relaxed: bool) {
        if !is_relaxed {
            self.c.precision.exact_constants.push(name.symbol.0);
        }
    }

    pub(super) fn propagate_precision(&mut self, unit: &Unit) {
        let State { is_mixed, results, mut exact_constants } =
            std::mem::take(&mut self.c.precision);
        if !is_mixed || self.report.errors > 0 {
            return;
        }
        sort(&mut exact_constants);
        let mut exact_uses = Vec::new();
        for expr in &self.exprs[unit.exprs.start as usize..unit.exprs.end as usize] {
            if let ExprKind::Name(name) = expr.kind
                && (exact_constants.binary_search(&name.symbol.0).is_ok()
                    || self.text(name.symbol) == "gl_WorkGroupSize")
            {
                exact_uses.push(name.span.start);
            }
        }
        sort(&mut exact_uses);
        let mut functions = std::mem::take(&mut self.builder.module.functions);
        for function in &mut functions {
            // The builder makes each instruction after its operands.
            for position in 0..function.insts.len() {
                let walk = Walk {
                    module: &self.builder.module,
                    function,
                    results: &results,
                    exact_uses: &exact_uses,
                };
                function.insts[position].flags.relaxed = walk.is_relaxed(&function.insts[position]);
            }
        }
        self.builder.module.functions = functions;
    }
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    results: &'a [bool],
    /// Where constants of full precision are named.
    exact_uses: &'a [u32],
}

impl Walk<'_> {
    fn is_relaxed(&self, inst: &Inst) -> bool {
        let operands = self.function.operands(inst);
        match inst.op {
            Op::Parameter | Op::Variable => inst.flags.relaxed,
            Op::Access => {
                self.part(operands[0], self.module.integer(operands[1]).unwrap_or(0) as usize)
            }
            Op::Extract(position) => self.part(operands[0], position as usize),
            Op::Call(callee) => self.results.get(callee.0 as usize) == Some(&true),
            Op::Load
            | Op::Relayout
            | Op::ExtractDynamic
            | Op::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => self.value(operands[0]),
            Op::Builtin(form) if is_texel(form) => self.value(operands[0]),
            Op::Builtin(form) if !is_arithmetic(form) || !inst.ty.is_numeric() => false,
            // A combined sampler has its texture's.
            Op::Construct if self.module.types.facts(inst.ty).is_opaque => self.value(operands[0]),
            Op::Builtin(_)
            | Op::Binary(_)
            | Op::Negate
            | Op::Not
            | Op::Convert
            | Op::Construct
            | Op::Shuffle(_)
            | Op::Select => !inst.ty.is_bool() && self.by_operands(inst, operands),
            _ => false,
        }
    }

    fn by_operands(&self, inst: &Inst, operands: &[Value]) -> bool {
        let (mut any, mut has_constant) = (false, false);
        for &operand in operands {
            match operand {
                Value::Const(_) => has_constant = true,
                _ if self.module.type_of(self.function, operand).is_bool() => {}
                _ if self.value(operand) => any = true,
                _ => return false,
            }
        }
        let next_use =
            self.exact_uses.get(self.exact_uses.partition_point(|&start| start < inst.span.start));
        any && !(has_constant && next_use.is_some_and(|&start| start < inst.span.end))
    }

    fn part(&self, whole: Value, position: usize) -> bool {
        match self.module.types.as_struct(self.module.type_of(self.function, whole).pointee()) {
            Some(definition) => definition.members[position].relaxed,
            None => self.value(whole),
        }
    }

    fn value(&self, value: Value) -> bool {
        match value {
            Value::Inst(id) => self.function.inst(id).flags.relaxed,
            Value::Global(id) => self.module.global(id).qualifiers.flags.has(Flags::RELAXED),
            Value::Const(_) => false,
        }
    }
}

/// Whether it gives a texel, which has the image's precision.
fn is_texel(form: Form) -> bool {
    use Opcode::{ImageFetch, ImageGather, ImageRead, ImageSampleImplicitLod};
    matches!(
        form.lowering(),
        Lowering::Texture(ImageSampleImplicitLod | ImageFetch | ImageGather | ImageRead)
    )
}

/// Whether its result has the precision of its arguments. What works on bits has not.
fn is_arithmetic(form: Form) -> bool {
    use Opcode::{DPdx, DPdy, Dot, FMod, Fwidth, OuterProduct, Transpose};
    match form.lowering() {
        Lowering::Glsl(function) | Lowering::GlslBy(function, ..) => {
            function as u32 <= Std::Fma as u32
                || (Std::Length as u32..=Std::Refract as u32).contains(&(function as u32))
        }
        Lowering::Spirv(opcode) => {
            matches!(opcode, Dot | FMod | Transpose | OuterProduct | DPdx | DPdy | Fwidth)
        }
        _ => false,
    }
}
