use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::support::*;
use crate::senders;

/// A body that every sender could send, since some take only JSON or need their time in it.
fn requests() -> impl Strategy<Value = Request> {
    (select(senders::names().collect::<Vec<_>>()), ".{0,200}").prop_map(|(name, text)| {
        let mut body = serde_json::json!({ "text": text });
        let scheme = scheme(name);
        if let Some(field) = scheme.timestamp.as_ref().and_then(|format| format.field.as_ref()) {
            body[field] = (NOW as u64).into();
        }
        Request::of(scheme, &body.to_string())
    })
}

#[test]
fn every_built_in_sender_passes_the_checks_under_its_own_name() {
    for name in senders::names() {
        assert_eq!(senders::named(name).map(|scheme| scheme.name.clone()).as_deref(), Some(name));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_signed_verifies(request in requests()) {
        let secrets = [secret(""), secret(keys_for(&request.scheme).1)];
        prop_assert_eq!(request.verdict_with(&secrets, CLOCK).map(|it| it.secret_index), Ok(1));
    }

    #[test]
    fn a_changed_bit_fails(mut request in requests(), at: Index, bit in 0..8u8) {
        *at.get_mut(&mut request.body) ^= 1u8 << bit;
        prop_assert!(request.verdict().is_err());
    }

    #[test]
    fn repeating_the_headers_changes_nothing(mut request in requests(), times in 2..5usize) {
        for (_, value) in &mut request.headers {
            *value = vec![value.as_str(); times].join(", ");
        }
        prop_assert!(request.verdict().is_ok());
    }

    #[test]
    fn any_bytes_verify_under_any_shared_key(
        body in prop::collection::vec(any::<u8>(), 1..300),
        key in "whsec_[B-Zb-z0-9]{4}([A-Za-z0-9]{4}){0,60}",
        name in select(&["utilia", "standard-webhooks", "intercom", "paystack", "box", "twitch"][..]),
    ) {
        let request = Request::signed(scheme(name), &body, &[secret(&key)], NOW);
        let genuine = request.verdict_with(&[secret(OTHER_KEY), secret(&key)], CLOCK);
        prop_assert_eq!(genuine.map(|genuine| genuine.secret_index), Ok(1));
    }
}
