//! The age keys that SOPS files are decrypted with and encrypted to: classic ones, and post-quantum ones.

use std::env;
use std::sync::OnceLock;

use age::{pq, x25519};

use crate::layer::Keys;

/// Read from `SOPS_AGE_KEY` and `SOPS_AGE_KEY_FILE` when a file first needs them.
#[derive(Default)]
pub struct AgeKeys(OnceLock<Result<Vec<Identity>, String>>);

impl Keys for AgeKeys {
    fn data_key(&self, messages: &[&str]) -> Result<Vec<u8>, String> {
        let identities = self.0.get_or_init(identities).as_ref()?;
        let mut attempts =
            messages.iter().flat_map(|message| identities.iter().map(move |it| it.open(message.as_bytes())));
        attempts.find_map(Result::ok).ok_or_else(|| "it is not encrypted to any of the given age keys".into())
    }
}

/// No error quotes a line, which may be most of a key.
fn identities() -> Result<Vec<Identity>, String> {
    let mut texts = Vec::from_iter(env::var("SOPS_AGE_KEY").map(|keys| ("SOPS_AGE_KEY", keys)));
    if let Some(path) = env::var_os("SOPS_AGE_KEY_FILE").filter(|path| !path.is_empty()) {
        let bytes =
            std::fs::read(path).map_err(|error| format!("the file in SOPS_AGE_KEY_FILE cannot be read: {error}"))?;
        texts.push(("SOPS_AGE_KEY_FILE", encoding_rs::UTF_8.decode(&bytes).0.into_owned()));
    }
    let mut identities = Vec::new();
    for (variable, text) in texts {
        for key in text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::split_whitespace) {
            identities.push(
                Identity::parse(key).ok_or_else(|| format!("{variable} holds something that is no age secret key"))?,
            );
        }
    }
    if identities.is_empty() { Err("no age key is given".into()) } else { Ok(identities) }
}

enum Identity {
    Classic(x25519::Identity),
    PostQuantum(pq::Identity),
}

impl Identity {
    fn parse(text: &str) -> Option<Self> {
        text.parse().map(Self::Classic).or_else(|_| text.parse().map(Self::PostQuantum)).ok()
    }

    fn open(&self, message: &[u8]) -> Result<Vec<u8>, age::DecryptError> {
        match self {
            Self::Classic(key) => age::decrypt(key, message),
            Self::PostQuantum(key) => age::decrypt(key, message),
        }
    }
}

pub struct Recipient {
    pub text: String,
    key: PublicKey,
}

#[expect(deprecated, reason = "`age-keygen` makes classic keys unless told otherwise")]
enum PublicKey {
    Classic(x25519::Recipient),
    PostQuantum(Box<pq::Recipient>),
}

impl Recipient {
    pub fn parse(text: &str) -> Option<Self> {
        let post_quantum = |_| text.parse().map(|key| PublicKey::PostQuantum(Box::new(key)));
        Some(Self { key: text.parse().map(PublicKey::Classic).or_else(post_quantum).ok()?, text: text.into() })
    }

    /// The armored message that only this recipient can open.
    pub fn message(&self, data_key: &[u8]) -> Result<String, age::EncryptError> {
        match &self.key {
            PublicKey::Classic(key) => age::encrypt_and_armor(key, data_key),
            PublicKey::PostQuantum(key) => age::encrypt_and_armor(&**key, data_key),
        }
    }
}
