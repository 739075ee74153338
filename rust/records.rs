//! Writes the model's attrs classes as JSON. The cattrs converter in `graphlin/model/wire.py` is the specification.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyString, PyTuple, PyType};

/// A class, and the name of each field after the JSON that leads up to its value.
type Layout = (Py<PyType>, Vec<(Vec<u8>, Py<PyString>)>);

#[pyclass(frozen, module = "graphlin._native")]
pub struct RecordWriter(Vec<Layout>);

#[pymethods]
impl RecordWriter {
    #[new]
    fn new(layouts: Vec<Layout>) -> Self {
        Self(layouts)
    }

    /// With commas between them.
    fn encode<'py>(&self, records: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyBytes>> {
        let mut out = Vec::new();
        separate(records.iter_borrowed(), &mut out, |record, out| self.write(&record, out))?;
        Ok(PyBytes::new(records.py(), &out))
    }
}

impl RecordWriter {
    fn write(&self, value: &Bound<PyAny>, out: &mut Vec<u8>) -> PyResult<()> {
        if let Ok(text) = value.cast::<PyString>() {
            let text = text.to_str()?;
            if text.bytes().fold(true, |is_plain, byte| is_plain & (byte >= b' ') & (byte != b'"') & (byte != b'\\')) {
                [b"\"", text.as_bytes(), b"\""].iter().for_each(|piece| out.extend_from_slice(piece));
            } else {
                serde_json::to_writer(out, text).expect("memory takes every write");
            }
        } else if value.is_none() {
            out.extend(b"null");
        } else if let Some((_, fields)) = self.0.iter().find(|(class, _)| class.as_ptr() == value.get_type_ptr().cast())
        {
            for (lead, name) in fields {
                out.extend(lead);
                self.write(&value.getattr(name)?, out)?;
            }
            out.push(b'}');
        } else if let Ok(items) = value.cast_exact::<PyTuple>() {
            out.push(b'[');
            separate(items.iter_borrowed(), out, |item, out| self.write(&item, out))?;
            out.push(b']');
        } else if let Ok(entries) = value.cast_exact::<PyDict>() {
            out.push(b'{');
            separate(entries.iter(), out, |(key, value), out| {
                self.write(&key, out)?;
                out.push(b':');
                self.write(&value, out)
            })?;
            out.push(b'}');
        } else if value.is_exact_instance_of::<PyInt>() {
            serde_json::to_writer(out, &value.extract::<i128>()?).expect("memory takes every write");
        } else {
            return Err(PyTypeError::new_err(format!("{} is no part of a record", value.get_type())));
        }
        Ok(())
    }
}

fn separate<T>(
    items: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>) -> PyResult<()>,
) -> PyResult<()> {
    for (position, item) in items.enumerate() {
        if position > 0 {
            out.push(b',');
        }
        write(item, out)?;
    }
    Ok(())
}
