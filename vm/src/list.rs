//! The contents of a list value.

use std::ops::Deref;
use std::rc::Rc;

use crate::value::Value;

/// Immutable values that are cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct List(Option<Rc<[Value]>>);

impl List {
    pub fn into_shared(self) -> Rc<[Value]> {
        self.0.unwrap_or_default()
    }
}

impl From<Rc<[Value]>> for List {
    #[inline]
    fn from(values: Rc<[Value]>) -> List {
        List(Some(values))
    }
}

impl From<&[Value]> for List {
    #[inline]
    fn from(values: &[Value]) -> List {
        List((!values.is_empty()).then(|| values.into()))
    }
}

impl From<Vec<Value>> for List {
    #[inline]
    fn from(values: Vec<Value>) -> List {
        values.as_slice().into()
    }
}

impl<const N: usize> From<[Value; N]> for List {
    #[inline]
    fn from(values: [Value; N]) -> List {
        values.as_slice().into()
    }
}

impl FromIterator<Value> for List {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> List {
        List(Some(values.into_iter().collect()))
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }
}
