//! A file's first block: the game that wrote it, its registered types, and every layout.

use std::io::Read;

use super::blocks::{read_block, write_block};
use crate::codec::{
    Data, Layout, LayoutId, Layouts, LoadError, Options, Precision, Record, Scalar, StoreReader,
    StoreWriter, Stored,
};
use crate::error::FileError;
use crate::ids::Kind;

const MAX_CATALOG_BYTES: usize = 4 << 20;

pub(crate) struct Catalog {
    pub game: String,
    pub tick_rate: u32,
    /// The names and layouts of each registry's types, in the order of registration.
    pub types: [Vec<(String, LayoutId)>; 3],
    pub layouts: Layouts,
}

impl Catalog {
    pub fn write(&self, out: &mut Vec<u8>) -> Result<(), FileError> {
        let w = &mut StoreWriter::default();
        self.game.__store(w);
        self.tick_rate.__store(w);
        w.count(self.layouts.all.len());
        (self.layouts.all.iter()).for_each(|it| write_layout(it, w));
        self.types.iter().for_each(|it| write_named(it, w));
        if w.bytes.len() > MAX_CATALOG_BYTES {
            let problem = format!("the names of its types take over {MAX_CATALOG_BYTES} bytes");
            return Err(FileError::too_large(problem));
        }
        write_block(&w.bytes, out);
        Ok(())
    }

    pub fn read(from: &mut impl Read) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        read_block(from, ("its catalog", MAX_CATALOG_BYTES), &mut bytes)?;
        let catalog = Self::parse(&mut StoreReader::new(&bytes));
        catalog.map_err(|_| FileError::damaged("its catalog makes no sense"))
    }

    fn parse(r: &mut StoreReader<'_>) -> Result<Self, LoadError> {
        let (game, tick_rate, count) = (read(r)?, read(r)?, r.length()?);
        let layouts = (0..count).map(|_| read_layout(count, r));
        let layouts = Layouts::from_file(layouts.collect::<Result<_, _>>()?);
        let mut named = || read_named(count, r);
        let types = [named()?, named()?, named()?];
        let is_sound = r.rest.is_empty()
            && (1..=240).contains(&tick_rate)
            && (1..=Kind::LIMIT).contains(&types[0].len())
            && types[1].len() <= Kind::LIMIT;
        let catalog = Self {
            game,
            tick_rate,
            types,
            layouts,
        };
        is_sound.then_some(catalog).ok_or(LoadError::Invalid)
    }
}

fn read<T: Data>(r: &mut StoreReader<'_>) -> Result<T, LoadError> {
    let mut value = T::blank();
    value.__load(r).map(|()| value)
}

fn read_id(layouts: usize, r: &mut StoreReader<'_>) -> Result<LayoutId, LoadError> {
    r.count(layouts).map(|it| LayoutId(it as u32))
}

fn write_named(all: &[(String, LayoutId)], w: &mut StoreWriter) {
    w.count(all.len());
    for (name, layout) in all {
        name.__store(w);
        w.count(layout.0 as usize);
    }
}

fn read_named(
    layouts: usize,
    r: &mut StoreReader<'_>,
) -> Result<Vec<(String, LayoutId)>, LoadError> {
    let count = r.length()?;
    let all = (0..count).map(|_| Ok((read(r)?, read_id(layouts, r)?)));
    all.collect()
}

fn write_record(record: &Record, w: &mut StoreWriter) {
    record.name.__store(w);
    write_named(&record.fields, w);
}

fn read_record(layouts: usize, r: &mut StoreReader<'_>) -> Result<Record, LoadError> {
    Ok(Record {
        name: read(r)?,
        fields: read_named(layouts, r)?,
        derived: &[],
    })
}

fn write_float(tag: u8, bytes: u8, precision: Precision, w: &mut StoreWriter) {
    match precision {
        Precision::Exact => [tag, bytes, 0].__store(w),
        Precision::Half => [tag, bytes, 1].__store(w),
        Precision::Step(step) => ([tag, bytes, 2], step).__store(w),
    }
}

fn read_float(r: &mut StoreReader<'_>) -> Result<(u8, Precision), LoadError> {
    let [bytes @ (4 | 8), rounding] = r.array()? else {
        return Err(LoadError::Invalid);
    };
    let precision = match rounding {
        0 => Some(Precision::Exact),
        1 => Some(Precision::Half),
        2 => Some(read(r)?)
            .filter(|it| Options::is_valid_precision(*it))
            .map(Precision::Step),
        _ => None,
    };
    Ok((bytes, precision.ok_or(LoadError::Invalid)?))
}

fn write_layout(layout: &Layout, w: &mut StoreWriter) {
    let mut counts = |counts: &[usize]| counts.iter().for_each(|it| w.count(*it));
    match layout {
        Layout::Scalar(scalar) => counts(&[0, *scalar as usize]),
        Layout::Float(bytes, precision) => write_float(1, *bytes, *precision, w),
        Layout::Rotation(bytes, precision) => write_float(2, *bytes, *precision, w),
        Layout::Text => counts(&[3]),
        Layout::Option(item) => counts(&[4, item.0 as usize]),
        Layout::List(item) => counts(&[5, item.0 as usize]),
        Layout::Array(item, len) => counts(&[6, item.0 as usize, *len]),
        Layout::Struct(record) => {
            w.count(7);
            write_record(record, w);
        }
        Layout::Enum { name, variants, .. } => {
            w.count(8);
            name.__store(w);
            w.count(variants.len());
            variants.iter().for_each(|it| write_record(it, w));
        }
    }
}

fn read_layout(layouts: usize, r: &mut StoreReader<'_>) -> Result<Layout, LoadError> {
    Ok(match r.count(9)? {
        0 => Layout::Scalar(Scalar::from_code(read(r)?).ok_or(LoadError::Invalid)?),
        1 => read_float(r).map(|it| Layout::Float(it.0, it.1))?,
        2 => read_float(r).map(|it| Layout::Rotation(it.0, it.1))?,
        3 => Layout::Text,
        4 => Layout::Option(read_id(layouts, r)?),
        5 => Layout::List(read_id(layouts, r)?),
        6 => Layout::Array(read_id(layouts, r)?, r.length()?),
        7 => Layout::Struct(read_record(layouts, r)?),
        _ => {
            let (name, count) = (read(r)?, r.length()?);
            let variants = (0..count).map(|_| read_record(layouts, r));
            Layout::Enum {
                name,
                variants: variants.collect::<Result<_, _>>()?,
                blank: 0,
            }
        }
    })
}
