//! A table of objects of one kind, shared between states.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

/// The place of a living `T` in its table. It is given to another once that one has died.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The place as a number. The lowest free number is always taken first.
    pub const fn number(self) -> u32 {
        self.0
    }
}

// Derives would demand each of these traits of `T` as well.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Eq for Id<T> {}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}
impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// Living objects by id. A copy shares everything, and a change copies only the object changed and the path to it.
///
/// It is canonical: tables that hold the same objects under the same ids are equal, whatever their history.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table<T> {
    rows: OrdMap<u32, Arc<T>>,
    /// The unused numbers below the highest in use.
    gaps: OrdSet<u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: OrdMap::new(), gaps: OrdSet::new() }
    }
}

impl<T> Table<T> {
    /// The objects, by rising id.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.rows.iter().map(|(&number, row)| (Id(number, PhantomData), &**row))
    }

    /// The object at `id`, if it lives.
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.rows.get(&id.0).map(|row| &**row)
    }

    /// How many objects live.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether none lives.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The ids of the objects that `wanted` accepts.
    pub fn select(&self, wanted: impl Fn(&T) -> bool) -> Vec<Id<T>> {
        self.iter().filter(|(_, row)| wanted(row)).map(|(id, _)| id).collect()
    }

    /// The object as it is now, unaffected by later changes.
    pub(crate) fn snapshot(&self, id: Id<T>) -> Arc<T> {
        Arc::clone(&self.rows[&id.0])
    }

    pub(crate) fn next_id(&self) -> Id<T> {
        Id(self.gaps.get_min().copied().unwrap_or(self.rows.len() as u32), PhantomData)
    }

    pub(crate) fn insert(&mut self, row: T) -> Id<T> {
        let id = self.next_id();
        self.gaps.remove(&id.0);
        self.rows.insert(id.0, Arc::new(row));
        id
    }

    pub(crate) fn remove(&mut self, id: Id<T>) {
        self.rows.remove(&id.0);
        self.gaps.insert(id.0);
        let highest = self.rows.get_max().map(|&(number, _)| number);
        while self.gaps.get_max().is_some_and(|&gap| Some(gap) > highest) {
            self.gaps.remove_max();
        }
    }
}

impl<T> Index<Id<T>> for Table<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.rows[&id.0]
    }
}

impl<T: Clone> IndexMut<Id<T>> for Table<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        Arc::make_mut(&mut self.rows[&id.0])
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn equal_rows_are_an_equal_table_whatever_came_before() {
        let (mut direct, mut roundabout) = (Table::default(), Table::default());
        direct.insert('a');
        let ids = ['x', 'y', 'z'].map(|row| roundabout.insert(row));
        ids.into_iter().for_each(|id| roundabout.remove(id));
        roundabout.insert('a');
        assert_eq!(direct, roundabout);
    }

    #[test]
    fn a_change_leaves_a_copy_alone_and_a_gap_is_filled_first() {
        let mut table = Table::default();
        let [first, second] = ['a', 'b'].map(|row| table.insert(row));
        let copy = table.clone();
        table[second] = 'c';
        table.remove(first);
        assert_eq!(table.insert('d'), first);
        assert_eq!((copy[first], copy[second]), ('a', 'b'));
    }
}
