//! `iter().map(..).collect()` for a slice. That makes rustc generate eighteen functions at each use,
//! in every user's cold build, and this makes two.

pub trait Mapped<T> {
    fn mapped<'a, U>(&'a self, map: impl FnMut(&'a T) -> U) -> Vec<U>
    where
        T: 'a;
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
}
