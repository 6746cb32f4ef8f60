//! How the types of the standard library and of glam are stored. Files depend on every byte of this.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::time::Duration;

use glam::{
    DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A,
    Vec4,
};

use super::data::Data;
use super::layout::{Layout, LayoutId, Layouts, Precision, Record, Scalar};
use super::stored::{LoadError, StoreReader, StoreWriter, Stored};
use crate::ids::{IdentityId, ModuleId, PlayerGroup, PlayerId, Tick};

/// Implements the trait from the bodies of its three methods.
macro_rules! stored {
    (
        [$($generics:tt)*] $type:ty,
        |$precision:pat_param, $out:ident| $layout:expr,
        |$stored:pat_param, $w:pat_param| $store:expr,
        |$loaded:pat_param, $r:pat_param| $load:expr $(,)?
    ) => {
        impl<$($generics)*> Stored for $type {
            fn __layout($precision: Precision, $out: &mut Layouts) -> LayoutId {
                let layout = $layout;
                $out.add(layout)
            }

            #[inline]
            fn __store(&self, $w: &mut StoreWriter) {
                let $stored = self;
                $store;
            }

            #[inline]
            fn __load(&mut self, $r: &mut StoreReader<'_>) -> Result<(), LoadError> {
                let $loaded = self;
                $load;
                Ok(())
            }
        }
    };
}

macro_rules! numbers {
    ($($type:ty: |$precision:pat_param| $layout:expr;)*) => {$(
        stored!(
            [] $type,
            |$precision, out| $layout,
            |it, w| w.put(&it.to_le_bytes()),
            |it, r| *it = Self::from_le_bytes(r.array()?),
        );
    )*};
}

numbers! {
    u8: |_| Layout::Scalar(Scalar::U8);
    u16: |_| Layout::Scalar(Scalar::U16);
    u32: |_| Layout::Scalar(Scalar::U32);
    u64: |_| Layout::Scalar(Scalar::U64);
    u128: |_| Layout::Scalar(Scalar::U128);
    i8: |_| Layout::Scalar(Scalar::I8);
    i16: |_| Layout::Scalar(Scalar::I16);
    i32: |_| Layout::Scalar(Scalar::I32);
    i64: |_| Layout::Scalar(Scalar::I64);
    i128: |_| Layout::Scalar(Scalar::I128);
    f32: |precision| Layout::Float(4, precision);
    f64: |precision| Layout::Float(8, precision);
}

macro_rules! ids {
    ($($type:ident),*) => {$(
        stored!(
            [] $type,
            |_, out| Layout::Scalar(Scalar::$type),
            |it, w| it.0.__store(w),
            |it, r| it.0.__load(r)?,
        );
    )*};
}

ids!(IdentityId, ModuleId, PlayerId, PlayerGroup, Tick);

stored!(
    [](),
    |_, out| Layout::Struct(Record::default()),
    |_, _| {},
    |_, _| {}
);

stored!(
    [T: ?Sized + 'static] PhantomData<T>,
    |_, out| Layout::Struct(Record::default()),
    |_, _| {},
    |_, _| {},
);

stored!(
    [] bool,
    |_, out| Layout::Scalar(Scalar::Bool),
    |it, w| w.put(&[u8::from(*it)]),
    |it, r| *it = r.count(2)? == 1,
);

stored!(
    [] char,
    |_, out| Layout::Scalar(Scalar::Char),
    |it, w| u32::from(*it).__store(w),
    |it, r| *it = Self::from_u32(u32::from_le_bytes(r.array()?)).ok_or(LoadError::Invalid)?,
);

const DURATION_BYTES: usize = Scalar::Duration.bytes();

fn read_duration(r: &mut StoreReader<'_>) -> Result<Duration, LoadError> {
    let mut bytes = [0; 16];
    bytes[..DURATION_BYTES].copy_from_slice(r.take(DURATION_BYTES)?);
    let nanos = Some(u128::from_le_bytes(bytes)).filter(|it| *it <= Duration::MAX.as_nanos());
    (nanos.map(Duration::from_nanos_u128)).ok_or(LoadError::Invalid)
}

stored!(
    [] Duration,
    |_, out| Layout::Scalar(Scalar::Duration),
    |it, w| w.put(&it.as_nanos().to_le_bytes()[..DURATION_BYTES]),
    |it, r| *it = read_duration(r)?,
);

stored!(
    [] String,
    |_, out| Layout::Text,
    |it, w| {
        w.count(it.len());
        w.add_memory(it.len());
        w.put(it.as_bytes());
    },
    |it, r| {
        let len = r.length()?;
        r.add_memory(len)?;
        it.clear();
        it.push_str(str::from_utf8(r.take(len)?).map_err(|_| LoadError::Invalid)?);
    },
);

stored!(
    [T: Data] Option<T>,
    |precision, out| Layout::Option(T::__layout(precision, out)),
    |it, w| {
        it.is_some().__store(w);
        it.iter().for_each(|it| it.__store(w));
    },
    |it, r| match r.count(2)? {
        0 => *it = None,
        _ => it.get_or_insert_with(T::blank).__load(r)?,
    },
);

impl<T: Stored> Stored for Box<T> {
    fn __layout(precision: Precision, out: &mut Layouts) -> LayoutId {
        T::__layout(precision, out)
    }

    fn __store(&self, w: &mut StoreWriter) {
        w.nested::<T>(1, |w| T::__store(self, w));
    }

    fn __load(&mut self, r: &mut StoreReader<'_>) -> Result<(), LoadError> {
        r.nested::<T>(1, |r| T::__load(self, r))
    }
}

stored!(
    [T: Stored, const N: usize] [T; N],
    |precision, out| Layout::Array(T::__layout(precision, out), N),
    |it, w| it.iter().for_each(|item| item.__store(w)),
    |it, r| it.iter_mut().try_for_each(|item| item.__load(r))?,
);

fn store_items<'a, T: Stored>(items: impl ExactSizeIterator<Item = &'a T>, w: &mut StoreWriter) {
    w.count(items.len());
    w.nested::<T>(items.len(), |w| items.for_each(|item| item.__store(w)));
}

macro_rules! lists {
    ($($list:ident, $push:ident;)*) => {$(
        stored!(
            [T: Data] $list<T>,
            |precision, out| Layout::List(T::__layout(precision, out)),
            |it, w| store_items(it.iter(), w),
            |it, r| {
                let len = r.length()?;
                it.truncate(len);
                r.nested::<T>(len, |r| {
                    it.reserve_exact(len - it.len());
                    (0..len).try_for_each(|index| {
                        if index == it.len() {
                            it.$push(T::blank());
                        }
                        it[index].__load(r)
                    })
                })?;
            },
        );
    )*};
}

lists! {
    Vec, push;
    VecDeque, push_back;
}

/// `add` says whether the key is new.
fn load_entries<T: Data>(
    r: &mut StoreReader<'_>,
    mut add: impl FnMut(T) -> bool,
) -> Result<(), LoadError> {
    let len = r.length()?;
    r.nested::<T>(len, |r| {
        (0..len).try_for_each(|_| {
            let mut entry = T::blank();
            entry.__load(r)?;
            add(entry).then_some(()).ok_or(LoadError::EqualKeys)
        })
    })
}

stored!(
    [K: Data + Ord] BTreeSet<K>,
    |_, out| Layout::List(K::__layout(Precision::Exact, out)),
    |it, w| store_items(it.iter(), w),
    |it, r| {
        it.clear();
        load_entries(r, |key| it.insert(key))?;
    },
);

stored!(
    [K: Data + Ord, V: Data] BTreeMap<K, V>,
    |precision, out| {
        let pair = [("0", K::__layout(Precision::Exact, out)), ("1", V::__layout(precision, out))];
        Layout::List(out.add(Layout::Struct(Record::new("", &pair, &[]))))
    },
    |it, w| {
        w.count(it.len());
        w.nested::<(K, V)>(it.len(), |w| {
            for (key, value) in it {
                key.__store(w);
                value.__store(w);
            }
        });
    },
    |it, r| {
        it.clear();
        load_entries(r, |(key, value)| it.insert(key, value).is_none())?;
    },
);

macro_rules! vectors {
    ($($vector:ident of $scalar:ty: [$($axis:ident),+];)*) => {$(
        stored!(
            [] $vector,
            |precision, out| {
                let axes = [$((stringify!($axis), <$scalar>::__layout(precision, out))),+];
                Layout::Struct(Record::new(stringify!($vector), &axes, &[]))
            },
            |it, w| { $(it.$axis.__store(w);)+ },
            |it, r| { $(it.$axis.__load(r)?;)+ },
        );
    )*};
}

vectors! {
    Vec2 of f32: [x, y];
    Vec3 of f32: [x, y, z];
    Vec3A of f32: [x, y, z];
    Vec4 of f32: [x, y, z, w];
    DVec2 of f64: [x, y];
    DVec3 of f64: [x, y, z];
    DVec4 of f64: [x, y, z, w];
    IVec2 of i32: [x, y];
    IVec3 of i32: [x, y, z];
    IVec4 of i32: [x, y, z, w];
    UVec2 of u32: [x, y];
    UVec3 of u32: [x, y, z];
    UVec4 of u32: [x, y, z, w];
}

macro_rules! rotations {
    ($($quat:ident: $bytes:literal),*) => {$(
        stored!(
            [] $quat,
            |precision, out| Layout::Rotation($bytes, precision),
            |it, w| it.to_array().__store(w),
            |it, r| {
                let mut parts = [0.0; 4];
                parts.__load(r)?;
                *it = Self::from_array(parts);
            },
        );
    )*};
}

rotations!(Quat: 4, DQuat: 8);

/// Implements each tuple from the parts in brackets up to all of them.
macro_rules! tuples {
    ([$($index:tt $part:ident),*]) => {};
    ([$($index:tt $part:ident),*] $next_index:tt $next:ident $($rest:tt)*) => {
        tuples!(one $($index $part,)* $next_index $next);
        tuples!([$($index $part,)* $next_index $next] $($rest)*);
    };
    (one $($index:tt $part:ident),+) => {
        stored!(
            [$($part: Stored),+] ($($part,)+),
            |precision, out| {
                let parts = [$((stringify!($index), $part::__layout(precision, out))),+];
                Layout::Struct(Record::new("", &parts, &[]))
            },
            |it, w| { $(it.$index.__store(w);)+ },
            |it, r| { $(it.$index.__load(r)?;)+ },
        );
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
