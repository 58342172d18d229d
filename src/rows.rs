//! Holds the rows of an answer until JavaScript may run again, and then hands them over.

use std::ptr::null_mut;

use hookvouch_calls::Argument;
use napi::sys::{self, napi_value};
use napi::{Env, Error, JsValue, Result, check_status};
use smallvec::SmallVec;

use crate::text::create_string;

#[derive(Default)]
pub struct Rows {
    /// Each row follows a place for the answer so far. Null stands for `undefined`.
    cells: SmallVec<[napi_value; 32]>,
    ends: SmallVec<[usize; 2]>,
    error: Option<Error>,
}

impl Rows {
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn add(&mut self, env: &Env, row: &[Argument]) {
        self.cells.push(null_mut());
        for cell in row {
            let made = match *cell {
                Argument::Number(number) => env.create_double(number).map(|it| Some(it.raw())),
                Argument::Text(text) => create_string(env, text),
                _ => Ok(None),
            };
            match made {
                Ok(value) => self.cells.push(value.unwrap_or(null_mut())),
                Err(error) => self.error = Some(error),
            }
        }
        self.ends.push(self.cells.len());
    }

    /// # Safety
    /// `function` and the rows must be of the call that is running in `env`, and nothing may be
    /// borrowed from JavaScript's memory.
    pub unsafe fn fold_with(&mut self, env: &Env, function: napi_value) -> Result<napi_value> {
        self.error.take().map_or(Ok(()), Err)?;
        let (env, mut undefined) = (env.raw(), null_mut());
        // SAFETY: the caller's promise.
        check_status!(unsafe { sys::napi_get_undefined(env, &mut undefined) })?;
        self.cells.iter_mut().filter(|cell| cell.is_null()).for_each(|cell| *cell = undefined);
        let (mut answer, mut start) = (undefined, 0);
        for &end in &self.ends {
            self.cells[start] = answer;
            let (count, values) = (end - start, self.cells[start..end].as_ptr());
            // SAFETY: the caller's promise, and `values` points to `count` of them.
            check_status!(unsafe {
                sys::napi_call_function(env, undefined, function, count, values, &mut answer)
            })?;
            start = end;
        }
        Ok(answer)
    }
}
