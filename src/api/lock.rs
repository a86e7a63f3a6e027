//! `ResourceLocker` and `Patch`.

#[derive(Debug)]
pub struct Lock;
