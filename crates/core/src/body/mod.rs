//! Reads JSON and forms, without building more than is asked for.

pub mod fields;
pub mod form;
pub mod integers;
pub mod reformat;
