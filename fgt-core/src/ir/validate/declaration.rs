//! The rules for what stands outside functions: types, constants, variables and entry points.

use super::broken;
use super::typing::{self, describe};
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::ir::{ConstId, Constant, ConstantKind, Flags, Global, Module, Op};
use crate::types::{Array, Length, Role, Scalar, Space, Type, TypeKind, Types};

pub fn check(module: &Module) -> Fallible<()> {
    let (types, constants) = (&module.types, &module.constants);
    for index in Type::FIRST_IN_TABLE..types.index_bound() {
        let message = match types.kind(types.at(index)) {
            TypeKind::Address(address) if address.block == Type::VOID => {
                "an address type was never given its pointee"
            }
            &TypeKind::Array(Array { length: Length::Specialized(id), .. })
                if constants.is_known(ConstId(id))
                    || !typing::is_index(constants.get(ConstId(id)).ty) =>
            {
                "a specialized length must be an `i32` or `u32` that the host can change"
            }
            TypeKind::Cooperative(matrix)
                if !matrix.component.is_scalar()
                    || matrix.component.is_bool()
                    || matrix
                        .shape
                        .iter()
                        .any(|&id| constants.get(ConstId(id)).ty != Type::U32) =>
            {
                "a cooperative matrix holds numbers, and its shape is four `u32` constants"
            }
            _ => continue,
        };
        return Err(broken(Span::NONE, message));
    }
    let (mut id, count) = (0, constants.count() as u32);
    while id < count {
        check_constant(module, constants.get(ConstId(id)), Span::NONE)?;
        id += 1;
    }
    for global in &module.globals {
        check_global(module, global)?;
    }
    for entry in &module.entry_points {
        let function = module.function(entry.function);
        if !function.parameters.is_empty() || function.result != Type::VOID {
            let message = "the function of an entry point has no parameters and no result";
            return Err(broken(entry.span, message).related(function.span, "declared here"));
        }
        if let Some((sizes, span)) = entry.workgroup_size
            && sizes.iter().any(|&size| constants.get(size).ty != Type::U32)
        {
            return Err(broken(span, "a workgroup size is three `u32` constants"));
        }
    }
    Ok(())
}

/// Constants have no place of their own, so whoever knows where one is written passes `span`.
pub fn check_constant(module: &Module, constant: &Constant, span: Span) -> Fallible<()> {
    let (types, constants, ty) = (&module.types, &module.constants, constant.ty);
    let fits = match &constant.kind {
        ConstantKind::Scalar(bits) => match ty.scalar() {
            Some(Scalar::Bool | Scalar::StoredBool) => ty.is_scalar() && *bits < 2,
            Some(scalar) => ty.is_scalar() && *bits >> 1 >> (scalar.bits() - 1) == 0,
            None => false,
        },
        ConstantKind::Composite(parts) => {
            let (mut rest, mut position) = (&**parts, 0);
            while let [part, after @ ..] = rest
                && constants.is_known(*part)
                && typing::is_part(types, ty, position, constants.get(*part).ty)
            {
                (rest, position) = (after, position + 1);
            }
            rest.is_empty()
                && parts.len() <= limit::COMPOSITE_PARTS
                && typing::is_data(types, ty)
                && matches!(types.part_count(ty), Some(count) if count == position)
        }
        ConstantKind::Zero => !ty.is_numeric() && typing::is_data(types, ty),
        ConstantKind::Text(_) => matches!(types.kind(ty), TypeKind::Text),
        ConstantKind::Specialized(position) => {
            let declared = &constants.specialized[*position as usize];
            let default = constants.get(declared.default);
            if !matches!(default.kind, ConstantKind::Scalar(_)) || types.logical(ty) != default.ty {
                let message = "a specialization constant is a scalar with a known default";
                return Err(broken(declared.span, message));
            }
            true
        }
        ConstantKind::Derived(op, parts) => {
            let (mut operands, mut all_known) = (Vec::new(), true);
            for &part in parts {
                operands.push(constants.get(part).ty);
                all_known &= constants.is_known(part);
            }
            if *op == Op::Dereference || !typing::fits(types, *op, ty, &operands) {
                return Err(typing::misfit(module, *op, ty, &operands, span));
            }
            if all_known && !types.facts(ty).has_address {
                return Err(broken(span, "a derived constant needs an operand that is not known"));
            }
            true
        }
    };
    if fits {
        return Ok(());
    }
    Err(error!(InvalidIr, span, "this is not a constant of type {}", describe(module, ty)))
}

fn check_global(module: &Module, global: &Global) -> Fallible<()> {
    let (types, ty) = (&module.types, global.ty);
    let is_logical = !ty.is_pointer() && types.logical(ty) == ty;
    let (fits, rule) = match global.space {
        Space::Function | Space::Physical => (false, "no global variable lives in this space"),
        Space::Handle => (
            types.is_handle(descriptor(types, ty)),
            "it holds a texture or other resource, or an array of them",
        ),
        Space::Uniform | Space::Storage => (
            is_block(types, descriptor(types, ty)),
            "a buffer is a laid-out block, or an array of them with no stride",
        ),
        Space::PushConstant | Space::ShaderRecord => {
            (is_block(types, ty), "it is a laid-out block")
        }
        Space::Workgroup if global.qualifiers.flags.has(Flags::ALIASED) => {
            (is_block(types, ty), "shared memory that is `aliased` is a laid-out block")
        }
        Space::Private => (
            is_logical && (types.is_data(ty) || types.holds_queries(ty)),
            "it holds a ray query, or data without a layout",
        ),
        space => (
            is_logical
                && !types.facts(ty).has_cooperative
                && types.is_data(innermost(types, ty, space, global.builtin.is_some())),
            "it holds data without a layout",
        ),
    };
    if !fits {
        let ty = describe(module, ty);
        return Err(error!(InvalidType, global.span, "this variable cannot hold {ty}").note(rule));
    }
    let can_start = |value| match global.space {
        Space::Workgroup => module.constants.is_zero(value),
        space => {
            matches!(space, Space::Private | Space::Uniform) && module.constants.is_known(value)
        }
    };
    if let Some(value) = global.initializer
        && (!can_start(value) || module.constants.get(value).ty != types.logical(ty))
    {
        let message = "only a private variable has a first value: a known constant of its type";
        return Err(broken(global.span, message));
    }
    Ok(())
}

/// The element of an array of descriptors; any other type as it is.
fn descriptor(types: &Types, ty: Type) -> Type {
    match types.kind(ty) {
        TypeKind::Array(Array { element, stride: None, .. }) => *element,
        _ => ty,
    }
}

fn is_block(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Struct(s) if s.role != Role::Plain && s.layout.is_some())
}

/// What is left of `ty` without the arrays whose lengths `space` settles later.
fn innermost(types: &Types, mut ty: Type, space: Space, is_builtin: bool) -> Type {
    while let TypeKind::Array(array) = types.kind(ty) {
        match (space, array.length) {
            (Space::Workgroup, Length::Fixed(_) | Length::Specialized(_)) => ty = array.element,
            (Space::Input | Space::Output, Length::Runtime) if is_builtin => ty = array.element,
            (Space::Input | Space::Output, Length::Runtime) => return array.element,
            _ => break,
        }
    }
    ty
}
