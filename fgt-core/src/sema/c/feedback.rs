//! Transform feedback, and what else holds for all of a stage's outputs.

use crate::base::sort::sort;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{Flags, Global};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Layout, Space, Type};

/// More than any device has, which keeps the searches here short.
const MOST_BUFFERS: u32 = 16;

impl Checker<'_> {
    pub(super) fn declare_stride(&mut self, buffer: u32, stride: u32, span: Span) -> Outcome<()> {
        match self.c.strides.iter().find(|known| known.0 == buffer) {
            _ if buffer >= MOST_BUFFERS => return fail(no_such_buffer(buffer, span)),
            Some(&(_, known, first)) if known != stride => {
                let error = error!(InvalidLayout, span, "buffer {buffer} is given two strides");
                return fail(error.related(first, "first given here"));
            }
            Some(_) => {}
            None => self.c.strides.push((buffer, stride, span)),
        }
        Ok(())
    }

    /// The bytes that a captured value takes, and their alignment.
    pub(super) fn captured_size(&mut self, ty: Type, span: Span) -> Outcome<(u32, u32)> {
        let placed = self.builder.module.types.lay_out(ty, Layout::Scalar, false, span)?;
        Ok((placed.size, placed.alignment))
    }

    /// Gives each captured output its buffer's stride, once all are known.
    pub(super) fn finish_outputs(&mut self) -> Outcome<()> {
        let is_invariant = self.c.has_invariant_outputs && self.unit_stage() != Stage::Fragment;
        let mut captured = Vec::new();
        for (position, global) in self.builder.module.globals.iter_mut().enumerate() {
            let given = &mut global.qualifiers;
            if is_invariant && global.space == Space::Output {
                given.flags = given.flags.with(Flags::INVARIANT);
            }
            match given.xfb_offset {
                Some(offset) => {
                    captured.push((*given.xfb_buffer.get_or_insert(0), offset, position))
                }
                // A buffer with a stride is written, with gaps, even if it captures nothing.
                None => {
                    given.xfb_stride = self
                        .c
                        .strides
                        .iter()
                        .find(|known| Some(known.0) == given.xfb_buffer)
                        .map(|known| known.1);
                    given.xfb_buffer = given.xfb_stride.and(given.xfb_buffer);
                }
            }
        }
        sort(&mut captured);
        captured
            .chunk_by(|first, second| first.0 == second.0)
            .try_for_each(|buffer| self.fill_buffer(buffer))
    }

    /// `outputs` has the buffer, the offset and the position of each, by rising offset.
    fn fill_buffer(&mut self, outputs: &[(u32, u32, usize)]) -> Outcome<()> {
        let (mut end, mut widest, mut last) = (0, 1, Span::NONE);
        for &(buffer, offset, position) in outputs {
            let Global { ty, span, implicit_length, .. } = self.builder.module.globals[position];
            let (size, alignment) = self.captured_size(ty, span)?;
            if !matches!(self.unit_stage(), Stage::Vertex | Stage::TessEvaluation | Stage::Geometry)
            {
                return fail(error!(
                    WrongStage,
                    span, "transform feedback cannot capture this stage"
                ));
            } else if buffer >= MOST_BUFFERS {
                return fail(no_such_buffer(buffer, span));
            } else if offset < end {
                let error =
                    error!(InvalidLayout, span, "`xfb_offset = {offset}` overlaps another output");
                return fail(error.related(last, &format!("this ends at {end}")));
            } else if !offset.is_multiple_of(alignment) || offset > 1 << 30 {
                return fail(error!(
                    InvalidLayout,
                    span, "this `xfb_offset` must be a small multiple of {alignment}"
                ));
            }
            (end, widest, last) =
                (offset + size + 4 * implicit_length.min(64), alignment.max(widest), span);
        }
        let stride = match self.c.strides.iter().find(|known| known.0 == outputs[0].0) {
            Some(&(_, stride, span)) if stride < end || !stride.is_multiple_of(widest) => {
                return fail(error!(
                    InvalidLayout,
                    span, "this `xfb_stride` must be a multiple of {widest}, at least {end}"
                ));
            }
            known => known.map_or(end.next_multiple_of(widest), |known| known.1),
        };
        for output in outputs {
            self.builder.module.globals[output.2].qualifiers.xfb_stride = Some(stride);
        }
        Ok(())
    }
}

fn no_such_buffer(buffer: u32, span: Span) -> Box<crate::Diagnostic> {
    error!(LimitExceeded, span, "no device has a transform feedback buffer {buffer}")
}
