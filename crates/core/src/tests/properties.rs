use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::support::*;
use crate::presets;

fn requests() -> impl Strategy<Value = (Request, String)> {
    let schemes = select(presets::all().iter().collect::<Vec<_>>());
    let bodies = prop::collection::vec(any::<u8>(), 1..300);
    (schemes, bodies, "whsec_[B-Zb-z0-9]{4}([A-Za-z0-9]{4}){0,30}")
        .prop_map(|(scheme, body, key)| (Request::signed(scheme, &body, &[secret(&key)], NOW), key))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_signed_verifies((request, key) in requests()) {
        let genuine = request.verdict_with(&[secret(OTHER_KEY), secret(&key)], CLOCK);
        prop_assert_eq!(genuine.map(|genuine| genuine.secret_index), Ok(1));
    }

    #[test]
    fn a_changed_bit_fails((mut request, key) in requests(), at: Index, bit in 0..8u8) {
        *at.get_mut(&mut request.body) ^= 1u8 << bit;
        prop_assert!(request.verdict_with(&[secret(&key)], CLOCK).is_err());
    }

    #[test]
    fn repeating_the_headers_changes_nothing((request, key) in requests(), times in 2..5usize) {
        let repeat = |text: &str| {
            let values = text.split('\0').map(|value| vec![value; times].join(", "));
            if text.is_empty() { String::new() } else { values.collect::<Vec<_>>().join("\0") }
        };
        let repeated = Request {
            signature: repeat(&request.signature),
            timestamp: repeat(&request.timestamp),
            id: repeat(&request.id),
            ..request
        };
        prop_assert!(repeated.verdict_with(&[secret(&key)], CLOCK).is_ok());
    }
}
