//! A growable array whose copies share storage.

use std::ops::Range;
use std::rc::Rc;

const CHUNK: usize = 64;
/// The longest array that a write copies whole.
const FLAT_LIMIT: usize = 128;

type Chunks<T> = Rc<Vec<Rc<[T; CHUNK]>>>;

/// Cloning is free. A write to a shared copy duplicates a short array whole, and only the touched
/// chunk of a long one, so a big Vector or table that changes each turn costs little history.
#[derive(Clone, Debug)]
pub struct Items<T>(Body<T>);

#[derive(Clone, Debug)]
enum Body<T> {
    Flat { len: u32, slots: Rc<[T]> },
    Chunked { len: u32, chunks: Chunks<T> },
}

impl<T: Copy + Default> Items<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let slots = std::iter::repeat_n(T::default(), capacity.min(FLAT_LIMIT)).collect();
        Items(Body::Flat { len: 0, slots })
    }

    pub fn filled(len: usize, item: T) -> Self {
        std::iter::repeat_n(item, len).collect::<Rc<[T]>>().into()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        match self.0 {
            Body::Flat { len, .. } | Body::Chunked { len, .. } => len as usize,
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        match &self.0 {
            Body::Flat { len, slots } if index < *len as usize => slots.get(index).copied(),
            Body::Chunked { len, chunks } if index < *len as usize => {
                Some(chunks.get(index / CHUNK)?[index % CHUNK])
            }
            _ => None,
        }
    }

    /// `None` also if writing there would take a copy.
    #[inline(always)]
    pub fn unshared(&mut self, index: usize) -> Option<&mut T> {
        match &mut self.0 {
            Body::Flat { len, slots } if index < *len as usize && slots.len() <= FLAT_LIMIT => {
                Rc::get_mut(slots)?.get_mut(index)
            }
            Body::Chunked { len, chunks } if index < *len as usize => {
                Some(&mut Rc::get_mut(Rc::get_mut(chunks)?.get_mut(index / CHUNK)?)?[index % CHUNK])
            }
            _ => None,
        }
    }

    /// Panics unless `index` is below the length.
    #[inline(always)]
    pub fn at_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.len());
        &mut self.run_from_mut(index)[0]
    }

    #[inline(always)]
    fn run_from_mut(&mut self, index: usize) -> &mut [T] {
        if matches!(&self.0, Body::Flat { slots, .. } if slots.len() > FLAT_LIMIT) {
            self.split_into_chunks();
        }
        match &mut self.0 {
            Body::Flat { slots, .. } => &mut Rc::make_mut(slots)[index..],
            Body::Chunked { chunks, .. } => {
                &mut Rc::make_mut(&mut Rc::make_mut(chunks)[index / CHUNK])[index % CHUNK..]
            }
        }
    }

    /// Visits each item with its index.
    #[inline]
    pub fn for_each_mut(&mut self, mut visit: impl FnMut(usize, &mut T)) {
        let indexes = 0..self.len();
        match &mut self.0 {
            Body::Flat { slots, .. } => indexes
                .zip(Rc::make_mut(slots))
                .for_each(|(index, item)| visit(index, item)),
            Body::Chunked { chunks, .. } => indexes
                .zip(Rc::make_mut(chunks).iter_mut().flat_map(Rc::make_mut))
                .for_each(|(index, item)| visit(index, item)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if let Body::Flat { len, slots } = &mut self.0
            && let Some(spare) = Rc::get_mut(slots).and_then(|slots| slots.get_mut(*len as usize))
        {
            (*spare, *len) = (item, *len + 1);
            return;
        }
        self.push_slowly(item);
    }

    #[inline(never)]
    fn push_slowly(&mut self, item: T) {
        let index = self.len();
        if index == self.capacity() {
            self.grow();
        }
        self.set_len(index + 1);
        *self.at_mut(index) = item;
    }

    pub fn truncate(&mut self, new_len: usize) {
        if new_len >= self.len() {
            return;
        }
        self.set_len(new_len);
        if let Body::Chunked { chunks, .. } = &mut self.0 {
            Rc::make_mut(chunks).truncate(new_len.div_ceil(CHUNK));
        }
    }

    pub fn resize(&mut self, new_len: usize, item: T) {
        self.truncate(new_len);
        self.extend(std::iter::repeat_n(item, new_len - self.len()));
    }

    pub fn extend_from_slice(&mut self, mut items: &[T]) {
        while let [first, rest @ ..] = items {
            self.push(*first);
            let start = self.len();
            let spare = &mut self.run_from_mut(start - 1)[1..];
            let count = spare.len().min(rest.len());
            spare[..count].copy_from_slice(&rest[..count]);
            self.set_len(start + count);
            items = &rest[count..];
        }
    }

    /// Replaces `range`, which must lie within the array, with `replacement`.
    pub fn splice(&mut self, range: Range<usize>, replacement: &[T]) {
        let old_len = self.len();
        let new_len = old_len - range.len() + replacement.len();
        if let Body::Flat { len, slots } = &mut self.0
            && (new_len..=FLAT_LIMIT).contains(&slots.len())
        {
            let (slots, end) = (Rc::make_mut(slots), range.start + replacement.len());
            slots.copy_within(range.end..old_len, end);
            slots[range.start..end].copy_from_slice(replacement);
            *len = new_len as u32;
            return;
        }
        if range.end == old_len {
            self.truncate(range.start);
            return self.extend_from_slice(replacement);
        }
        self.resize(old_len.max(new_len), T::default());
        if range.len() != replacement.len() {
            self.shift(range.end..old_len, range.start + replacement.len());
        }
        self.overwrite(range.start, replacement);
        self.truncate(new_len);
    }

    /// Copies `from` to start at `to`, a chunk of the destination at a time.
    fn shift(&mut self, from: Range<usize>, to: usize) {
        let mut buffer = [T::default(); CHUNK];
        let chunks = to / CHUNK..(to + from.len()).div_ceil(CHUNK);
        for step in 0..chunks.len() {
            // Nothing may be overwritten before it is read.
            let chunk = if to < from.start {
                chunks.start + step
            } else {
                chunks.end - 1 - step
            };
            let start = to.max(chunk * CHUNK);
            let part = &mut buffer[..(to + from.len()).min((chunk + 1) * CHUNK) - start];
            let first = self.run_from(from.start + start - to);
            let (head, tail) = part.split_at_mut(first.len().min(part.len()));
            head.copy_from_slice(&first[..head.len()]);
            if !tail.is_empty() {
                tail.copy_from_slice(
                    &self.run_from(from.start + start - to + head.len())[..tail.len()],
                );
            }
            self.overwrite(start, part);
        }
    }

    /// The storage from `index` to the end of its run.
    #[inline]
    fn run_from(&self, index: usize) -> &[T] {
        match &self.0 {
            Body::Flat { slots, .. } => &slots[index..],
            Body::Chunked { chunks, .. } => &chunks[index / CHUNK][index % CHUNK..],
        }
    }

    /// The places must exist already.
    #[inline]
    fn overwrite(&mut self, mut start: usize, mut items: &[T]) {
        while !items.is_empty() {
            let run = self.run_from_mut(start);
            let (now, later) = items.split_at(run.len().min(items.len()));
            run[..now.len()].copy_from_slice(now);
            (start, items) = (start + now.len(), later);
        }
    }

    /// The items in order, as one or more runs.
    #[inline]
    pub fn slices(&self) -> impl DoubleEndedIterator<Item = &[T]> {
        let count = match &self.0 {
            Body::Flat { .. } => 1,
            Body::Chunked { len, .. } => (*len as usize).div_ceil(CHUNK),
        };
        (0..count).map(|run| match &self.0 {
            Body::Flat { len, slots } => &slots[..*len as usize],
            Body::Chunked { len, chunks } => &chunks[run][..CHUNK.min(*len as usize - run * CHUNK)],
        })
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.slices().flatten().copied()
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.copy_range(0..self.len())
    }

    pub fn copy_range(&self, range: Range<usize>) -> Vec<T> {
        let mut copy = Vec::with_capacity(range.len());
        while copy.len() < range.len() {
            let at = range.start + copy.len();
            let run = self.run_from(at);
            copy.extend_from_slice(&run[..run.len().min(range.end - at)]);
        }
        copy
    }

    /// The items as one slice, without copying where the storage already is one.
    pub fn to_shared(&self) -> Rc<[T]> {
        match &self.0 {
            Body::Flat { len, slots } if *len as usize == slots.len() => slots.clone(),
            Body::Flat { len, slots } => slots[..*len as usize].into(),
            Body::Chunked { .. } => self.to_vec().into(),
        }
    }

    pub fn shrink_to_fit(&mut self) {
        if matches!(&self.0, Body::Flat { len, slots } if *len as usize + 4 < slots.len()) {
            *self = self.to_shared().into();
        }
    }

    /// The runs of items that are not stored in the same place in `earlier`.
    pub fn slices_since<'a>(&'a self, earlier: Option<&'a Self>) -> impl Iterator<Item = &'a [T]> {
        let mut earlier = earlier.into_iter().flat_map(Items::slices);
        self.slices()
            .filter(move |run| !earlier.next().is_some_and(|old| std::ptr::eq(old, *run)))
    }

    /// Roughly the memory that this array holds and `earlier` does not.
    pub fn bytes_since(&self, earlier: Option<&Self>) -> usize {
        let runs = self.slices_since(earlier).map(|run| 16 + size_of_val(run));
        runs.sum::<usize>() + self.len() / CHUNK * size_of::<usize>()
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        match &self.0 {
            Body::Flat { slots, .. } => slots.len(),
            Body::Chunked { chunks, .. } => chunks.len() * CHUNK,
        }
    }

    #[inline(always)]
    fn set_len(&mut self, new_len: usize) {
        let (Body::Flat { len, .. } | Body::Chunked { len, .. }) = &mut self.0;
        *len = new_len as u32;
    }

    #[inline(never)]
    fn grow(&mut self) {
        match &mut self.0 {
            Body::Flat { slots, .. } if slots.len() < FLAT_LIMIT => {
                let spare = (slots.len() * 2).clamp(8, FLAT_LIMIT) - slots.len();
                let padding = std::iter::repeat_n(T::default(), spare);
                *slots = slots.iter().copied().chain(padding).collect();
            }
            Body::Flat { .. } => {
                self.split_into_chunks();
                if self.len() == self.capacity() {
                    self.grow();
                }
            }
            Body::Chunked { chunks, .. } => {
                Rc::make_mut(chunks).push(Rc::new([T::default(); CHUNK]))
            }
        }
    }

    #[inline(never)]
    fn split_into_chunks(&mut self) {
        let Body::Flat { len, slots } = &self.0 else {
            return;
        };
        let chunks = slots[..*len as usize].chunks(CHUNK).map(|run| {
            let mut chunk = [T::default(); CHUNK];
            chunk[..run.len()].copy_from_slice(run);
            Rc::new(chunk)
        });
        self.0 = Body::Chunked {
            len: *len,
            chunks: Rc::new(chunks.collect()),
        };
    }
}

impl<T: Copy + Default> Default for Items<T> {
    fn default() -> Self {
        Items::with_capacity(0)
    }
}

impl<T> From<Rc<[T]>> for Items<T> {
    #[inline]
    fn from(slots: Rc<[T]>) -> Self {
        Items(Body::Flat {
            len: slots.len() as u32,
            slots,
        })
    }
}

impl<T: Copy> From<&[T]> for Items<T> {
    #[inline]
    fn from(items: &[T]) -> Self {
        Rc::<[T]>::from(items).into()
    }
}

impl<T> FromIterator<T> for Items<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        items.into_iter().collect::<Rc<[T]>>().into()
    }
}

impl<T: Copy + Default> Extend<T> for Items<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy + Default + PartialEq> PartialEq for Items<T> {
    fn eq(&self, other: &Self) -> bool {
        let same_layout = std::mem::discriminant(&self.0) == std::mem::discriminant(&other.0);
        self.len() == other.len()
            && if same_layout {
                self.slices()
                    .zip(other.slices())
                    .all(|(a, b)| std::ptr::eq(a, b) || a == b)
            } else {
                self.iter().eq(other.iter())
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_edits_match_a_vec_and_leave_copies_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let mut model: Vec<u32> = (0..random.u32(..300)).collect();
            let mut items = Items::from(model.as_slice());
            let mut copies = Vec::new();
            for step in 0..200 {
                match random.u8(..6) {
                    0 => {
                        items.push(step);
                        model.push(step);
                    }
                    1 if !model.is_empty() => {
                        let index = random.usize(..model.len());
                        *items.at_mut(index) = step;
                        model[index] = step;
                    }
                    2 => {
                        let len = random.usize(..400);
                        items.resize(len, step);
                        model.resize(len, step);
                    }
                    3 => {
                        let start = random.usize(..=model.len());
                        let range = start..random.usize(start..=model.len());
                        let replacement = vec![step; random.usize(..150)];
                        items.splice(range.clone(), &replacement);
                        model.splice(range, replacement);
                    }
                    _ => copies.push((items.clone(), model.clone())),
                }
                assert_eq!(items.to_vec(), model);
                assert_eq!(items.get(model.len()), None);
            }
            assert!(
                copies
                    .iter()
                    .all(|(items, model)| items.iter().eq(model.iter().copied()))
            );
        }
    }
}
