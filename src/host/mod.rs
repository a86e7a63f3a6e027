//! What the compiler needs from the machine that it runs on, handed down as traits.

pub mod age;
