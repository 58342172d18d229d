//! A signature's bytes, and how they are written in a header.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Deserialize;
use subtle::{Choice, ConstantTimeEq};

/// The signed text, in the pieces that it is made of.
pub type Message<'a> = &'a [&'a [u8]];

/// The longest signature, ECDSA's 72 bytes, rounded up to whole words.
const ROOM: usize = 80;
const WORD: usize = size_of::<u128>();

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Hex,
    Base64,
    Base64Url,
}

#[derive(Clone, Copy)]
pub struct Signature {
    /// Zero after `length`.
    bytes: [u8; ROOM],
    length: usize,
}

impl Signature {
    #[inline]
    pub fn new(bytes: &[u8]) -> Self {
        let mut signature = Self { bytes: [0; ROOM], length: bytes.len() };
        signature.bytes[..bytes.len()].copy_from_slice(bytes);
        signature
    }

    #[inline]
    pub fn decode(text: &[u8], encoding: Encoding) -> Option<Self> {
        let mut bytes = [0; ROOM];
        let base64 = match encoding {
            Encoding::Hex => {
                let length = text.len() / 2;
                // `hex` branches on every digit, which takes as long as two rounds of the hash.
                const_hex::decode_to_slice(text, bytes.get_mut(..length)?).ok()?;
                return Some(Self { bytes, length });
            }
            Encoding::Base64 => &BASE64_STANDARD,
            Encoding::Base64Url => &BASE64_URL_SAFE_NO_PAD,
        };
        // The decoder may write past what it decodes.
        let length = base64.decode_slice(text, &mut bytes).ok()?;
        Some(Self::new(&bytes[..length]))
    }

    pub fn encode(&self, encoding: Encoding) -> String {
        match encoding {
            Encoding::Hex => hex::encode(self.as_slice()),
            Encoding::Base64 => BASE64_STANDARD.encode(self.as_slice()),
            Encoding::Base64Url => BASE64_URL_SAFE_NO_PAD.encode(self.as_slice()),
        }
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// Takes the same time however much of any of the others is right.
    #[inline]
    pub fn is_among(&self, others: &[Self]) -> bool {
        (others.iter().filter(|other| other.length == self.length))
            .fold(Choice::from(0), |found, other| found | self.equals(other))
            .into()
    }

    /// `subtle` puts a barrier after every element, so a few wide ones are faster than bytes.
    #[inline]
    fn equals(&self, other: &Self) -> Choice {
        let word = |signature: &Self, index: usize| {
            u128::from_ne_bytes(signature.bytes.as_chunks().0[index])
        };
        let words_equal = |index| word(self, index).ct_eq(&word(other, index));
        (1..self.length.div_ceil(WORD))
            .fold(words_equal(0), |same, index| same & words_equal(index))
    }
}
