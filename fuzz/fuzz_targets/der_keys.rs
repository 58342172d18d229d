//! DER is never both a public and a private key, and none that is read as a signature verifies.
#![no_main]

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use hookvouch_core::{Keys, Outgoing, Signer, sign};
use hookvouch_fuzz::{BODY, Delivery, URL, secret, sender};

static GENUINE: LazyLock<Delivery> =
    LazyLock::new(|| Delivery::signed(sender("sendgrid"), b"[]", URL).unwrap());

libfuzzer_sys::fuzz_target!(|der: &[u8]| {
    let text = BASE64_STANDARD.encode(der);
    for scheme in ["sendgrid", "telnyx"].map(sender) {
        let outgoing = Outgoing { body: BODY, ..Outgoing::default() };
        let is_private = sign(scheme, outgoing, &secret(&text), Signer::Genuine).is_ok();
        // Any 32 bytes can be a private key.
        assert!(der.len() == 32 || !(is_private && Keys::read(scheme, &secret(&text)).is_ok()));
    }
    let mut forged = GENUINE.clone();
    forged.headers[0] = text.into();
    assert!(forged.verdict().is_err());
});
