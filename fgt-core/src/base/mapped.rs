//! Stand-ins for the standard adapters, on slices. Each use of `iter().map(..).collect()` or
//! `iter().zip(..)` makes rustc generate over a dozen functions in every user's cold build, and these
//! make two or three.

pub trait Mapped<T> {
    fn mapped<'a, U>(&'a self, map: impl FnMut(&'a T) -> U) -> Vec<U>
    where
        T: 'a;

    /// Each item with the one at its position in `others`, until either slice ends.
    fn paired<'a, 'b, U>(&'a self, others: &'b [U]) -> Paired<'a, 'b, T, U>;
}

impl<T> Mapped<T> for [T] {
    fn mapped<'a, U>(&'a self, mut map: impl FnMut(&'a T) -> U) -> Vec<U>
    where
        T: 'a,
    {
        let (mut results, mut items) = (Vec::with_capacity(self.len()), self);
        while let [item, rest @ ..] = items {
            results.push(map(item));
            items = rest;
        }
        results
    }

    fn paired<'a, 'b, U>(&'a self, others: &'b [U]) -> Paired<'a, 'b, T, U> {
        Paired(self, others)
    }
}

pub struct Paired<'a, 'b, T, U>(&'a [T], &'b [U]);

impl<'a, 'b, T, U> Iterator for Paired<'a, 'b, T, U> {
    type Item = (&'a T, &'b U);

    fn next(&mut self) -> Option<Self::Item> {
        let Paired([item, items @ ..], [other, others @ ..]) = *self else { return None };
        *self = Paired(items, others);
        Some((item, other))
    }
}
