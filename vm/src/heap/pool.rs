//! Storage for strings and lists, which never change and so need no history of their own.

/// Marks shared by pools and object slots. Any other mark is the number of the last full
/// collection that the entry has outlived.
pub const YOUNG: u32 = 0;
pub const FREE: u32 = u32::MAX - 1;
pub const PERMANENT: u32 = u32::MAX;

/// A freed entry holds the empty value, so a stale number in a dead stack slot is harmless.
pub struct Pool<T> {
    entries: Vec<T>,
    marks: Vec<u32>,
    free: Vec<u32>,
    young: Vec<u32>,
    /// Survivors that no frozen version can refer to yet.
    unpinned: Vec<u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        // Untouched room costs nothing, and growing copies every entry.
        const ROOM: usize = 1 << 16;
        Pool {
            entries: Vec::with_capacity(ROOM),
            marks: Vec::with_capacity(ROOM),
            free: Vec::new(),
            young: Vec::new(),
            unpinned: Vec::new(),
        }
    }
}

impl<T: Default> Pool<T> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }

    #[inline(always)]
    pub fn add(&mut self, entry: T) -> u32 {
        let index = self.insert(entry, YOUNG);
        self.young.push(index);
        index
    }

    /// The entry may refer only to other permanent things.
    pub fn add_permanent(&mut self, entry: T) -> u32 {
        self.insert(entry, PERMANENT)
    }

    /// Adds an entry that history refers to from the start.
    pub fn add_pinned(&mut self, entry: T, cycle: u32) -> u32 {
        self.insert(entry, cycle)
    }

    #[inline(always)]
    fn insert(&mut self, entry: T, mark: u32) -> u32 {
        if let Some(index) = self.free.pop() {
            self.entries[index as usize] = entry;
            self.marks[index as usize] = mark;
            return index;
        }
        self.entries.push(entry);
        self.marks.push(mark);
        (self.entries.len() - 1) as u32
    }

    pub fn fill(&mut self, index: u32, entry: T) {
        self.entries[index as usize] = entry;
    }

    pub fn is_pinned(&self, index: u32) -> bool {
        ![YOUNG, FREE].contains(&self.marks[index as usize]) && !self.unpinned.contains(&index)
    }

    pub fn is_free(&self, index: u32) -> bool {
        self.marks[index as usize] == FREE
    }

    #[inline(always)]
    pub fn mark_of(&self, index: u32) -> u32 {
        self.marks[index as usize]
    }

    /// Returns whether the mark was below `threshold`.
    #[inline(always)]
    pub fn mark(&mut self, index: u32, threshold: u32, cycle: u32) -> bool {
        let mark = &mut self.marks[index as usize];
        let unmarked = *mark < threshold;
        if unmarked {
            *mark = cycle;
        }
        unmarked
    }

    /// Frees the young entries that were not marked, and returns the size of the rest.
    pub fn sweep_young(&mut self, size: impl Fn(&T) -> usize) -> usize {
        let mut young = std::mem::take(&mut self.young);
        let mut survived = 0;
        for index in young.drain(..).rev() {
            if self.marks[index as usize] == YOUNG {
                self.release(index);
            } else {
                survived += size(self.get(index));
                self.unpinned.push(index);
            }
        }
        self.young = young;
        survived
    }

    pub fn sweep_unpinned(&mut self, cycle: u32) {
        for index in std::mem::take(&mut self.unpinned) {
            if self.marks[index as usize] < cycle {
                self.release(index);
            } else {
                self.unpinned.push(index);
            }
        }
    }

    /// Only right after a marking that included all of history.
    pub fn sweep_all(&mut self, cycle: u32) {
        self.sweep_unpinned(cycle);
        for index in 0..self.marks.len() {
            if self.marks[index] < cycle {
                self.release(index as u32);
            }
        }
    }

    /// Leaves the survivors to history, and returns their size.
    pub fn pin(&mut self, size: impl Fn(&T) -> usize) -> usize {
        self.unpinned
            .drain(..)
            .map(|index| size(&self.entries[index as usize]))
            .sum()
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        self.entries[index as usize] = T::default();
        self.marks[index as usize] = FREE;
        self.free.push(index);
    }
}
